"""What a seed stands for."""

from pathlib import Path

import pytest

from gas.lab import scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.trial import attempt_seed
from gas.lab.network import Network
from gas.lab.scenario.actions import ACTIONS

CAST = '[[step]]\nat = 0\nplayer = "alice"\nactivate = "Cast"'
PRESS = '[[step]]\nat = 0.1\nplayer = "alice"\npress = "jump"\n'


def plan_of(path, random=False):
    return make_plan(scenario.read(path), random)


@pytest.fixture(scope="module")
def cases():
    plan = plan_of(Path(__file__).with_name("arena.toml"))
    return [plan.case(seed) for seed in range(300)]


def test_networks_reach_a_second_of_latency_and_30_percent_loss_and_many_are_plain(cases):
    ups = [case.network.over(Network()).up for case in cases]
    assert (max(it.latency for it in ups), max(it.loss for it in ups)) == (1, 0.3)
    assert all(any(getattr(it, key) for it in ups) for key in ("jitter", "duplication", "reordering"))
    assert sum(case.network == scenario.Link(rtt=case.network.rtt) for case in cases) > 75


def test_random_play_has_input_interference_late_joins_and_outages(cases):
    steps = [step for case in cases for step in case.step]
    used = {key for step in steps for key in ACTIONS if getattr(step, key) is not None}
    assert used >= {
        "press",
        "release",
        "activate",
        "cancel",
        "event",
        "apply",
        "remove",
        "add_tag",
        "join",
        "disconnect",
        "outage",
    }
    assert {step.add_tag for step in steps} == {None, "State.Stunned", "State.Silenced"}
    assert {step.machine for step in steps if step.cancel} == {None, "server"}


def test_an_effect_that_needs_a_number_from_its_caller_is_not_made_up(cases):
    applied = {step.apply for case in cases for step in case.step}
    assert "stun" in applied
    assert "hit" not in applied


def test_a_scripts_own_steps_are_kept_then_its_inputs_are_released_and_the_network_healed(game):
    case = plan_of(game(top="duration = 3", steps=PRESS + '[[step]]\nat = 1\nhold = "up"')).case(5)
    assert case.step[2:] == (
        scenario.Step(at=3, player="alice", release="jump"),
        scenario.Step(at=3, release_held="up"),
        scenario.Step(at=3, network=scenario.Link(preset="perfect")),
    )


def test_random_play_borrows_the_files_steps(game):
    plan = plan_of(game(steps='[[step]]\nat = 1\nplayer = "alice"\nset_base = { mana = 3 }'), random=True)
    assert any(step.set_base and step.at != 1 for seed in range(50) for step in plan.case(seed).step)


def test_a_files_expectations_are_not_held_against_other_networks(game):
    plan = plan_of(game(steps=PRESS + '[[expect]]\nnever = ["ability.activate"]'))
    assert not attempt_seed(plan, 0).faults


def test_findings_that_the_file_expects_are_allowed(game):
    body = ("if not self.is_authority:", "    self.commit()")
    assert attempt_seed(plan_of(game(*body, steps=CAST)), 0).faults[0].kind == "lost_commit"
    assert not attempt_seed(plan_of(game(*body, steps=CAST, top='findings = ["lost_commit"]')), 0).faults


def test_a_game_that_never_goes_quiet_is_said_to_and_does_not_fail(game):
    body = (
        "while True:",
        "    await self.wait(0.1)",
        "    async with self.prediction_window():",
        "        pass",
    )
    plan = plan_of(game(*body, top="tick_rate = 10", steps=CAST))
    trial = attempt_seed(plan, 0)
    assert (trial.faults, trial.quiet) == ((), False)


def test_an_exception_after_the_scenarios_end_lengthens_the_scenario_to_reach_it(game):
    trial = attempt_seed(plan_of(game("await self.wait(1)", "1 / 0", top="duration = 0.2", steps=CAST)), 0)
    assert isinstance(scenario.run(trial.scenario).crash, ZeroDivisionError)
