import pytest

import gas
from tests.game import Vitals, change, doing, history, names, verdicts


def played(lab, machine):
    return [(event.name, event.predicted) for event in lab.trace.select(machine=machine, kind="cue.execute")]


def test_the_owner_skips_only_the_occurrences_that_she_played_herself(lab):
    def bang(ability):
        for _ in range(3 if ability.is_authority else 2):
            ability.cue("Cue.Bang")
        if ability.is_authority:
            ability.cue("Cue.Crit")

    shoot = doing(bang)
    alice = lab.join("alice", abilities=[shoot])
    lab.join("bob")
    alice.client.activate(shoot)
    lab.settle()

    assert played(lab, "alice") == [
        ("Cue.Bang", True),
        ("Cue.Bang", True),
        ("Cue.Bang", False),
        ("Cue.Crit", False),
    ]
    assert (
        names(lab, "bob", "cue.execute")
        == names(lab, "server", "cue.execute")
        == ["Cue.Bang"] * 3 + ["Cue.Crit"]
    )


@pytest.mark.gas_allow("client_only")
def test_the_same_cue_on_another_target_is_not_skipped(lab):
    shoot = doing(lambda it: it.cue("Cue.Impact", target=it.owner.world.actors[it.is_authority]))
    lab.spawn("left")
    lab.spawn("right")
    alice = lab.join("alice", abilities=[shoot])
    alice.client.activate(shoot)
    lab.settle()
    assert [event.actor for event in lab.trace.select(machine="alice", kind="cue.execute")] == [
        "left",
        "right",
    ]


def test_a_one_shot_that_the_server_never_plays_is_the_owners_alone_and_is_marked(lab):
    shoot = doing(lambda it: it.cue("Cue.Bang"))
    alice = lab.join("alice", abilities=[shoot])
    lab.join("bob")
    alice.server.add_tag("State.Stunned")
    alice.client.activate(shoot)
    lab.settle()

    assert [event.machine for event in lab.trace.select(name="Cue.Bang")] == ["alice"]
    assert lab.trace.select(machine="alice", kind="key.reject")[0].detail["owner_only"] == ["Cue.Bang"]


@pytest.mark.parametrize("seconds", [0.05, 1])
def test_a_predicted_lasting_cue_runs_unbroken_and_once(lab, seconds):
    class Glow(gas.Ability):
        async def activate(self):
            self.hold_cue("Cue.Glow")
            await self.wait(seconds)

    alice = lab.join("alice", abilities=[Glow])
    start = lab.time
    alice.client.activate(Glow)
    lab.run(2)

    heard = [(event.kind, event.time - start) for event in lab.trace.select(machine="alice", name="Cue.Glow")]
    assert heard == [("cue.add", 0), ("cue.remove", pytest.approx(seconds))]


@pytest.mark.parametrize("host", [None, "alice"])
def test_a_local_cue_never_leaves_its_machine(host):
    class Aim(gas.Ability):
        async def activate(self):
            await self.wait(0.1)
            if self.is_local:
                self.cue("Cue.Shake", local=True)
                self.hold_cue("Cue.Scope", local=True)
            await self.wait(0.5)

    lab = gas.Lab(rtt=0.2, host=host)
    alice = lab.join("alice", abilities=[Aim])
    lab.join("bob")
    alice.client.activate(Aim)
    lab.run(1)

    heard = [(event.machine, event.kind) for event in lab.trace if event.kind.startswith("cue.")]
    assert heard == [(alice.machine, kind) for kind in ("cue.execute", "cue.add", "cue.remove")]


@pytest.mark.parametrize("predictable", [False, True])
def test_an_execution_runs_on_the_client_only_if_it_is_marked_safe(lab, predictable):
    @gas.execution(predictable=predictable)
    def burn(inputs):
        ran.append(inputs.target.is_authority)
        yield gas.Modifier(Vitals.health, "add", -10)

    effect = gas.Effect("burn", executions=[burn])
    ran, ignite = [], doing(lambda it: it.owner.apply(effect))
    alice = lab.join("alice", [Vitals], [ignite])

    alice.client.activate(ignite)
    assert alice.client[Vitals.health] == (90 if predictable else 100)
    lab.settle()
    assert (alice.client[Vitals.health], ran) == (90, [False, True] if predictable else [True])


@pytest.mark.parametrize(("predictable", "delay"), [(False, 0.2), (True, 0)])
def test_periods_run_on_the_client_only_if_marked_safe_and_each_is_seen_once(lab, predictable, delay):
    drain = change(Vitals.mana, -10, duration=0.3, period=0.1, cues="Cue.Drain", predictable=predictable)
    sprint = doing(lambda it: it.owner.apply(drain))
    alice = lab.join("alice", [Vitals], [sprint])
    mana, start = history(alice.client, Vitals.mana), lab.time

    alice.client.activate(sprint)
    lab.run(1)

    assert mana == [90, 80, 70, 60]
    for machine, late in (("alice", delay), ("server", 0.1)):
        times = [event.time - start - late for event in lab.trace.select(machine=machine, kind="cue.execute")]
        assert times == pytest.approx([0, 0.1, 0.2, 0.3], abs=1e-6)


def test_predicted_periods_are_undone_with_their_effect(lab):
    drain = change(Vitals.mana, -10, duration=5, period=0.06, predictable=True)
    sprint = doing(lambda it: it.owner.apply(drain))
    alice = lab.join("alice", [Vitals], [sprint])
    mana = history(alice.client, Vitals.mana)
    alice.server.add_tag("State.Stunned")

    alice.client.activate(sprint)
    lab.run(1)

    assert (mana, verdicts(lab)) == ([90, 80, 70, 60, 100], ["blocked_tags"])


def test_a_chance_is_rolled_by_the_server_alone(lab):
    lucky = gas.Effect("lucky", 5, chance=0.999)
    results = []
    wish = doing(lambda it: results.append(it.owner.apply(lucky)))
    alice = lab.join("alice", abilities=[wish])
    alice.client.activate(wish)
    assert (results, alice.client.stacks(lucky)) == ([gas.LEFT_TO_SERVER], 0)
    lab.settle()
    assert alice.client.stacks(lucky) == 1
