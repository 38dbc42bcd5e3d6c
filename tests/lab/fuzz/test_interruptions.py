"""The drops and saves that the fuzzer adds, and what the checker makes of them."""

from pathlib import Path

import attrs
import pytest

import gas
from gas._prediction.client.layers import Layers
from gas._prediction.server.timeline import Timeline
from gas.lab import Lab, scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.shrinking import shrink
from gas.lab.fuzz.trial import attempt, attempt_seed
from gas.lab.scenario.model import Fuzz
from tests.lab import camp

CAST = '[[step]]\nat = 0\nplayer = "alice"\nactivate = "Cast"\n'
ARENA = scenario.read(Path(__file__).with_name("arena.toml"))


def added(plan, seeds=100):
    steps = [step for seed in range(seeds) for step in plan.case(seed).step]
    keys = ("dropped_player", "resume", "restart", "save", "load")
    return {key for key in keys if any(getattr(step, key) for step in steps)}


def interrupted(plan, count):
    seeds = (it for it in range(1000) if any(step.drop or step.load for step in plan.case(it).step))
    return [next(seeds) for _ in range(count)]


def test_they_are_added_to_random_play_and_to_a_files_steps(game):
    for plan in (make_plan(ARENA, False), make_plan(scenario.read(game(steps=CAST)), False)):
        assert added(plan) == {"dropped_player", "resume", "restart", "save", "load"}
        assert any(plan.case(seed).grace is not None for seed in range(200))


def test_a_file_can_turn_either_off():
    assert added(make_plan(attrs.evolve(ARENA, fuzz=Fuzz(drops=False)), False)) == {"save", "load"}
    assert not added(make_plan(attrs.evolve(ARENA, fuzz=Fuzz(saves=False)), False)) & {"save", "load"}


def test_right_code_passes_through_them():
    plan = make_plan(ARENA, False)
    assert [it for seed in interrupted(plan, 25) for it in attempt_seed(plan, seed).faults] == []


def test_copies_that_a_drop_parted_are_not_blamed_on_the_code():
    class Channel(gas.Ability):
        owned_tags = "State.Channelling"

        async def activate(self):
            if self.is_authority:
                await self.wait(2)
            else:
                await self.wait_tag("State.Willing", present=False)

    lab = Lab(rtt=0.1)
    alice = lab.join("alice", abilities=[Channel])
    alice.client.add_tag("State.Willing", replicate=False)
    alice.client.activate(Channel)
    lab.run(0.3)
    lab.drop(alice)
    alice.client.remove_tag("State.Willing")
    lab.resume(alice)
    lab.run(3)
    assert lab.check() == []


def test_a_rejection_that_a_load_caused_is_fair():
    class Dash(gas.Ability):
        cooldown = gas.Effect("dash cooldown", 1, granted_tags="Cooldown.Dash")

    lab = Lab(rtt=0.4)
    alice = lab.join("alice", abilities=[Dash])
    alice.client.activate(Dash)
    lab.run(0.3)
    save = alice.server.save()
    lab.run(0.7)
    alice.server.load(save)
    lab.run(0.05)
    assert alice.client.activate(Dash)
    lab.run(2)
    assert lab.trace.select(machine="alice", kind="key.reject")
    assert lab.check(fair_play=True) == []


def test_the_firing_ranges_audit_outlasts_a_load():
    pytest.importorskip("panda3d")
    grenade = scenario.read(Path(__file__).parents[3] / "examples/scenarios/combat/grenade.toml")
    moves = [(0, {"look": (0, -50)}), (0, {"press": "fire"}), (0.1, {"save": "x"}), (0.1, {"load": "x"})]
    steps = tuple(scenario.Step(at=at, player="alice", **keys) for at, keys in moves)
    assert attempt(attrs.evolve(grenade, step=steps, expect=(), network=scenario.Link())).faults == ()


def test_they_fail_no_expectation(game):
    expect = '[[expect]]\nactor = "alice"\nattributes = { mana = 90 }\nany_network = true'
    plan = make_plan(scenario.read(game(steps=CAST + expect)), False)
    assert not any(attempt_seed(plan, seed).faults for seed in interrupted(plan, 20))
    assert sum(bool(plan.case(seed).expect) for seed in range(100)) > 50


def test_a_games_players_use_what_on_join_gave_them():
    base = scenario.Scenario(load=("tests.lab.camp",), game="game", players={"alice": scenario.Player()})
    plan = make_plan(base, False)
    assert any(step.press == "bolt" for seed in range(5) for step in plan.case(seed).step)


def test_a_fault_in_coming_back_is_found_and_shrunk(monkeypatch, game):
    def resume(self, *arguments):
        real(self, *arguments)
        self.verdicts.clear()

    real = Timeline.resume
    monkeypatch.setattr(Timeline, "resume", resume)
    plan = make_plan(scenario.read(game(top="tick_rate = 10", steps=CAST)), False)
    seed, fault = next((it, fault) for it in interrupted(plan, 60) for fault in attempt_seed(plan, it).faults)
    smallest = shrink(plan.case(seed), fault, attempt)
    assert fault.kind == "verdict"
    assert [it.activate or it.drop or it.resume for it in smallest.step] == ["Cast", "alice", "alice"]


@pytest.mark.parametrize("has_crashed", [False, True])
@pytest.mark.parametrize(("plays", "kind"), [(True, "cue_twice"), (False, "cue_lost")])
def test_cues_are_still_counted_after_a_return(monkeypatch, has_crashed, plays, kind):
    def first_to_play(*arguments, here):
        real(*arguments, here=here)
        return plays

    lab, real = Lab(game=camp.game, rtt=0.2), Layers.first_to_play
    alice = lab.join("alice")
    (lab.crash if has_crashed else lab.drop)(alice)
    alice.server.cue("Cue.Missed")
    lab.step()
    if has_crashed:
        alice = lab.join("alice")
    else:
        lab.resume(alice)
    assert lab.check() == []
    monkeypatch.setattr(Layers, "first_to_play", first_to_play)
    alice.client.activate(camp.Bolt)
    lab.settle()
    assert [it.kind for it in lab.check()] == [kind]
