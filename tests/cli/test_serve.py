"""`gas serve` with real processes, on loopback. Each stops by itself if the test cannot stop it."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest

GAME = """
import gas

class Vitals(gas.AttributeSet):
    health = gas.Attribute(1000, min=0)

hit = gas.Effect("hit", modifiers=[gas.Modifier(Vitals.health, "add", -1)], chance=0.5, cues="Cue.Hit")

class Zap(gas.Ability):
    input = "fire"
    repeat = True
    cooldown = gas.Effect("zap cooldown", 0.1, granted_tags="Cooldown.Zap")

    async def activate(self):
        self.commit()
        self.owner.world.actors[0].apply(hit)

game = gas.net.Game(
    gas.Catalog(Vitals, Zap, hit),
    on_start=lambda server: server.world.spawn("dummy", [Vitals]),
    on_join=lambda player: player.spawn(attributes=[Vitals], abilities=[Zap]),
    grace=1,
)
"""

CLIENT = """
import sys
import gas
from game import Vitals, game

with gas.net.Connection(sys.argv[1], game, sys.argv[2]) as connection:
    world, dummy = connection.world, connection.world.actors[0]
    connection.actor.press("fire")
    connection.run(30, until=lambda: len(world.actors) == 3 and dummy[Vitals.health] < 995)
    print("both are playing", flush=True)
    connection.run(30, until=lambda: len(world.actors) == 2)
    alone_at = dummy[Vitals.health]
    connection.run(30, until=lambda: dummy[Vitals.health] < alone_at - 2)
    print(f"played on alone: {dummy[Vitals.health] < alone_at - 2}", flush=True)
    connection.run(30)
    print(connection.left, flush=True)
"""


def gas_command(folder, *arguments):
    command = [sys.executable, "-m", "gas", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60, check=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "client.py").write_text(CLIENT)
    return tmp_path


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_one_player_is_killed_the_other_plays_on_and_the_recording_replays(folder):
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen([sys.executable, *arguments], cwd=folder, **pipes))
            stack.callback(process.kill)
            return process

        options = ["--port=0", "--record=match.gasrec", "--seconds=60", "--timeout=2"]
        server = start("-m", "gas", "serve", "game.py", *options)
        invitation = server.stdout.readline().strip()
        alice, bob = (start("client.py", invitation, name) for name in ("alice", "bob"))
        assert alice.stdout.readline() == bob.stdout.readline() == "both are playing\n"
        assert "wrong token" in start("client.py", invitation + "x", "mallory").communicate(timeout=30)[1]

        bob.kill()
        assert alice.stdout.readline() == "played on alone: True\n"
        server.send_signal(signal.SIGINT)

        log = server.communicate(timeout=30)[1]
        assert (server.returncode, alice.communicate(timeout=30)[0]) == (0, "the server has stopped\n")
    for line in (
        "alice joined from 127.0.0.1",
        "bob dropped: timed out",
        "refused a connection",
        "tick time: mean",
    ):
        assert line in log
    assert "Traceback" not in log
    assert invitation.rpartition("/")[2].encode() not in (folder / "match.gasrec").read_bytes()

    replayed = gas_command(folder, "replay", "match.gasrec", "--json")
    report = json.loads(replayed.stdout)
    assert (replayed.returncode, report["same"], report["cut_at"]) == (0, True, None)
    assert {event["actor"] for event in report["events"]} == {"alice", "bob", "dummy"}

    (folder / "game.py").write_text(GAME.replace("self.commit()", "self.commit(); self.cue('Cue.New')"))
    changed = gas_command(folder, "replay", "match.gasrec")
    assert (changed.returncode, "cue.execute Cue.New" in changed.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "missing.py"),
        (["empty.py"], "empty.py: it must hold one gas.net.Game"),
        (["game.py", "--token=not a token"], "a token is up to 128"),
        (["game.py", "--loss=5"], "loss is from 0 to 1"),
        (["game.py", "--certificate=game.py"], "game.py: holds no certificate"),
        (["game.py", "--record=client.py"], "client.py"),
    ],
)
def test_a_server_that_cannot_start_says_why(folder, arguments, message):
    (folder / "empty.py").write_text("")
    result = gas_command(folder, "serve", *arguments, "--port=0", "--seconds=1")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert (folder / "client.py").read_text() == CLIENT


def test_a_module_of_the_current_folder_is_served_by_name(folder):
    (folder / "siege").mkdir()
    (folder / "siege" / "__init__.py").write_text("")
    (folder / "siege" / "rules.py").write_text(GAME)
    # -P keeps the folder off the path, as the installed command does.
    command = [sys.executable, "-P", "-m", "gas", "serve", "siege.rules", "--port=0", "--seconds=0.1"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stdout[:6]) == (0, "gas://")
