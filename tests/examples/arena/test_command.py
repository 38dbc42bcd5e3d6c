import sys

import pytest
import typer
from typer.testing import CliRunner

from examples.arena.command import arena


def run(*arguments):
    app = typer.Typer()
    app.command()(arena)
    return CliRunner().invoke(app, list(arguments))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--join", "nonsense", "--dedicated"], "not a whole invitation"),
        (["--join", "nonsense", "--bots", "2"], "--bots does not apply"),
        (["--dedicated", "--level", "depo"], "depot"),
        (["--dedicated", "--screenshot", "a.png"], "needs a window"),
        (["--screenshot", "no such folder/a.png"], "a folder that exists"),
        (["--size", "big"], "WIDTHxHEIGHT"),
        (["--name", "a\x01b"], "printable"),
        (["--name", "  "], "not blank"),
        (["--port", "7000"], "need --host"),
        (["--join", "nonsense", "--port", "7000"], "--port"),
        (["--join", "nonsense", "--level", "yard"], "--level"),
    ],
)
def test_a_bad_option_gets_one_sentence(arguments, said):
    result = run(*arguments, "--seconds", "0")
    assert result.exit_code == 2
    (line,) = result.output.splitlines()
    assert said in line


def test_a_number_of_kills_that_cannot_be_sent_is_refused_by_its_name():
    result = run("--dedicated", "--port", "0", "--seconds", "0", "--kills", str(10**30))
    assert result.exit_code == 2
    assert "--kills" in result.output


@pytest.mark.parametrize(
    ("missing", "arguments", "extras"), [("panda3d", [], "[shooter]"), ("qh3", ["--host"], "[shooter,net]")]
)
def test_a_missing_extra_is_named(monkeypatch, missing, arguments, extras):
    monkeypatch.setitem(sys.modules, missing, None)
    result = run(*arguments)
    assert result.exit_code == 2
    assert f'pip install ".{extras}"' in result.output


def test_the_help_of_gas_lists_it_and_imports_no_extra_and_none_of_the_kit(start):
    process = start("--help", command=("-X", "importtime", "-m", "gas"))
    printed, imports = process.communicate(timeout=60)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "Play a first-person game" in printed
    assert "typer" in imported
    assert imported.isdisjoint({"numpy", "panda3d", "qh3", "abilities", "attributes", "effects", "cues"})


def test_a_file_that_hides_the_kit_is_named_and_not_run(start, tmp_path):
    (tmp_path / "effects.py").write_text("raise SystemExit('it ran')", "utf-8")
    process = start("--dedicated", "--seconds", 0)
    (line,) = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 2
    assert f"{tmp_path / 'effects.py'} hides the kit" in line


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a process be left without a display")
def test_with_no_display_it_says_so(start):
    process = start("--seconds", 0)
    (line,) = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 2
    assert "no display" in line
