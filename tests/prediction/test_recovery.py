"""Lag does not outlast its cause, and lying about time does not pay."""

from random import Random

import pytest

import gas
from gas._base.clock import FLICKS
from gas._state.codec import pack
from gas.net import wire
from tests.game import Vitals, change, doing, verdicts

TICK = 1 / 60
ward = gas.Effect("ward", 60, granted_tags="State.Warded")
Shelter = doing(lambda it: it.owner.apply(ward), name="Shelter")


class Bolt(gas.Ability):
    input = "fire"
    repeat = True
    cooldown = gas.Effect("bolt cooldown", 0.5, granted_tags="Cooldown.Bolt")


def hold_up(seconds):
    def trouble(lab, player):
        player.up.hold()
        lab.run(seconds)
        player.up.release()

    return trouble


def outage(seconds):
    def trouble(lab, player):
        lab.outage(seconds)
        lab.run(seconds)

    return trouble


def detour(rtt, seconds):
    def trouble(lab, player):
        lab.set_network(rtt=rtt)
        lab.run(seconds)
        lab.set_network(rtt=0.05)
        lab.run(rtt / 2)

    return trouble


TROUBLES = {
    "a spike": hold_up(1),
    "a long spike": hold_up(5),
    "an outage": outage(3),
    "a slow route": detour(1.5, 5),
    "a slightly slow route": detour(0.25, 5),
}
troubles = pytest.mark.parametrize("trouble", TROUBLES.values(), ids=TROUBLES)


def delays(lab, since):
    """For each key that was made since then, the seconds that it took to reach its window on the server."""
    made = {it.key: it.time for it in lab.trace.select(machine="alice", kind="key.open") if it.time >= since}
    run = lab.trace.select(machine="server", kind="key.open")
    return [it.time - made[it.key] for it in run if it.key in made]


def rejections(lab, since):
    return [it for it in lab.trace.select(machine="server", kind="key.reject") if it.time >= since]


@troubles
@pytest.mark.parametrize("busy", [True, False], ids=["with a lasting effect", "from idle"])
def test_a_player_who_keeps_casting_is_soon_as_quick_as_before(trouble, busy):
    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", abilities=[Bolt, Shelter])
    if busy:
        alice.client.activate(Shelter)
    lab.run(2)
    alice.client.press("fire")
    trouble(lab, alice)
    lab.run(2.5)

    since = lab.time
    lab.run(5)

    assert delays(lab, since) == [pytest.approx(2 * TICK)] * 10
    assert rejections(lab, since) == []
    assert lab.check(fair_play=True) == []


@troubles
def test_an_effect_lasts_its_time_through_any_trouble_and_its_owner_knows_when_it_ends(trouble):
    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", abilities=[Shelter])
    alice.client.activate(Shelter)
    lab.run(1)
    trouble(lab, alice)
    lab.run(60)

    (applied, removed), (_, seen) = (lab.trace.select(machine=it, name="ward") for it in ("server", "alice"))
    assert removed.time - applied.time == pytest.approx(60, abs=0.25)
    assert removed.time - seen.time == pytest.approx(2 * TICK)


def test_a_route_that_becomes_slower_is_followed_while_something_is_timed():
    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", abilities=[Bolt, Shelter])
    alice.client.activate(Shelter)
    alice.client.press("fire")
    lab.run(1)
    lab.set_network(rtt=1.2, jitter=0.03)
    lab.run(4)

    since = lab.time
    lab.run(10)

    assert (len(delays(lab, since)) > 17, rejections(lab, since)) == (True, [])


def test_a_client_that_joined_on_a_slow_route_catches_up_with_the_servers_clock():
    lab = gas.Lab(rtt=1.5)
    alice = lab.join("alice", abilities=[Bolt])
    alice.client.press("fire")
    lab.run(2)
    lab.set_network(rtt=0.05)
    lab.run(3)
    assert lab.server.world.time - alice.world.time < 0.17
    assert alice._connection.round_trip < 0.2


@troubles
def test_a_loop_that_was_held_up_falls_back_into_step(trouble):
    class Beam(gas.Ability):
        async def activate(self):
            async for _ in self.wait(0.25):
                async with self.prediction_window():
                    self.owner.add_base(Vitals.gold, 1)

    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", [Vitals], [Beam, Shelter])
    alice.client.activate(Shelter)
    lab.run(1)
    alice.client.activate(Beam)
    trouble(lab, alice)
    lab.run(8)

    since = lab.time
    lab.run(2)

    assert len(delays(lab, since)) >= 7
    assert (max(delays(lab, since)) <= 2 * TICK + 0.05, rejections(lab, since)) == (True, [])


@troubles
def test_an_abilitys_time_is_the_same_on_both_sides_after_trouble(trouble):
    times = {True: [], False: []}
    stamp = doing(lambda it: times[it.is_authority].append(it.time))
    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", abilities=[stamp, Shelter])
    alice.client.activate(Shelter)
    alice.client.activate(stamp)
    lab.run(1)
    trouble(lab, alice)
    lab.run(3)
    alice.client.activate(stamp)
    lab.settle()

    assert times[True] == times[False]
    first, last = lab.trace.select(machine="server", kind="ability.activate", name="Act")
    assert times[True][1] - times[True][0] == pytest.approx(last.time - first.time, abs=0.25)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_a_client_claims_its_timeline_keeps_the_worlds_pace(seed):
    """The client is silenced, and time is claimed for it: in spikes, sprints, crawls and leaps."""
    random, times = Random(seed), []
    drip = change(Vitals.gold, 1, duration=gas.INFINITE, period=TICK)

    class Watch(gas.Ability):
        async def activate(self):
            self.owner.apply(drip)
            async for _ in self.wait(TICK):
                if self.is_authority:
                    times.append((self.owner.world.time, self.time))

    lab = gas.Lab(rtt=random.choice([0, 0.1, 1]), trace=False)
    alice = lab.join("alice", [Vitals], [Watch])
    alice.client.activate(Watch)
    lab.settle()
    alice.up.drop(count=None)
    claimed, first = alice.world._clock.now, alice._client._acknowledged
    for _ in range(25):
        rate, silent = random.choice([0, 0.01, 0.5, 1, 1, 2, 5, 200]), random.random() < 0.2
        for _ in range(random.choice([5, 20, 45, 120])):
            claimed = min(claimed + round(rate * FLICKS / 60), lab.server.world._clock.now)
            if not silent:
                alice.up.forge(pack((wire.INPUT, claimed, first)))
            lab.step()

    gains = [(count * TICK - world, own - world) for count, (world, own) in enumerate(times)]
    for gain in zip(*gains, strict=True):
        assert max(gain) - min(gain) <= lab.server.limits.max_lag + TICK + 1e-6
    assert alice.server[Vitals.gold] == pytest.approx(len(times), abs=2)


def test_a_client_that_fakes_spikes_casts_no_more_often():
    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", abilities=[Bolt])
    alice.client.press("fire")
    for _ in range(6):
        detour(2, 1.5)(lab, alice)
        hold_up(1)(lab, alice)
        lab.run(1.5)

    times = [it.time for it in lab.trace.select(machine="server", kind="ability.commit")]
    assert verdicts(lab).count("confirm") > 25
    spare = [at - number * 0.5 for number, at in enumerate(times)]
    assert all(later >= early - 0.25 - TICK for n, early in enumerate(spare) for later in spare[n:])


@pytest.mark.parametrize("seed", range(5))
def test_a_bad_but_steady_network_never_needs_a_rebase(seed):
    lab = gas.Lab(network="bad", seed=seed)
    alice = lab.join("alice", abilities=[Bolt, Shelter])
    lab.run(1)
    alice.client.activate(Shelter)
    alice.client.press("fire")
    lab.run(30)
    assert set(verdicts(lab)) == {"confirm"}


@pytest.mark.parametrize("pause", [0, 0.3])
@pytest.mark.parametrize(("spike", "held"), [(0, 0.5), (0.5, 0.5), (0.8, 0.5), (1, None), (2.5, None)])
def test_a_charge_that_is_released_in_a_lag_spike_still_gets_its_owners_aim(spike, held, pause):
    class Charge(gas.Ability):
        input = "fire"

        async def activate(self):
            seconds = await self.timeout(1, self.wait_release())
            if seconds is None:
                await self.wait(pause)
            aim = await self.from_owner(object, lambda: "north")
            if self.is_authority:
                shots.append((seconds, aim))

    shots, lab = [], gas.Lab(rtt=0.15)
    alice = lab.join("alice", [], [Charge])
    alice.client.press("fire")
    lab.run(0.3)
    if spike:
        lab.outage(spike, alice)
    lab.run(0.2)
    alice.client.release("fire")
    lab.run(4)
    assert shots == [(held and pytest.approx(held), "north")]


def test_catching_up_does_not_use_up_the_time_of_an_effect_that_has_just_come():
    glow = gas.Effect("glow", 8, granted_tags="State.Glowing")
    lab = gas.Lab(rtt=6)
    ann = lab.join("ann")
    lab.set_network("perfect")
    lab.run(3)
    ann.server.apply(glow)
    lab.run(1)
    ann.server.add_tag("State.Marked")
    lab.run(1)
    assert ann.client.remaining(glow) == pytest.approx(ann.server.remaining(glow), abs=0.05)
