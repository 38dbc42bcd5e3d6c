import os
import sys

import pytest

import gas
from gas.lab.loading import load_code


@pytest.fixture
def write(tmp_path):
    def write(name, text=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


def test_a_file_imports_its_siblings_even_later(write):
    write("helpers.py", "x = 1")
    write("late.py", "y = 2")
    [game] = load_code(
        [write("game.py", "from helpers import x\ndef later():\n import late\n return late.y")]
    )
    assert (game.x, game.later()) == (1, 2)


def test_a_file_that_is_loaded_and_imported_is_one_module(write):
    inner, outer = load_code([write("sub/inner.py"), write("outer.py", "import sub.inner")])
    assert outer.sub.inner is inner


def test_a_file_in_a_package_imports_in_both_ways(write):
    write("pack/__init__.py")
    write("pack/stats.py", "x = object()")
    [game] = load_code([write("pack/game.py", "from .stats import x\nfrom pack.stats import x as y")])
    assert game.x is game.y


@pytest.mark.parametrize("name", ["gas", "abilities", "effects", "random", "my-game.v2"])
def test_a_files_name_hides_nothing(write, name):
    before, path = sys.modules.get(name), list(sys.path)
    [game] = load_code([write(f"{name}.py", "import gas, random\nfound = gas.Effect, random.Random")])
    assert game.found[0] is gas.Effect
    assert (sys.modules.get(name), sys.path) == (before, path)


def test_two_games_may_have_files_of_one_name(write):
    for folder in "ab":
        write(f"{folder}/effects.py", f"x = {folder!r}")
        assert load_code([write(f"{folder}/game.py", "from effects import x")])[0].x == folder


def test_an_edit_is_seen_even_if_size_and_time_stay(write, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for value in (1, 2):
        os.utime(write("helpers.py", f"x = {value}"), (0, 0))
        assert load_code([write("game.py", "from helpers import x")])[0].x == value


def test_a_string_names_a_module():
    assert load_code(["gas"]) == [gas]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("def (", "SyntaxError"),
        ("1 / 0", "ZeroDivisionError"),
        ("gas.Efect", "did you mean 'Effect'"),
        ("gass", "did you mean 'gas'"),
        ("gas.Effect('x', duration=-1)", "duration"),
        ("import nothing_such", "No module named 'nothing_such'"),
        ("import json; json.loads('')", "JSONDecodeError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_an_error_gives_the_games_file_and_line(write, line, cause):
    broken = write("broken.py", f"import gas\n{line}")
    with pytest.raises(gas.FileError, match=cause) as raised:
        load_code([write("game.py", "import broken")])
    assert (raised.value.path, raised.value.line) == (str(broken.resolve()), 2)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(gas.FileError, match=r"gone\.py: there is no such file"):
        load_code([tmp_path / "gone.py"])
