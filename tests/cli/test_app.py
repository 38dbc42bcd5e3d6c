import re

import pytest


@pytest.fixture
def extension(tmp_path, monkeypatch):
    info = tmp_path / "extension-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: extension\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gas.commands]\ngreet = greeter:greet\nbroken = no_such:thing\n")
    (tmp_path / "greeter.py").write_text("def greet(name: str):\n    print('hello', name)")
    monkeypatch.syspath_prepend(tmp_path)


def test_the_version_is_printed(command):
    status, out, _ = command("--version")
    assert status == 0
    assert re.fullmatch(r"gas \d+\.\d+\S*\n", out)


def test_another_package_adds_a_command(command, extension):
    assert command("greet", "you")[:2] == (0, "hello you\n")


def test_a_command_that_cannot_be_loaded_says_why_and_spares_the_rest(command, extension):
    assert command("--help")[0] == 0
    status, _, err = command("broken", "--any", "thing")
    assert status == 2
    assert "No module named 'no_such'" in err


def test_an_added_command_loads_none_of_the_others(process, extension):
    done = process("greet", "you", PYTHONPROFILEIMPORTTIME="1")  # `-m` finds it in the current folder
    assert done.stdout.split() == [b"hello", b"you"]
    assert b"gas.lab.simulation" not in done.stderr


@pytest.mark.parametrize("arguments", [[], ["run"], ["greet"]])
def test_the_help_gives_a_plain_flag_no_type(command, extension, arguments):
    out = command(*arguments, "--help")[1]
    assert re.search(r"--help +Show this message", out)
    assert "bool" not in out
