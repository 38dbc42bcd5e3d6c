import itertools

import pytest

import gas
from tests.game import Vitals, change, doing, haste, names, verdicts


class Bolt(gas.Ability):
    input = "fire"
    repeat = True
    cooldown = gas.Effect("bolt cooldown", 0.5, granted_tags="Cooldown.Bolt")


def casts(lab):
    return len(lab.trace.select(machine="server", kind="ability.commit"))


def hold_fire(lab, player, seconds):
    player.client.press("fire")
    lab.run(seconds - 0.02)
    player.client.release("fire")
    lab.settle()


@pytest.mark.parametrize("rtt", [0, 0.1, 0.2, 0.3])
@pytest.mark.parametrize(("jitter", "loss"), [(0, 0), (0.03, 0), (0.03, 0.05)])
def test_a_held_ability_is_cast_as_often_at_any_ping(rtt, jitter, loss):
    lab = gas.Lab(rtt=rtt, jitter=jitter, loss=loss, seed=3)
    hold_fire(lab, lab.join("alice", abilities=[Bolt]), 7)
    assert (casts(lab), verdicts(lab)) == (14, ["confirm"] * 14)


@pytest.mark.parametrize("rtt", [0, 0.2])
def test_pressing_at_every_tick_is_as_fair_as_holding(rtt):
    lab = gas.Lab(rtt=rtt, jitter=0.03)
    alice = lab.join("alice", abilities=[Bolt])
    for _ in range(600):
        alice.client.activate(Bolt)
        lab.step()
    lab.settle()
    assert verdicts(lab) == ["confirm"] * 20


def test_a_cooldown_shows_the_right_time_left_through_many_corrections(lab):
    rest = doing(lambda it: it.commit(), cooldown=gas.Effect("rest", 5, granted_tags="Cooldown.Rest"))
    alice = lab.join("alice", [Vitals], [rest])
    alice.client.activate(rest)
    for _ in range(20):
        alice.server.add_base(Vitals.mana, -1)
        lab.run(0.1)
    assert alice.client.cooldown(rest) == 3


def test_every_datagram_repeats_what_is_not_acknowledged(lab):
    alice = lab.join("alice", abilities=[Bolt])
    start = lab.time
    alice.up.drop(count=3)

    alice.client.activate(Bolt)
    lab.settle()

    assert lab.trace.select(machine="server", kind="ability.commit")[0].time - start == pytest.approx(0.15)


def test_a_burst_too_big_for_one_datagram_still_runs_in_one_tick(lab):
    tap = doing(lambda it: None, name="AnAbilityWithANameThatTakesRoom")
    alice = lab.join("alice", abilities=[tap])
    for _ in range(60):
        alice.client.activate(tap)
    lab.settle()
    assert len({event.time for event in lab.trace.select(machine="server", kind="key.confirm")}) == 1
    assert max(len(message.data) for message in alice.up.messages) <= 1100


def test_what_she_predicted_keeps_her_time_and_all_else_the_worlds(lab):
    quicken, slow = doing(lambda it: it.owner.apply(haste)), gas.Effect("slow", 3)
    alice = lab.join("alice", [Vitals], [quicken])
    alice.client.activate(quicken)
    lab.run(0.1)
    alice.server.apply(slow)

    alice.up.hold()
    lab.run(0.3)

    assert alice.server.remaining(slow) == pytest.approx(2.7)
    assert alice.server.remaining(haste) == pytest.approx(2.9, abs=0.02)


def test_a_lag_switch_freezes_nothing_for_longer_than_the_lag_allowed(lab):
    quicken = doing(lambda it: it.owner.apply(haste))
    alice = lab.join("alice", [Vitals], [quicken])
    alice.client.activate(quicken)
    lab.run(0.5)

    alice.up.hold()
    lab.run(5)

    applied, removed = lab.trace.select(machine="server", name="haste")
    assert removed.time - applied.time == pytest.approx(3.25)


def test_a_command_for_a_tick_already_run_is_not_back_dated(lab):
    quicken = doing(lambda it: it.owner.apply(haste))
    alice = lab.join("alice", [Vitals], [quicken])

    lab.outage(2)
    alice.client.activate(quicken)
    lab.run(7)

    applied, removed = lab.trace.select(machine="server", name="haste")
    assert 3 - 0.25 - 0.02 <= removed.time - applied.time <= 3


def test_cooldowns_stay_fair_when_the_route_changes_for_good():
    lab = gas.Lab(rtt=0.05)
    alice = lab.join("alice", abilities=[Bolt])
    for rtt in (0.9, 0.05):
        lab.set_network(rtt=rtt)
        hold_fire(lab, alice, 12)
        lab.run(2)
        before, start = len(verdicts(lab)), lab.time
        hold_fire(lab, alice, 7)
        assert verdicts(lab)[before:] == ["confirm"] * 14
        first = next(
            it for it in lab.trace.select(machine="server", kind="ability.commit") if it.time > start
        )
        assert first.time - start == pytest.approx(rtt / 2, abs=0.02)


def run_fast(lab, player, seconds, extra_ticks):
    """Run the lab with a client whose clock ticks more often than it should."""
    for tick in range(round(seconds * 60)):
        for _ in range(extra_ticks(tick)):
            player._client.tick()
        lab.step()


@pytest.mark.parametrize("rtt", [0, 0.2, 1.0])
@pytest.mark.parametrize(
    "extra_ticks", [lambda tick: 1, lambda tick: tick % 10 == 0, lambda tick: 300 * (tick == 5)]
)
def test_a_client_with_a_fast_clock_gains_the_lag_allowed_once(rtt, extra_ticks):
    lab = gas.Lab(rtt=rtt)
    alice = lab.join("alice", abilities=[Bolt])
    alice.client.press("fire")

    run_fast(lab, alice, 20, extra_ticks)

    times = [event.time for event in lab.trace.select(machine="server", kind="ability.commit")]
    assert len(times) > 30
    for (first, early), (last, late) in itertools.combinations(enumerate(times), 2):
        assert late - early >= (last - first) * 0.5 - 0.25 - 0.02


def test_a_client_cannot_bank_time_by_seeming_slow_and_then_spend_it():
    lab = gas.Lab(rtt=0.1)
    alice = lab.join("alice", abilities=[Bolt])
    tick, alice._client.tick = alice._client.tick, lambda: None
    lab.run(2.5)  # her clock stands still, so she now seems to be far away
    alice._client.tick = tick
    alice.client.press("fire")
    lab.run(1)

    run_fast(lab, alice, 10, lambda tick: 2)

    times = [event.time for event in lab.trace.select(machine="server", kind="ability.commit")]
    assert times[-1] - times[0] >= (len(times) - 1) * 0.5 - 0.25 - 0.02


def test_a_client_sends_ticks_while_the_server_times_something_for_her_and_then_stops(lab):
    drip = change(Vitals.mana, -1, duration=2, period=0.5)
    leak = doing(lambda it: it.owner.apply(drip))
    alice = lab.join("alice", [Vitals], [leak], replication="minimal")
    start = lab.time

    alice.client.activate(leak)
    lab.run(5)

    times = [event.time - start for event in lab.trace.select(machine="server", kind="effect.execute")]
    assert times == pytest.approx([0.1, 0.6, 1.1, 1.6, 2.1])
    assert alice.up.messages[-1].sent / 705_600_000 - start < 2.3
    assert names(lab, "alice", "key.confirm") == ["Act"]


def test_a_client_cannot_bank_time_while_something_is_pending():
    ward = gas.Effect("ward", 60)
    shelter = doing(lambda it: it.owner.apply(ward))
    lab = gas.Lab(rtt=0.3)
    alice = lab.join("alice", abilities=[Bolt, shelter])
    alice.client.activate(shelter)
    tick = alice._client.tick
    for turn in range(1200):  # her clock runs slow, and then catches up all at once
        alice._client.tick = tick if turn % 8 else lambda: None
        lab.step()
    alice._client.tick = tick
    alice.client.press("fire")

    run_fast(lab, alice, 10, lambda tick: 600 * (tick == 0))

    times = [event.time for event in lab.trace.select(machine="server", kind="ability.commit")]
    assert len(times) > 10
    for (first, early), (last, late) in itertools.combinations(enumerate(times), 2):
        assert late - early >= (last - first) * 0.5 - 0.25 - 0.02


@pytest.mark.parametrize("rtt", [0, 0.2])
def test_ten_seconds_of_holding_are_twenty_casts(rtt):
    lab = gas.Lab(rtt=rtt)
    hold_fire(lab, lab.join("alice", abilities=[Bolt]), 10)
    assert (casts(lab), verdicts(lab)) == (20, ["confirm"] * 20)
