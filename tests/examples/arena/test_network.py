"""Real processes, on loopback. Each stops by itself."""

import contextlib
import functools
import json
import time
from pathlib import Path

import pytest

import gas
from examples.arena.game import game
from examples.arena.match import contestants
from examples.arena.options import Options
from examples.arena.sessions import open_session
from examples.arena.view.overlay import describe
from gas.cli.playing import PlayOptions
from gas.lab.recording import replay


def session_of(bots=1, name="alice", **play):
    play = PlayOptions(name=name, port=0, **play)
    options = Options(play=play, dedicated=False, bots=bots, level=None, kills=None, seed=1, record=None)
    return open_session(game, options)


def differences(server, client):
    """Between what two witnesses wrote. Of what is sent only to its owner, the client has just her own."""
    found = [f"only one has {name}" for name in server.keys() ^ client.keys()]
    for name in server.keys() & client.keys():
        for key, hers in client[name].items():
            truth = server[name].get(key)
            if hers != (pytest.approx(truth, abs=2) if key == "position" and truth else truth):
                found.append(f"{name}: {key} is {hers}, and {truth} on the server")
    return found


def wait_for_agreement(folder, names):
    """However slow the machine. It gives the server's state, once that has stood for a while on all three."""
    found, last = ["nobody has won"], None
    for _ in range(300):
        time.sleep(0.3)
        with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):  # it is being written
            files = [folder / f"{name}.json" for name in ("server", *names)]
            server, *clients = states = [json.loads(file.read_text("utf-8")) for file in files]
            found = [it for client in clients for it in differences(server, client)]
            if not found and states == last:
                return server
            last = states
    raise AssertionError("\n".join(found) or "the match never came to rest")


def test_two_bot_clients_fight_on_a_dedicated_server_and_all_three_agree(start, tmp_path):
    start = functools.partial(start, command=[Path(__file__).with_name("witness.py")])
    bounded = ("--dedicated", "--seconds", 120)
    server = start(*bounded, "--port", 0, "--kills", 1, "--level", "depot", "--record", "match.gasrec")
    invitation = server.stdout.readline().strip()
    names = {"alice", "[red]bob"}
    clients = [start(*bounded, "--join", invitation, "--name", name, "--rtt", 0.06) for name in names]
    state = wait_for_agreement(tmp_path, names)
    players = [it for it in state.values() if "Score.kills" in it]
    assert [{"Vitals.health", "Loadout.magazine", "tags", "effects"} <= it.keys() for it in players] == [
        True
    ] * 2
    assert sum("position" in it for it in state.values()) > 6
    (tmp_path / "enough").touch()

    results = [process.communicate(timeout=120) for process in (server, *clients)]
    assert [process.returncode for process in (server, *clients)] == [0, 0, 0], results
    assert "Traceback" not in results[0][1]

    (table,) = {printed for printed, _ in results}
    winner = table.splitlines()[-1].removesuffix(" wins")
    (loser,) = names - {winner}
    assert table == f"  1 kills   0 deaths  {winner}\n  0 kills   1 deaths  {loser}\n{winner} wins\n"

    again = replay(tmp_path / "match.gasrec", game, check=True)
    assert (again.difference, again.cut_at, again.errors, again.findings) == (None, None, (), ())
    deaths = [it.actor for it in again.trace if (it.kind, it.name) == ("ability.activate", "Death")]
    assert deaths[0] == loser


def test_alone_she_is_a_listen_host():
    with session_of() as session:
        assert session.me.is_authority
        assert (session.me.name, session.invitation) == ("alice", None)


def test_with_a_bad_network_she_is_a_client_and_the_overlay_shows_her_open_keys():
    with session_of(rtt=0.1) as session:
        assert not session.me.is_authority
        session.me.press("flashlight")
        shown = describe(session)
    assert any("Flashlight" in key for key in shown["open keys"])
    assert "Flashlight" in shown["running"]
    assert "health 100" in shown["attributes"]
    assert "soldier build" in shown["effects"]


@pytest.mark.parametrize("rtt", [0, 0.01])
def test_whoever_starts_the_match_may_have_a_bot_s_name_and_still_gets_every_bot(rtt):
    with session_of(rtt=rtt, name="Ash", bots=15) as session:
        assert session.me.name == "Ash"
        assert len({actor.name for actor in contestants(session.server.world)}) == 16


@pytest.mark.parametrize(("name", "reason"), [("Ash", "taken"), (" ash ", "taken"), (" ", "blank")])
def test_nobody_can_join_under_a_name_that_looks_like_another_or_like_none(name, reason):
    with session_of(host=True) as hosting:
        guest = gas.net.Connection(hosting.invitation, game, name)
        with contextlib.closing(guest):
            while guest.left is None and not guest.joined:
                hosting.poll()
                guest.poll()
            assert reason in str(guest.left)
