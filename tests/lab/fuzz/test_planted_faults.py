"""Each test breaks the prediction code in one way. The fuzzer must notice, on a game with no mistake in it."""

from pathlib import Path

import pytest

from gas._prediction.client.layers import Layers
from gas._prediction.client.reconcile import Reconciler
from gas._prediction.messages import Verdict
from gas._prediction.server.timeline import Timeline
from gas.lab import scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.trial import attempt_seed
from gas.net import Server

FAULTS = {}


def instead_of(owner, method):
    """The fault is called in place of that method, with the real one first."""
    return lambda fault: FAULTS.setdefault(fault.__name__, (owner, method, fault))


@instead_of(Reconciler, "apply")
def a_lost_undo(real, self, update, *rest):
    rejected = {it.key for it in update.verdicts if it.reason is not None}
    operations = self._predictor.layers.operations
    for number, it in enumerate(operations):
        if getattr(it.holder, "id", None) in rejected:
            operations[number] = it._replace(holder=10**9)
    real(self, update, *rest)


@instead_of(Layers, "drop")
def no_rebuild_when_a_layer_goes(real, *arguments):
    real(*arguments)
    return {}


@instead_of(Layers, "first_to_play")
def a_cue_not_suppressed(real, *arguments, here):
    return real(*arguments, here=here) or True


@instead_of(Layers, "first_to_play")
def a_cue_suppressed_that_was_not_predicted(real, *arguments, here):
    return real(*arguments, here=here) and here


@instead_of(Server, "_send_state")
def a_verdict_ahead_of_its_state(real, self):
    if not any(player._timeline.verdicts for player in self.players):
        return real(self)
    touched, self._replicator.touched = self._replicator.touched, {}
    real(self)
    return self._replicator.touched.update(touched)


@instead_of(Timeline, "decide")
def a_verdict_lost(real, self, key, verdict):
    real(self, key, verdict)
    if verdict.reason == "not_active":
        self.verdicts.pop()


@instead_of(Timeline, "decide")
def a_second_verdict(real, self, key, verdict):
    real(self, key, verdict)
    if verdict.reason == "not_active":
        real(self, key, Verdict(key.id))


@instead_of(Layers, "replay")
def a_layer_replayed_twice(real, self, *arguments):
    once, self.operations = self.operations, [it for it in self.operations for _ in range(2)]
    real(self, *arguments)
    self.operations = once


@instead_of(Layers, "drop")
def a_keyless_end_dropped_early(real, self, ran, *rest):
    return real(self, ran + 1, *rest)


@instead_of(Reconciler, "_cancel_bodies")
def a_rejected_ability_that_runs_on(real, *arguments):
    return []


@pytest.fixture(scope="module")
def plan():
    return make_plan(scenario.read(Path(__file__).with_name("arena.toml")), random=True)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_prediction_is_caught_within_200_seeds(name, plan, monkeypatch):
    owner, method, fault = FAULTS[name]
    real = getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *arguments, **keywords: fault(real, *arguments, **keywords))

    caught = next(filter(None, (attempt_seed(plan, seed).faults for seed in range(200))), None)

    assert caught
    assert caught[0].kind not in ("exception", "error"), "the planting itself is broken"


def test_with_no_fault_it_is_silent_and_every_network_goes_quiet(plan):
    trials = [attempt_seed(plan, seed) for seed in range(20)]
    assert [trial for trial in trials if trial.faults or not trial.quiet] == []
