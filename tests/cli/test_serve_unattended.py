"""`gas serve` when it is killed, loses its terminal or is stuck. Each server is on loopback, and stops by itself."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

import gas
from gas.lab.loading import load_code
from gas.lab.recording import replay

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX signals")

GAME = """
import os, pathlib, re, signal, time
import gas

class Spin(gas.Ability):
    async def activate(self):
        if os.environ.get("SERVING"):
            {loop}

def on_leave(player):
    print("goodbye", flush=True)
    pathlib.Path("left").write_text(player.name)

game = gas.net.Game(
    gas.Catalog(Spin),
    on_start=lambda server: os.environ.get("SERVING") and signal.alarm(40),
    on_join=lambda player: player.spawn(abilities=[Spin]),
    on_leave=on_leave,
)
"""


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Start a server, and join it as alice."""
    monkeypatch.setenv("GAS_STATE_DIR", str(tmp_path / "state"))
    with contextlib.ExitStack() as stack:

        def serve(loop="pass", stdout=subprocess.PIPE, stderr=subprocess.PIPE, read=None):
            (tmp_path / "game.py").write_text(GAME.format(loop=loop))
            command = [sys.executable, "-m", "gas", "serve", "game.py", "--port=0", "--record=match.gasrec"]
            settings = {"cwd": tmp_path, "env": os.environ | {"SERVING": "1"}, "text": True}
            server = stack.enter_context(subprocess.Popen(command, stdout=stdout, stderr=stderr, **settings))
            stack.callback(server.kill)
            (module,) = load_code([tmp_path / "game.py"])
            invitation = (read or server.stdout.readline)().strip()
            return server, stack.enter_context(gas.net.Connection(invitation, module.game, "alice")), module

        yield serve


def replayed(path, module):
    with contextlib.chdir(path.parent):
        return replay(path, module)


def test_a_killed_servers_recording_lacks_a_second_at_most_and_is_not_replaced(serve, tmp_path):
    server, alice, module = serve()
    alice.actor.activate(module.Spin)
    alice.run(2.5)
    server.kill()
    server.wait(10)
    crashed = (tmp_path / "match.gasrec").read_bytes()

    server, *_ = serve()
    server.terminate()
    assert "recording to match-2.gasrec" in server.communicate(timeout=20)[1]
    assert (tmp_path / "match.gasrec").read_bytes() == crashed
    first, second = (replayed(tmp_path / name, module) for name in ("match.gasrec", "match-2.gasrec"))
    assert (first.same, first.cut_at, second.same, second.cut_at) == (True, len(crashed), True, None)
    assert first.time >= 1.5
    assert first.trace.select(kind="ability.activate")


def test_a_terminal_that_closes_stops_the_server_in_order(serve, tmp_path):
    ours, theirs = os.openpty()
    with open(ours) as terminal:
        lines = (line for line in terminal if line.startswith("gas://"))
        server, alice, module = serve(stdout=theirs, stderr=theirs, read=lambda: next(lines))
    os.close(theirs)
    for _ in range(2):  # the kernel's, and the shell's
        server.send_signal(signal.SIGHUP)
        time.sleep(0.002)
    alice.run(10, until=lambda: alice.left)
    server.wait(20)
    assert (alice.left, (tmp_path / "left").read_text()) == ("the server has stopped", "alice")
    assert replayed(tmp_path / "match.gasrec", module).cut_at is None


@pytest.mark.parametrize(
    ("loop", "stop"),
    [
        ("while True: pass", "SIGINT"),
        ("while True: self.owner.has_tag('A')", "SIGTERM"),
        ("time.sleep(1000)", "SIGHUP"),
        (
            "while True:\n                try: time.sleep(0.5)\n                except BaseException: pass",
            "SIGTERM",
        ),
    ],
    ids=["empty", "in gas", "blocked", "catches all"],
)
def test_an_ability_that_never_awaits_is_named_and_the_server_stops_in_order(serve, tmp_path, loop, stop):
    server, alice, module = serve(loop)
    alice.actor.activate(module.Spin)
    alice.run(0.3)
    began = time.monotonic()
    assert "the ability Spin of alice" in next(line for line in server.stderr if "stuck" in line)
    assert f'game.py", line {9 if "try" in loop else 8}' in server.stderr.readline()
    assert time.monotonic() - began < 10

    server.send_signal(getattr(signal, stop))
    log = server.communicate(timeout=20)[1]
    assert (server.returncode, (tmp_path / "left").read_text()) == (0, "alice"), log
    again = replayed(tmp_path / "match.gasrec", module)
    assert (again.same, again.cut_at) == (True, None)


def test_native_code_that_holds_the_interpreter_is_shown_too(serve, tmp_path):
    server, alice, module = serve("re.match('(a+)+$', 'a' * 99 + 'b')")
    alice.actor.activate(module.Spin)
    alice.run(0.5)
    assert any('game.py", line 8 in activate' in line for line in server.stderr)
    server.terminate()
    server.communicate(timeout=20)
    assert (server.returncode, (tmp_path / "left").read_text()) == (0, "alice")
