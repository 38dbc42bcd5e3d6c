import subprocess
import sys

import pytest


def test_a_new_game_passes_its_scenario_and_its_tests(command, tmp_path):
    assert command("new", "My Game")[0] == 0
    assert command("run", "My Game/scenarios/fireball.toml")[0] == 0
    tests = [sys.executable, "-m", "pytest", "-v"]
    done = subprocess.run(tests, cwd=tmp_path / "My Game", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "fireball.toml::fireball PASSED" in done.stdout


@pytest.mark.parametrize(
    ("folder", "package"),
    [
        ("gas", "gas_game"),
        ("effects", "effects_game"),
        ("json", "json_game"),
        ("3d", "game_3d"),
        ("火", "game"),
    ],
)
def test_the_package_has_a_name_that_imports_and_hides_nothing(command, tmp_path, folder, package):
    command("new", folder)
    assert (tmp_path / folder / package / "abilities.py").exists()


@pytest.mark.parametrize("name", ["pyproject.toml", "tests"])
def test_nothing_is_written_if_a_file_is_in_the_way(command, tmp_path, name):
    (tmp_path / name).write_text("mine")
    status, _, err = command("new", ".")
    assert status == 2
    assert name in err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_an_unknown_template_is_refused_with_the_choices(command, tmp_path):
    status, _, err = command("new", "mine", "--template", "../templates")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "choose from basic, topdown" in err


def test_caches_beside_a_template_are_not_copied(command, tmp_path, monkeypatch):
    for name in ("basic_game/game.py", "basic_game/__pycache__/game.pyc", ".ruff_cache/data"):
        (tmp_path / "templates/basic" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "templates/basic" / name).write_text("import basic_game")
    monkeypatch.setattr("gas.cli.new._TEMPLATES", tmp_path / "templates")
    command("new", "mine")
    written = {it: it.read_text() for it in (tmp_path / "mine").rglob("*") if it.is_file()}
    assert written == {tmp_path / "mine/mine/game.py": "import mine"}
