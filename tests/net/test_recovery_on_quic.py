"""After trouble on the real transport, a player who keeps casting is soon as quick as before."""

import statistics

import pytest

import gas
from gas.scene import Levels
from tests.net.virtual import VirtualNetwork
from tests.prediction.test_recovery import Shelter, ward
from tests.scene.grounds import level


def slow_route(net, host, alice):
    net.change(alice, rtt=1.2)
    net.run(4)
    net.change(alice, rtt=0.05)
    return 0


TROUBLES = {
    "the server pauses": lambda net, host, alice: net.pause(host, 4) or 4,
    "the client pauses": lambda net, host, alice: net.pause(alice, 4) or 4,
    "an outage": lambda net, host, alice: net.outage(alice, 3) or 3,
    "a slow route": slow_route,
}


@pytest.mark.parametrize("trouble", TROUBLES.values(), ids=TROUBLES)
def test_within_five_seconds_input_is_as_quick_as_before_and_nothing_is_rejected(trouble):
    net, casts, rejected = VirtualNetwork(rtt=0.05), {}, []

    class Bolt(gas.Ability):
        input = "fire"
        repeat = True
        cooldown = gas.Effect("bolt cooldown", 0.25, granted_tags="Cooldown.Bolt")

        async def activate(self):
            self.commit()
            casts.setdefault(self.key, []).append(net.time)

    def delays_over(seconds):
        casts.clear()
        rejected.clear()
        net.run(seconds)
        return [times[1] - times[0] for times in casts.values() if len(times) == 2]

    game = gas.net.Game(gas.Catalog(Bolt, Shelter, ward), lambda it: it.spawn(abilities=[Bolt, Shelter]))
    host = net.host(game)
    alice = net.join(host, game)
    alice.actor.on_reject(rejected.append)
    alice.actor.activate(Shelter)
    alice.actor.press("fire")
    net.run(2)
    before = delays_over(2)

    net.run(trouble(net, host, alice) + 5)
    after = delays_over(4)

    assert (len(after) >= 15, rejected) == (True, [])
    assert max(after) <= max(before) + 2 / 60


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rtt", [0.1, 0.3])
def test_steering_at_every_tick_does_not_fill_a_narrow_uplink(rtt, seed):
    game = gas.net.Game(
        gas.Catalog(), lambda it: it.spawn(attributes=[gas.scene.Avatar]), space=Levels(level())
    )
    net = VirtualNetwork(seed, rtt=rtt, loss=0.05, bandwidth=200_000)
    alice, waiting = net.join(net.host(game), game), []

    def look_about():
        alice.actor.steer(yaw=net.time * 100)
        waiting.append(len(alice.client._unacknowledged))

    net.run(2, look_about)
    net.outage(alice, 1.5)
    net.run(12, look_about)

    assert statistics.median(waiting[-240:]) / 60 < 2 * rtt + 0.1
