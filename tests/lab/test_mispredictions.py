"""A client that had all the news predicted one thing, and the server did another."""

import random
import time
from random import choice

import pytest

import gas


class Stats(gas.AttributeSet):
    mana = gas.Attribute(1000, min=0)
    heat = gas.Attribute(0)
    count = gas.Replicated(0)
    stage = gas.Replicated(0)


stun = gas.Effect("stun", 0.2, granted_tags="State.Stunned")
proc = gas.Effect("proc", modifiers=[gas.Modifier(Stats.heat, "add", 1)], cues="Cue.Proc")


class Spell(gas.Ability):
    blocked_tags = "State.Stunned"
    cost = gas.Effect("spell cost", modifiers=[gas.Modifier(Stats.mana, "add", -1)])
    cooldown = gas.Effect("spell cooldown", 0.05, granted_tags="Cooldown.Spell")


def cast(ability, times=20, gap=0.3, before=lambda alice, number: None, **options):
    lab = gas.Lab(**{"rtt": 0.2, **options})
    alice = lab.join("alice", [Stats], [ability])
    lab.join("bob", [Stats])
    for number in range(times):
        before(alice, number)
        alice.client.activate(ability)
        lab.run(gap)
    lab.run(3)
    lab.settle()
    return lab


def source_of(finding):
    with open(finding.file, encoding="utf-8") as file:
        return file.readlines()[finding.line - 1].strip()


def lucky(ability):
    return ability.owner.world.random.random() < 0.5


class WorldRoll(Spell):
    async def activate(self):
        self.commit()
        if self.owner.world.random.random() < 0.5:
            self.owner.apply(proc)


class WorldRollInAHelper(Spell):
    async def activate(self):
        if lucky(self):
            self.owner.apply(proc)


class PythonRoll(Spell):
    async def activate(self):
        self.commit()
        if random.random() < 0.5:
            self.owner.apply(proc)


class ImportedRoll(Spell):
    async def activate(self):
        if self.is_lucky():
            self.owner.apply(proc)

    def is_lucky(self):
        return choice([True, False])


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize(
    ("ability", "cause"),
    [
        (WorldRoll, "rolls with world.random on line"),
        (WorldRollInAHelper, "rolls with world.random on line"),
        (PythonRoll, "rolls with Python's random on line"),
        (ImportedRoll, "rolls with Python's random on line"),
    ],
)
def test_a_predicted_roll_of_another_generator_is_found(ability, cause, seed):
    random.seed(seed)
    (finding,) = cast(ability, seed=seed).check()
    assert (finding.kind, source_of(finding)) == ("misprediction", "self.owner.apply(proc)")
    assert cause in finding.message
    assert "self.random" in finding.message


@pytest.mark.parametrize("seed", [0, 7])
def test_no_two_machines_share_a_stream(seed):
    lab = gas.Lab(seed=seed)
    worlds = [lab.server.world, lab.join("alice").world, lab.join("bob").world]
    assert len({world.random.random() for world in worlds}) == 3


def test_a_clients_stream_follows_from_the_seed():
    def first(seed):
        return gas.Lab(seed=seed).join("alice").world.random.random()

    assert first(1) == first(1) != first(2)


def test_a_rolled_amount_is_found():
    class Amount(Spell):
        async def activate(self):
            self.owner.add_base(Stats.heat, self.owner.world.random.randint(1, 1000))

    (finding,) = cast(Amount, times=1).check()
    assert "Amount makes Stats.heat" in finding.message
    assert source_of(finding).startswith("self.owner.add_base")


def test_the_real_clock_is_found():
    class Stamp(Spell):
        async def activate(self):
            self.owner.set(Stats.count, time.perf_counter_ns())

    (finding,) = cast(Stamp, times=1).check()
    assert "reads the real clock" in finding.message


def test_the_worlds_clock_is_found():
    class Stamp(Spell):
        async def activate(self):
            self.owner.set_base(Stats.heat, self.owner.world.time)

    (finding,) = cast(Stamp, times=1).check()
    assert "reads world.time" in finding.message
    assert "self.time" in finding.message


def test_a_roll_for_another_players_actor_is_no_prediction():
    class Crit(Spell):
        async def activate(self):
            if self.owner.world.random.random() < 0.5:
                self.owner.world.actors[1].apply(proc)

    assert cast(Crit).check() == []


def test_a_stage_in_a_plain_field_is_found_after_a_rejection():
    class Recast(Spell):
        stage = 0

        async def activate(self):
            self.commit()
            self.cue("Cue.Second" if self.stage else "Cue.First")
            self.stage = 1 - self.stage

    def stun_in_time(alice, number):
        if number == 2:
            alice.server.apply(stun)

    assert cast(Recast, gap=0.5).check() == []
    (finding,) = cast(Recast, gap=0.5, before=stun_in_time).check()
    assert (finding.kind, source_of(finding)[:8]) == ("misprediction", "self.cue")
    assert "plain field `stage`" in finding.message
    assert "gas.Replicated" in finding.message


def test_a_global_is_found_with_no_cause_to_name():
    calls = []

    class Shared(Spell):
        async def activate(self):
            calls.append(None)
            self.cue("Cue.Odd" if len(calls) % 2 else "Cue.Even")

    (finding,) = cast(Shared, times=1).check()
    assert "plays Cue.Odd" in finding.message
    assert "does not replicate" in finding.message


def channel(change):
    class Channel(gas.Ability):
        async def activate(self):
            for _ in range(20):
                await self.wait(0.1)
                async with self.prediction_window():
                    change(self.owner)

    lab = gas.Lab(rtt=0.2)
    alice = lab.join("alice", [Stats], [Channel])
    alice.client.activate(Channel)
    lab.run(0.55)
    alice.server.set(Stats.count, 100)
    alice.server.set_base(Stats.heat, 100)
    lab.run(2)
    lab.settle()
    return lab.check()


@pytest.mark.parametrize(
    "change",
    [
        lambda actor: actor.set(Stats.count, actor[Stats.count] + 1),
        lambda actor: actor.set_base(Stats.heat, actor[Stats.heat] + 1),
    ],
)
def test_a_value_that_is_set_from_its_last_is_found_with_the_remedy(change):
    (finding,) = channel(change)
    assert finding.kind == "misprediction"
    assert source_of(finding).startswith("lambda actor: actor.set")
    assert "add_base" in finding.message


@pytest.mark.parametrize(
    "change",
    [
        lambda actor: actor.add_base(Stats.heat, 1),
        lambda actor: actor.apply(proc),
        lambda actor: actor.set(Stats.stage, int(actor[Stats.heat])),
    ],
)
def test_the_remedy_is_no_finding(change):
    assert channel(change) == []


class OwnRoll(Spell):
    async def activate(self):
        self.commit()
        if self.random.random() < 0.5:
            self.owner.apply(proc)


class ServersRoll(Spell):
    async def activate(self):
        self.commit()
        if self.is_authority and random.random() < 0.5 and self.owner.world.random.random() < 0.9:
            self.owner.apply(proc)


class CosmeticRoll(Spell):
    async def activate(self):
        self.commit()
        self.cue("Cue.Spark", local=True, magnitude=self.owner.world.random.random())


class ReplicatedStage(Spell):
    async def activate(self):
        self.commit()
        self.cue("Cue.Second" if self.owner[Stats.stage] else "Cue.First")
        self.owner.set(Stats.stage, 1 - self.owner[Stats.stage])


class OnHeat(Spell):
    async def activate(self):
        self.commit()
        self.cue("Cue.Hot" if self.owner[Stats.heat] % 2 else "Cue.Cold")


@pytest.mark.parametrize("network", ["perfect", "average", "bad"])
@pytest.mark.parametrize("ability", [OwnRoll, ServersRoll, CosmeticRoll, ReplicatedStage, OnHeat])
def test_right_code_is_no_finding_however_stale_the_client(ability, network):
    def disturb(alice, number):
        if number % 3 == 0:
            alice.server.apply(stun)
        if number % 2:
            alice.server.add_base(Stats.heat, 1)

    assert cast(ability, gap=0.45, before=disturb, network=network, rtt=None).check() == []
