"""Real processes, on loopback. Each stops by itself."""

import attrs
import pytest

import gas
from examples.arena.game import game
from examples.arena.options import Options
from examples.arena.sessions import open_session
from examples.arena.view.overlay import describe
from gas.lab.recording import replay

ALONE = Options(
    name="alice",
    bots=1,
    level="yard",
    host=False,
    join=None,
    dedicated=False,
    address="127.0.0.1",
    port=0,
    rtt=0,
    loss=0,
    seed=1,
    record=None,
    seconds=0,
    kills=None,
    screenshot=None,
    size=(640, 360),
    sensitivity=0.1,
    mute=True,
)


def test_two_bot_clients_fight_on_a_dedicated_server_and_all_three_agree(start, tmp_path):
    bounded = ("--dedicated", "--seconds", 90)
    server = start(*bounded, "--port", 0, "--kills", 1, "--level", "depot", "--record", "match.gasrec")
    invitation = server.stdout.readline().strip()
    names = {"alice", "[red]bob"}
    clients = [start(*bounded, "--join", invitation, "--name", name, "--rtt", 0.06) for name in names]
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
    with open_session(ALONE) as session:
        assert session.me.is_authority
        assert (session.me.name, session.invitation) == ("alice", None)


def test_with_a_bad_network_she_is_a_client_and_the_overlay_shows_her_open_keys():
    with open_session(attrs.evolve(ALONE, rtt=0.1)) as session:
        assert not session.me.is_authority
        session.me.press("flashlight")
        shown = describe(session)
    assert any("Flashlight" in key for key in shown["open keys"])
    assert "Flashlight" in shown["running"]
    assert "health 100" in shown["attributes"]
    assert "soldier build" in shown["effects"]


def test_nobody_can_join_under_a_bot_s_name():
    options = attrs.evolve(ALONE, rtt=0.01, name="Ash")
    with pytest.raises(gas.net.NetworkError, match="'Ash' is taken"), open_session(options):
        pass
