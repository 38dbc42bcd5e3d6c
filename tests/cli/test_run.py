import json
import os
import re
from pathlib import Path

import pytest

DEMO = Path(__file__).parents[2] / "examples/first_game/demo.toml"


@pytest.fixture
def demo(tmp_path):
    """A copy of the demo, with changes."""

    def demo(old="", new="", code=""):
        (tmp_path / "fireball.py").write_text(DEMO.with_name("fireball.py").read_text() + code)
        (tmp_path / "demo.toml").write_text(DEMO.read_text().replace(old, new), "utf-8")
        return "demo.toml"

    return demo


def test_the_demo_shows_a_confirmed_cast_and_an_undone_one_in_80_columns(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, err = command("run", DEMO)
    assert (status, err) == (0, "")
    assert out.index("CONFIRMED") < out.index("REJECTED") < out.index("UNDO: mana 40 -> 70")
    timeline, _, verdicts = out.partition("\npass ")
    assert max(map(len, timeline.splitlines())) <= 80
    assert verdicts.splitlines()[0].endswith("key.reject")


def test_a_failed_expectation_exits_1(command, demo):
    status, out, _ = command("run", demo("mana = 40", "mana = 41"))
    assert status == 1
    assert "it is 40" in out


def test_a_bad_file_exits_2_with_one_line(command, demo):
    status, out, err = command("run", demo("rtt", "rt"), "--json")
    assert (status, out) == (2, "")
    assert err == "error: demo.toml:10: network.rt: unknown key; did you mean 'rtt'?\n"


def test_an_exception_in_the_game_exits_1_with_its_frames(command, demo):
    status, out, _ = command("run", demo(code="            1 / 0\n"))
    assert status == 1
    assert out.count('File "') == 1
    assert "1 / 0" in out


def test_json_is_the_same_under_any_hash_seed_whatever_the_game_prints(process, demo):
    file = demo("rtt = 0.2", "preset = 'bad'", code="import os\nprint('noise')\nos.write(1, b'more')\n")
    first, second = (process("run", file, "--json", PYTHONHASHSEED=seed) for seed in "12")
    assert first.stdout == second.stdout
    assert b"noise" in first.stderr
    event = json.loads(first.stdout)["events"][0]
    assert list(event) == [
        "time",
        "machine",
        "kind",
        "actor",
        "name",
        "key",
        "predicted",
        "detail",
        "actor_id",
    ]


def test_the_seed_option_replaces_the_files(command, demo):
    file = demo("rtt = 0.2", "preset = 'bad'")
    one, two = (json.loads(command("run", file, "--json", "--seed", seed)[1]) for seed in (1, 2))
    assert one["seed"] == 1
    assert one["events"] != two["events"]


def test_a_recorded_run_replays(command):
    assert command("run", DEMO, "--record", "run.gasrec")[0] == 0
    status, out, _ = command("replay", "run.gasrec")
    assert status == 0
    assert "REJECTED" in out


def test_a_recording_never_replaces_the_scenario(command, demo):
    assert command("run", demo(), "--record", "demo.toml")[0] == 2
    assert Path("demo.toml").read_text() == DEMO.read_text()


def test_a_users_text_stays_text(command, demo):
    _, out, _ = command("run", demo("FIRST CAST", r"[/bold] :smile: \u001b[2J"))
    assert r"[/bold] :smile: \x1b[2J" in out


def test_an_ascii_console_gets_ascii(process, demo):
    done = process("run", demo("Alice", "Ælfrǣd"), PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.isascii()


def test_a_closed_pipe_is_no_error(process):
    read, write = os.pipe()
    os.close(read)
    done = process("run", DEMO, stdout=write)
    os.close(write)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_run_with_no_option_prints_the_same_and_loads_no_other_command(process):
    plain, parsed = (process("run", DEMO, *more, PYTHONPROFILEIMPORTTIME="1") for more in ([], ["--seed", 0]))
    assert (plain.returncode, plain.stdout) == (0, parsed.stdout)
    assert (b"typer" in plain.stderr, b"typer" in parsed.stderr) == (True, True)
    assert [it for it in (b"gas.lab.fuzz", b"matplotlib", b"platformdirs") if it in plain.stderr] == []


def test_a_piped_run_prints_what_rich_would_without_loading_it(process, monkeypatch):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    plain = process("run", DEMO, PYTHONPROFILEIMPORTTIME="1")
    coloured = process("run", DEMO, FORCE_COLOR="1", PYTHONPROFILEIMPORTTIME="1")
    assert (b"rich.console" in plain.stderr, b"rich.console" in coloured.stderr) == (False, True)
    assert re.sub(rb"\x1b\[[\d;]*m", b"", coloured.stdout) == plain.stdout


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_ctrl_c_exits_130_with_no_traceback(command, demo, options):
    status, _, err = command("run", demo(code="raise KeyboardInterrupt"), *options)
    assert (status, err.strip()) == (130, "")
