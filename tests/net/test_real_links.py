"""The real transport on a virtual network: pauses, timeouts, lost goodbyes and small packets."""

import pytest

from tests.game import Fireball, Vitals
from tests.net.test_quic import GAME
from tests.net.virtual import VirtualNetwork


@pytest.mark.parametrize("who", ["host", "client"])
def test_play_goes_on_after_either_process_pauses(who):
    net = VirtualNetwork(rtt=0.05, loss=0.05)
    host = net.host(GAME)
    alice = net.join(host, GAME)

    net.pause(host if who == "host" else alice, 3)
    net.run(4)
    alice.actor.activate(Fireball)
    net.until(lambda: not alice.client.open_keys)

    assert (alice.left, host.server.world.actors[0][Vitals.mana]) == (None, 70)
