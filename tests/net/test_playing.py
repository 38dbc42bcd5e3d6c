"""Playing alone, hosting and joining. Sockets are on loopback."""

import subprocess
import sys
import time

import pytest

import gas
from gas.net import NetworkError, open_session


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100)


class Zap(gas.Ability):
    cost = gas.Effect("zap cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])


game = gas.net.Game(
    gas.Catalog(Vitals, Zap),
    on_start=lambda server: server.world.spawn("ghost").add_tag("State.Hidden"),
    on_join=lambda player: player.spawn(attributes=[Vitals], abilities=[Zap]),
    visibility=gas.Visibility(hidden_by="State.Hidden"),
)


@pytest.mark.parametrize("how", [{}, {"rtt": 0.05}, {"host": True, "port": 0}], ids=str)
def test_a_player_on_a_server_in_the_same_process_predicts_and_is_told_no_secret(how):
    with open_session(game, "ann", **how) as session:
        (on_server,) = session.server.players[0].actors
        session.me.activate(Zap)
        assert (session.me[Vitals.mana], on_server[Vitals.mana]) == (70, 100)
        end = time.monotonic() + 30
        while session.client.open_keys and time.monotonic() < end:
            session.poll()
        assert on_server[Vitals.mana] == 70
        assert [actor.name for actor in session.world.actors] == ["ann"]


def test_a_player_who_is_given_no_actor_is_told_so():
    with (
        pytest.raises(NetworkError, match="spawned no actor"),
        open_session(gas.net.Game(gas.Catalog()), "ann"),
    ):
        pass


def test_one_cannot_both_host_and_join():
    with pytest.raises(gas.UsageError, match="host"), open_session(game, "ann", host=True, join="gas://x"):
        pass


def test_playing_alone_needs_no_extra():
    code = """
import sys
sys.modules["qh3"] = sys.modules["cryptography"] = None
import gas
with gas.net.open_session(gas.net.Game(gas.Catalog(), on_join=lambda it: it.spawn()), "ann") as session:
    print(session.me.name)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "ann"
