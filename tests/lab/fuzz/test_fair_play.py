"""The machines can agree on a wrong result. On a healthy link, the fuzzer sees that too."""

import contextlib
from pathlib import Path

import attrs
import pytest

import gas
from gas._core.geometry import Geometry
from gas._prediction.server.pace import Pace
from gas.lab import scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.shrinking import shrink
from gas.lab.fuzz.trial import attempt, attempt_seed
from gas.lab.scenario.toml import dumps

HUNT = Path(__file__).with_name("hunt.toml")
FAULTS = {
    "lasting_lag": (Pace, "review", lambda self: None),
    "unfair_miss": (Geometry, "as_seen_by", lambda self, actor: contextlib.nullcontext()),
}


@pytest.mark.parametrize("random", [False, True], ids=["scripted", "random"])
@pytest.mark.parametrize("kind", FAULTS)
def test_a_timeline_that_stays_late_and_a_server_that_does_not_rewind_are_caught(kind, random, monkeypatch):
    plan = make_plan(scenario.read(HUNT), random)
    monkeypatch.setattr(*FAULTS[kind])
    assert any(kind in [it.kind for it in attempt_seed(plan, seed).faults] for seed in range(200))


def test_such_a_failure_shrinks_to_a_file_that_fails_in_the_same_way(monkeypatch, tmp_path):
    plan = make_plan(scenario.read(HUNT), random=False)
    monkeypatch.setattr(*FAULTS["unfair_miss"])
    trial = next(it for it in (attempt_seed(plan, seed) for seed in range(200)) if it.faults)
    (tmp_path / "failure.toml").write_text(dumps(shrink(trial.scenario, trial.faults[0], attempt)))

    small = scenario.read(tmp_path / "failure.toml")
    assert [it.kind for it in scenario.run(small).findings] == ["unfair_miss"]
    assert scenario.run(attrs.evolve(small, fair_play=False)).passed


def test_with_no_fault_it_is_silent():
    plan = make_plan(scenario.read(HUNT), random=False)
    assert [it for seed in range(3, 40, 2) if (it := attempt_seed(plan, seed).faults)] == []


class Dash(gas.Ability):
    blocked_tags = "State.Rooted"


@pytest.mark.parametrize(
    ("replicate", "heard_for", "outage", "kinds"),
    [
        (False, 1, 0, ["unfair_rejection"]),
        (True, 0, 0, []),
        (False, 1, 0.5, []),
        (False, 4, 0.5, ["unfair_rejection"]),
    ],
    ids=["a secret", "news on its way", "just after trouble", "long after trouble"],
)
def test_a_rejection_is_unfair_only_with_all_the_news_on_a_healthy_link(replicate, heard_for, outage, kinds):
    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", abilities=[Dash])
    lab.outage(outage)
    alice.client.activate(Dash)
    lab.settle()
    alice.server.add_tag("State.Rooted", replicate=replicate)
    lab.run(heard_for)
    alice.client.activate(Dash)
    lab.settle()

    assert lab.check() == []
    assert [it.kind for it in lab.check(fair_play=True)] == kinds


def test_a_long_ability_that_an_outage_made_start_late_may_block_another_as_it_ends():
    class Channel(gas.Ability):
        blocks = "Ability.Poke"

        async def activate(self):
            await self.wait(6)

    class Poke(gas.Ability):
        tags = "Ability.Poke"

    lab = gas.Lab(rtt=0.1)
    ann, rejections = lab.join("ann", abilities=[Channel, Poke]), []
    ann.client.on_reject(lambda it: rejections.append(it.reason))
    ann.client.activate(Channel)
    lab.run(0.5)
    ann.client.cancel(Channel)
    lab.outage(0.6)
    ann.client.activate(Channel)
    lab.run(6.05)
    assert ann.client.activate(Poke)
    lab.settle()
    assert (rejections, lab.check(fair_play=True)) == (["blocked_by_ability"], [])
