import importlib.util
import json
import os
import signal
import subprocess
import sys
import time

import pytest

GAME = """\
import os
import gas

class Cast(gas.Ability):
    async def activate(self):
        print("noise")
        {body}
"""


@pytest.fixture
def game(tmp_path):
    def game(body="pass"):
        (tmp_path / "game.py").write_text(GAME.format(body=body))
        (tmp_path / "game.toml").write_text('load = ["game.py"]\n[players.alice]\nabilities = ["Cast"]')
        return "game.toml"

    return game


def test_a_sound_game_passes_in_one_line_and_nothing_is_written(command, game, tmp_path):
    status, out, err = command("fuzz", game(), "--seeds", 10, "--seed", 5)
    assert (status, err) == (0, "")
    assert out == "Seeds 5 to 14 pass, with random input: no exception, no finding and no disagreement.\n"
    assert not (tmp_path / "failures").exists()


def test_a_failure_names_its_seed_and_the_command_that_shows_it(command, game):
    status, out, _ = command("fuzz", game("1 / 0"), "--jobs", 1)
    assert status == 1
    assert "FAIL  seed 0" in out
    assert "game.py:7: ZeroDivisionError" in out

    status, out, _ = command(*out.splitlines()[-1].split()[1:])
    assert status == 1
    assert "ZeroDivisionError" in out


def test_json_describes_the_failure(command, game):
    path = game("self.is_authority or self.cue('Cue.Cast')")
    status, out, _ = command("fuzz", path, "--json", "--out", "a/b", "--jobs", 1)
    report = json.loads(out)
    assert (status, report["passed"], report["random"]) == (1, False, True)
    assert [report["failure"][key] for key in ("kind", "line", "steps")] == ["client_only", 7, 1]
    assert os.path.isfile(report["failure"]["scenario"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--seeds", 0], "number of seeds"),
        (["--jobs", 0], "number of jobs"),
        (["--seed", 2**63 - 1], "64 bits"),
        (["--timeout", 0], "a timeout is from"),
        (["--timeout", "nan"], "finite"),
        (["--out", "game.py/here"], "no folder"),
        (["--scheduler", " "], "address is like"),
        (["--scheduler", "nonsense://127.0.0.1", "--jobs", 2], "either jobs or a scheduler"),
    ],
)
def test_a_bad_option_is_an_error(command, game, options, cause):
    status, out, err = command("fuzz", game(), *options)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("game.py", "", "is Python"),
        ("game.toml", "[players.alice]\nabilities = ['Cast']", "game.toml:2: players.alice.abilities[1]"),
        ("game.toml", "[players.alice]", "nothing to play"),
    ],
)
def test_a_bad_file_is_an_error(command, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    status, _, err = command("fuzz", name)
    assert status == 2
    assert cause in err


def test_a_missing_extra_gives_the_command_that_installs_it(command, game, monkeypatch):
    real = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "distributed" else real(name)
    )
    status, _, err = command("fuzz", game(), "--scheduler", "nonsense://127.0.0.1")
    assert status == 2
    assert 'pip install ".[cluster]"' in err


def test_a_terminal_is_shown_progress(command, game, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, _, err = command("fuzz", game(), "--seeds", 3, "--jobs", 1)
    assert "3/3" in err


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_stops_at_once_and_leaves_no_process(game, tmp_path):
    path = game("open(f'{os.getpid()}.pid', 'w').close()\n        while True: pass")
    arguments = [sys.executable, "-m", "gas", "fuzz", path, "--jobs", "2", "--timeout", "40"]
    # A test run in the background would pass on its own deafness to Ctrl-C.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as fuzzer:
        signal.signal(signal.SIGINT, previous)
        deadline = time.monotonic() + 30
        while len(pids := list(tmp_path.glob("*.pid"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        fuzzer.send_signal(signal.SIGINT)
        _, err = fuzzer.communicate(timeout=10)

    assert (fuzzer.returncode, len(pids)) == (130, 2)
    assert err.startswith("Stopped after")
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid.stem), 0)
