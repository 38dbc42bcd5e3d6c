"""`gas.lab.explore` and `lab.sometime`."""

import itertools
import random

import pytest

import gas
from gas.lab import assert_never, explore, recording
from gas.lab.explorer import search
from tests.lab.explorer.mage import Fireball, Vitals, race, stun


def test_each_tick_runs_on_each_round_trip():
    seen = set()

    def story(lab):
        start = lab.time
        lab.sometime(lambda: seen.add((lab.network.up.latency, round((lab.time - start) * 60))), within=0.1)
        lab.run(0.2)

    result = explore(story, rtt=[0.1, 0.2])
    assert seen == set(itertools.product([0.05, 0.1], range(7)))
    assert (result.passed, result.complete, result.runs, result.timings) == (True, True, 16, 16)


def test_an_action_goes_before_and_after_what_the_story_does_in_its_tick():
    orders = set()

    def story(lab):
        done = []
        lab.sometime(lambda: done.append(("action", round(lab.time * 60))), within=2 / 60)
        done.append(("first", 0))
        lab.run(2 / 60)
        done.append(("second", 2))
        lab.run(1)
        orders.add(tuple(done))

    assert explore(story).runs == 5
    first, second = ("first", 0), ("second", 2)
    assert orders == {
        (("action", 0), first, second),
        (first, ("action", 0), second),
        (first, ("action", 1), second),
        (first, ("action", 2), second),
        (first, second, ("action", 2)),
    }


def test_three_actions_of_one_tick_go_in_all_six_orders():
    orders = set()

    def story(lab):
        done = []
        for name in "abc":
            lab.sometime(lambda name=name: done.append((lab.time > 0, name)), within=1 / 60)
        lab.run(0.1)
        if all(is_late for is_late, _ in done):
            orders.add("".join(name for _, name in done))

    assert explore(story).complete
    assert orders == set(map("".join, itertools.permutations("abc")))


def test_an_action_that_only_some_runs_have_is_explored_in_those():
    seen = set()

    def story(lab):
        def first():
            if round(lab.time * 60) == 2:
                lab.sometime(lambda: seen.add(round(lab.time * 60)), within=3 / 60)

        lab.sometime(first, within=4 / 60)
        lab.run(1)

    result = explore(story)
    assert seen == {2, 3, 4, 5}
    assert result.complete


def test_a_range_that_outlasts_the_story_is_still_run():
    ticks = set()
    result = explore(lambda lab: lab.sometime(lambda: ticks.add(round(lab.time * 60)), within=0.1))
    assert ticks == set(range(7))
    assert result.complete


def test_settle_waits_for_an_action():
    def story(lab):
        alice = lab.join("alice", [Vitals])
        lab.sometime(lambda: alice.server.apply(stun), within=0.2)
        lab.settle()
        assert alice.client.has_tag("State.Stunned")

    assert explore(story).passed


def test_outside_an_exploration_the_seed_picks_the_tick():
    def tick(seed):
        lab, times = gas.Lab(seed=seed), []
        lab.sometime(lambda: times.append(lab.time), within=1)
        lab.settle()
        (time,) = times
        return time

    assert tick(3) == tick(3)
    assert len({tick(seed) for seed in range(20)}) > 10
    assert all(0 <= tick(seed) <= 1 for seed in range(20))


def test_a_recording_keeps_an_action_at_its_tick(tmp_path):
    with gas.Lab(rtt=0.2, seed=5, record=tmp_path / "run.gasrec") as lab:
        race(lab)
    assert recording.replay(tmp_path / "run.gasrec", [Vitals, Fireball, stun]).same


def test_the_table_says_what_happens_when():
    lines = [" ".join(it.split()) for it in str(explore(race, kinds=["ability", "key"])).splitlines()]
    assert lines == [
        "Every timing was run: 33 runs, with 3 outcomes.",
        "",
        "network alice.server.apply(stun) at runs outcomes what happened",
        "0.2 s 0 to 0.183 s 13 A Fireball: refused on the client (blocked_tags)",
        "0.2 s 0.2 to 0.383 s 13 B Fireball: predicted, then rejected (blocked_tags)",
        "0.2 s 0.4 to 0.5 s 7 C Fireball: confirmed",
    ]


def test_an_outcome_ignores_times_and_keeps_each_machines_order():
    outcomes = explore(race, rtt=[0.1, 0.2], kinds=["ability.commit", "cue"]).outcomes
    committed = ("ability.commit Fireball for alice", "cue.execute Cue.Cast for alice")
    predicted = tuple(f"{it} (predicted)" for it in committed)
    assert [it.order for it in outcomes] == [
        {},
        {"alice": predicted},
        {"alice": predicted, "server": committed},
    ]
    assert {timing.rtt for timing in outcomes[1].timings} == {0.1, 0.2}
    assert "REJECTED" in outcomes[1].timeline


def test_more_kinds_tell_more_outcomes_apart_and_the_report_says_how():
    result = explore(race)
    assert len(result.outcomes) > 3
    assert "alice's client has key.reject Fireball for alice (blocked_tags) where B has effect.apply" in str(
        result
    )


def test_a_listen_host_is_tried_beside_a_dedicated_server_and_order_matters_there():
    outcomes = explore(race, host="alice", kinds="ability").outcomes
    hosted = {it.summary: [str(each) for each in it.timings] for it in outcomes if it.timings[0].listen_host}
    assert "rtt=0.2,host,at1=18" in hosted["Fireball: refused on the server (blocked_tags)"]
    assert "rtt=0.2,host,at1=18,order1=1" in hosted["Fireball: ran"]
    assert len(outcomes) > len(hosted)
    assert len(explore(race, host="alice", dedicated=False, kinds="ability").outcomes) == 2


def never_rejected(lab):
    race(lab)
    assert_never(lab, "key.reject")


def test_a_failure_is_given_at_its_simplest_timing_and_can_be_run_alone():
    result = explore(never_rejected, rtt=[0.3, 0.2])
    (failure,) = result.failures
    assert not result.passed
    assert not result
    assert result.complete
    assert (failure.kind, failure.file) == ("exception", __file__)
    assert failure.when == "alice.server.apply(stun) at 0.2 s, a round trip of 0.2 s"
    assert len(failure.timings) == 13 + 19
    assert "REJECTED alice:1" in failure.timeline
    assert str(result).count("REJECTED alice:1") == 2, "one timeline, with the verdict on two machines"
    assert str(result).endswith('To run just that: only="rtt=0.2,at1=12"')

    alone = explore(never_rejected, only="rtt=0.2,at1=12")
    assert (alone.runs, alone.complete, alone.failures[0].timeline) == (1, False, failure.timeline)
    assert "Every timing" not in str(alone)
    assert explore(never_rejected, only="rtt=0.2,at1=11").passed


def test_each_way_of_failing_is_one_failure():
    def story(lab):
        alice = race(lab)
        if lab.trace.select(kind="key.reject"):
            pytest.fail("rejected")
        assert alice.server[Vitals.mana] == 70

    assert [it.message[:8] for it in explore(story).failures] == ["Assertio", "Failed: "]


class Greedy(gas.Ability):
    async def activate(self):
        if self.is_local and self.owner.has_tag("State.Stunned"):
            self.commit()


def test_the_checker_judges_each_run():
    def story(lab):
        alice = lab.join("alice", [Vitals], [Greedy])
        lab.sometime(lambda: alice.server.apply(stun), within=0.3)
        lab.run(0.2)
        alice.client.activate(Greedy)
        lab.settle()

    (failure,) = explore(story).failures
    assert (failure.kind, failure.file, len(failure.timings)) == ("lost_commit", __file__, 7)
    assert explore(story, allow="lost_commit").passed


def test_a_run_goes_on_for_its_verdicts_so_that_the_checker_can_judge_it():
    def story(lab):
        alice = lab.join("alice", [Vitals], [Greedy])
        alice.server.apply(stun)
        lab.settle()
        lab.sometime(lambda: alice.client.activate(Greedy), within=0.05)
        lab.run(0.1)

    (failure,) = explore(story).failures
    assert (failure.kind, len(failure.timings)) == ("lost_commit", 5)


def test_the_summary_tells_of_a_cancel_that_only_the_server_made_and_of_effects_that_differ():
    refund = gas.Effect(
        "refund", modifiers=[gas.Modifier(Vitals.mana, "add", 1)], apply_if=gas.none_of("Cursed")
    )

    class Channel(gas.Ability):
        cancelled_by = "State.Stunned"

        async def activate(self):
            await self.wait(0.3)
            self.owner.apply(refund)

    def summaries(act):
        def story(lab):
            alice = lab.join("alice", [Vitals], [Channel])
            alice.client.activate(Channel)
            lab.run(0.3)
            lab.sometime(lambda: act(alice.server), within=0.2)
            lab.run(1)

        return list(dict.fromkeys(it.summary for it in explore(story).outcomes))

    assert summaries(lambda it: it.apply(stun)) == [
        "Channel: confirmed, then cancelled by State.Stunned on the server",
        "Channel: confirmed",
    ]
    assert summaries(lambda it: it.add_tag("Cursed")) == [
        "Channel: confirmed; no refund on alice",
        "Channel: confirmed; refund on alice",
    ]


def test_one_timing_with_no_round_trip_has_the_first_that_is_given():
    (outcome,) = explore(race, rtt=[0.3, 0.1], only="at1=12").outcomes
    assert str(outcome.timings[0]) == "rtt=0.3,at1=12"


def one_cast(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.restart_clock()
    alice.client.activate(Fireball)
    lab.settle()
    return round(lab.time * 60)


def test_each_message_is_lost_and_delayed():
    ticks = {}

    def story(lab):
        took = one_cast(lab)
        pipes = (lab.players["alice"].up, lab.players["alice"].down)
        ticks[tuple(sum(bool(it.lost_at) for it in pipe.messages) for pipe in pipes), took] = None

    result = explore(story, faults=1, delay=0.25)
    # The command is repeated a tick later, and the verdict a round trip and 30 ms later.
    assert set(ticks) >= {((0, 0), 12), ((1, 0), 13), ((0, 1), 26), ((0, 0), 27)}
    assert result.complete
    assert max(timing.faults for it in result.outcomes for timing in it.timings) == 1


def test_two_faults_include_the_loss_of_a_repeat():
    def story(lab):
        assert one_cast(lab) != 14

    assert explore(story, faults=1).passed
    (failure,) = explore(story, faults=2).failures
    assert failure.when.count("alice's message to the server is lost") == 2
    assert not explore(story, only=failure.timing).passed


def two_ranges(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.sometime(lambda: alice.server.apply(stun), within=0.5)
    lab.sometime(lambda: alice.client.activate(Fireball), within=0.5)
    lab.settle()


@pytest.mark.parametrize("faults", [0, 2])
def test_past_the_budget_it_samples_and_says_so(faults):
    told = []
    result = explore(two_ranges, budget=100, faults=faults, on_progress=told.append)
    timings = [timing for it in result.outcomes for timing in it.timings]
    assert not result.complete
    assert 90 <= result.runs == len(set(timings)) <= 100
    assert str(result).startswith(f"NOT COMPLETE: {result.runs} of about {result.timings:,} timings")
    assert (told[0].runs, told[0].planned) == (1, 100)
    assert told[0].timings >= 31 * 31
    assert max(it.faults for it in timings) == faults
    for key in ("at1", "at2"):
        assert {dict(it.choices).get(key, 0) for it in timings} == set(range(31))
    again = explore(two_ranges, budget=100, faults=faults)
    assert [it.timings for it in again.outcomes] == [it.timings for it in result.outcomes]


def test_a_budget_that_is_just_enough_is_complete():
    assert explore(race, budget=33).complete
    assert not explore(race, budget=32).complete
    assert explore(race, budget=3).runs == 3
    assert not explore(race, rtt=[0.1, 0.2], budget=1).complete


def test_timings_that_the_first_run_did_not_foresee_count_against_the_budget():
    def story(lab):
        lab.sometime(lambda: lab.time and lab.sometime(lambda: None, within=1), within=2 / 60)
        lab.run(2)

    result = explore(story, budget=20)
    assert (result.complete, result.runs) == (False, 20)


def leaky(calls=[]):  # noqa: B006
    calls.append(None)
    return len(calls)


@pytest.mark.parametrize("amount", [random.Random(1).random, leaky])
def test_a_story_that_is_not_deterministic_is_an_error(amount):
    def story(lab):
        alice = race(lab)
        alice.server.set_base(Vitals.mana, amount())

    with pytest.raises(
        gas.UsageError, match=r"not deterministic.*one run had `mana 100 -> .*where the next had"
    ):
        explore(story)


def test_a_failure_that_does_not_repeat_is_an_error(monkeypatch):
    monkeypatch.setattr(search, "_ALWAYS_TWICE", 0)
    runs = itertools.count()

    def story(lab):
        race(lab)
        assert next(runs) != 5

    with pytest.raises(gas.UsageError, match="not deterministic"):
        explore(story)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rtt": [200]}, "rtt is in seconds"),
        ({"rtt": "0.2"}, "rtt must be a number"),
        ({"kinds": ["cues"]}, "did you mean 'cue'"),
        ({"budget": 0}, "`budget` is a whole number from 1"),
        ({"faults": 99}, "`faults` is a whole number from 0 to 8"),
        ({"delay": 0}, "`delay` is in seconds"),
        ({"allow": "flickr"}, "did you mean 'flicker'"),
        ({"budgit": 5}, "did you mean 'budget'"),
        ({"trace": False}, "takes no 'trace'"),
        ({"host": "alicia"}, "no such player joined"),
        ({"only": "soon"}, "no part of a timing"),
        ({"only": "rtt=0.2,at1=99"}, "there is no timing rtt=0.2,at1=99"),
        ({"only": "rtt=0.2,host"}, "name one as `host`"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(gas.UsageError, match=message):
        explore(race, **options)


def test_a_bad_story_or_action_is_refused():
    async def story(lab):
        pass

    with pytest.raises(gas.UsageError, match="plain function of a lab"):
        explore(story)
    with pytest.raises(gas.UsageError, match="takes a plain function"):
        gas.Lab().sometime(None, within=1)
    with pytest.raises(gas.UsageError, match="`within` is in seconds"):
        gas.Lab().sometime(print, within=-1)
