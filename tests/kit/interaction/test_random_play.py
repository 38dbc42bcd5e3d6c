"""The audited crowd, played hard on bad networks, and then judged once everything has come to rest."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

import gas
from abilities.interaction import PLACEABLES, Interactable, InteractionTags, Interactor, catalog
from abilities.inventory import Inventory
from examples.scenarios.interaction import audit, works
from gas.lab import fuzz
from gas.scene import Levels, Scene, load_level

SCENARIOS = Path(works.__file__).parent
CROWD = Levels(load_level(SCENARIOS / "levels" / "crowd.toml"), uses=PLACEABLES)


def play(seed, seconds=8):
    random = Random(seed)
    conditions = {
        "rtt": random.choice([0, 0.1, 0.3, 1, 2.5]),
        "jitter": 0.03,
        "loss": random.choice([0, 0.2]),
    }
    lab = gas.Lab(**conditions, seed=seed, space=CROWD, host=random.choice([None, "alice"]))
    scene, players, steps = Scene.of(lab.server.world), [], {}

    def join(name):
        players.append(lab.join(name, sets=[works.rummager, audit.audited]))
        Interactor.of(players[-1].client).on_step(steps.setdefault(name, []).append)

    def travel():
        """The level is filled again, so what they carry would count as copies."""
        for actor in lab.server.world.actors:
            if actor.has_attributes(Inventory):
                Inventory.of(actor).replace({})
        scene.travel(scene.level.name)

    def reload(target):
        target.owner.load(target.owner.save(), gas.Catalog(lab.catalog, catalog))

    for name in ("alice", "bob", "carol"):
        join(name)

    def some_target():
        actors = [actor for actor in lab.server.world.actors if actor.has_attributes(Interactable)]
        return Interactable.of(random.choice(actors))

    def upset(target):
        moves = {
            "active": [target.pause, target.disable],
            "paused": [target.resume],
            "disabled": [target.wake],
        }
        random.choice(moves.get(target.state, [bool]))()

    moves = {
        lambda it: it.client.press("interact"): 30,
        lambda it: it.client.release("interact"): 15,
        lambda it: (it.client.press("next_action"), it.client.release("next_action")): 4,
        lambda it: it.client.steer(
            yaw=random.choice([-30, 0, 0, 30, 90, 180]), pitch=random.uniform(-10, 15)
        ): 8,
        lambda it: it.client.steer(forward=random.choice([-0.5, 0, 0, 0, 0.3])): 2,
        lambda it: random.choice([it.client, it.server]).cancel(InteractionTags.INTERACT): 2,
        lambda it: upset(some_target()): 12,
        lambda it: it.server.apply(audit.smite): 0.7,
        lambda it: it.machine == "server" or lab.disconnect(it): 0.2,
        lambda it: len(lab.server.world.actors) > 14 and some_target().owner.despawn(): 0.2,
        lambda it: scene.restart(it.server): 0.4,
        lambda it: travel(): 0.3,
        lambda it: reload(some_target()): 1,
        lambda it: len(players) < 4 and join("dave"): 0.4,
    }
    for _ in range(seconds * 30):
        player = random.choice(players)
        if player.left is None:
            random.choices(list(moves), list(moves.values()))[0](player)
        lab.run(1 / 30)
    for player in players:
        player.client.steer(forward=0, yaw=0, pitch=80)
        player.client.release("interact")
        if player.left is None:
            Interactor.of(player.client).stop()
    lab.run(3 + 2 * conditions["rtt"])
    return lab, players, steps


def judge(lab, players, steps):
    for player in players:
        told = Counter((step.kind, step.serial) for step in steps[player.name])
        started = [serial for kind, serial in told if kind == "predicted start"]
        assert [(told["resolved", it], told["predicted end", it]) for it in started] == [(1, 1)] * len(
            started
        )
        assert not Interactor.of(player.client).prompt.gauge
        assert not player.client.is_active(InteractionTags.INTERACT)
    for actor in lab.server.world.actors:
        assert not actor.has_attributes(Interactable) or actor[Interactable.slots] == ()
    assert [finding.message for finding in lab.check()] == []


@pytest.mark.parametrize("seed", range(3))
def test_each_request_resolves_once_and_nothing_is_left_held(seed):
    lab, players, steps = play(seed, seconds=5)
    assert sum(step.kind == "predicted start" for each in steps.values() for step in each) >= 3
    judge(lab, players, steps)


def test_the_fuzzer_finds_no_breach_of_the_audit():
    assert fuzz.run(SCENARIOS / "crowd.toml", seeds=2, random=True, jobs=1).failure is None


def test_the_audit_would_notice_a_copied_item_or_a_stuck_slot(monkeypatch):
    lab = gas.Lab(space=CROWD)
    alice = lab.join("alice", sets=[works.rummager, audit.audited])
    Inventory.of(alice.server).add("gem")
    with pytest.raises(AssertionError, match="copied"):
        lab.step()
    Inventory.of(alice.server).take("gem")
    monkeypatch.setattr("abilities.interaction.target.usage.UseTracker.leave", lambda tracker, user: None)
    assert Interactor.of(alice.client).use(lab.actor("locker").seen_by(alice)) is None
    Interactor.of(alice.client).stop()
    with pytest.raises(AssertionError, match="with no request"):
        lab.run(0.1)
