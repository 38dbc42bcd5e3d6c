"""Every start has exactly one end, on every machine, whatever ends it."""

import re
from collections import Counter, defaultdict
from random import Random

import pytest

import gas
from abilities.interaction import (
    INTERACTION_ABILITIES,
    Deed,
    Hold,
    Interactable,
    Interactor,
    Mash,
    Option,
    TargetEvents,
    TargetSettings,
)
from attributes import Tags
from gas.scene import Avatar, Box, Levels, Scene
from tests.kit.interaction.room import LEVEL, Button, Count, Room, Tally, Valve, offering

HIDDEN = "State.Hidden"
USE_EVENTS = ("Started", "Completed", "Cancelled", "Stopped")


def uses_heard(target):
    heard = []

    def hear(event):
        if (name := event.tag.rpartition(".")[2]) in USE_EVENTS:
            heard.append((name, event.payload))

    target.owner.on_event(TargetEvents.ANY, hear)
    return heard


def on_every_machine(room, *players):
    return [uses_heard(it) for it in (room.on_server(), *map(room.seen_by, players))]


class Smash(Deed):
    def act(self):
        self.target.despawn()


class Mend(Deed):
    def act(self):
        self.target.remove_attributes(Interactable)


@pytest.mark.parametrize("deed", [Smash, Mend])
@pytest.mark.parametrize("early", [True, False])
def test_a_target_that_goes_ends_its_use_with_the_true_outcome(either, deed, early):
    alice, bob = either.join(), either.join("bob")
    target = either.put(offering(Option("Use", deed, Hold(0.4))))
    heard = on_every_machine(either, alice, bob)
    either.ask(alice)
    either.run(0.2)
    if early:
        target.owner.despawn() if deed is Smash else target.owner.remove_attributes(Interactable)
    either.run(0.5)
    end, reason = ("Cancelled", "target lost") if early else ("Completed", "none")
    assert heard == [[("Started", "Use"), (end, reason), ("Stopped", reason)]] * 3


@pytest.mark.parametrize("victim", ["user", "target"])
@pytest.mark.parametrize(
    "event", [TargetEvents.STARTED, TargetEvents.CYCLE_COMPLETED, TargetEvents.COMPLETED]
)
def test_a_listener_that_despawns_the_user_or_the_target_loses_no_end(room, event, victim):
    alice, bob, target = room.join(), room.join("bob"), room.put(Button)
    heard = on_every_machine(room, bob)
    target.owner.on_event(event, lambda it: (it.source if victim == "user" else it.target).despawn())
    room.ask(alice)
    room.run(0.3)
    end = "Cancelled" if (event, victim) == (TargetEvents.STARTED, "user") else "Completed"
    room.misled = end == "Cancelled"  # the client has predicted the deed
    assert [[name for name, _ in each] for each in heard] == [["Started", end, "Stopped"]] * 2


def test_a_late_joiner_hears_the_start_of_a_use_that_is_under_way(room):
    alice, _ = room.join(), room.put(Valve)
    room.ask(alice)
    room.run(0.2)
    bob, heard = room.lab.join("bob", [Avatar, Interactor], INTERACTION_ABILITIES, wait=False), []
    bob.world.on_attributes(lambda it: isinstance(it, Valve) and heard.append(uses_heard(it)))
    room.run(1.2)
    assert heard == [[("Started", "Turn"), ("Completed", "none"), ("Stopped", "none")]]


def test_loading_a_world_ends_the_uses_in_it():
    world = gas.World(space=Levels(LEVEL))
    scene, hero = Scene.of(world), world.spawn("hero", [Avatar(start="alice"), Interactor])
    for ability in INTERACTION_ABILITIES:
        hero.give(ability)
    data = world.save()
    valve = scene.spawn("valve", (150, 0, 160), Box((20, 20, 20)), attributes=[Valve, Tally]).actor
    heard = uses_heard(Valve.of(valve))
    Interactor.of(hero).use(valve)
    world.load(data)
    assert ([name for name, _ in heard], valve.alive) == (["Started", "Cancelled", "Stopped"], False)


class Rig(Interactable):
    options = (
        Option("Turn", Count, Hold(0.6), slots=3),
        Option("Lift", Count, Hold(0.3), quorum=2, cooldown=0.2),
        Option("Pump", Count, Mash(0.5, 1)),
        Option("Smash", Smash, Hold(0.4)),
        Option("Mend", Mend, Hold(0.4)),
    )


class Chaos:
    """Players use one target, while everything that can end a use happens to them and to it."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.room = Room(
            rtt=random.choice([0, 0.1, 0.2]),
            loss=random.choice([0, 0.1]),
            seed=seed,
            host=random.choice([None, "alice"]),
            visibility=gas.Visibility(hidden_by=HIDDEN),
        )
        self.lab, self.players, self.away, self.target = self.room.lab, [], set(), None
        self.events, self.steps, self.listened = defaultdict(list), defaultdict(Counter), set()
        self.listen(self.lab.server.world)
        for name in ("alice", "bob", "carol"):
            self.join(name)
        self.lab.run(0.5)

    def listen(self, world):
        def hear(event):
            assert event.source is None or event.source.in_view
            self.events[event.target].append(event.tag.rpartition(".")[2])

        def gained(home):
            actor = home.owner
            if isinstance(home, Interactor):
                home.on_step(lambda step: self.steps[home, step.serial].update([step.kind]))
            elif isinstance(home, Rig) and actor not in self.listened:
                self.listened.add(actor)
                actor.on_event(TargetEvents.ANY, hear)

        world.on_attributes(gained)

    def join(self, name):
        start = ("alice", "bob", "carol")[len(self.players) % 3]
        player = self.lab.join(name, [Avatar(start=start), Interactor], INTERACTION_ABILITIES, wait=False)
        self.players.append(player)
        if player.machine != "server":
            self.listen(player.world)

    def keep_a_target(self):
        settings = TargetSettings(range=400)
        if self.target is None or not self.target.alive:
            self.target = self.room.scene.spawn(
                "rig", (150, 0, 160), Box((20, 20, 20)), attributes=[Tally]
            ).actor
            self.saves = [self.target.save()]
        if not self.target.has_attributes(Rig):
            self.target.add_attributes(Rig(settings=settings))
        rig = Rig.of(self.target)
        for each in (rig, rig.action("Turn")):
            if each.state == "disabled":
                each.wake()
        if rig.state == "paused":
            rig.resume()

    def use(self, player):
        own = next((it for it in player.world.actors if it.name == player.name), None)
        seen = next((it for it in player.world.actors if it.name == "rig"), None)
        if own is not None and seen is not None:
            option = self.random.choices(Rig.options, [6, 1, 1, 1, 1])[0]
            Interactor.of(own).use(seen, option.name)

    def upset(self, player):
        lab, target, user, rig = self.lab, self.target, player.server, self.target.attributes(Rig)

        def toggle(actor, tag):
            (actor.remove_tag if actor.has_tag(tag) else actor.add_tag)(tag)

        def drop_or_resume():
            (lab.resume if player in self.away else lab.drop)(player)
            self.away ^= {player}

        def replace():
            user.despawn() if player.machine == "server" or player in self.away else lab.disconnect(player)
            self.join(f"player {len(self.players)}")

        moves = [
            replace,
            lambda: toggle(user, HIDDEN),
            lambda: (user.add_tag(Tags.DEAD), user.remove_tag(Tags.DEAD)),
            lambda: user.load(user.save(), lab.catalog),
            lambda: self.room.scene.restart(user),
            Interactor.of(user).stop,
        ]
        if player.machine != "server":
            moves += [drop_or_resume] * (6 if player in self.away else 1)
        if target.alive:
            moves += [target.despawn, lambda: target.load(self.random.choice(self.saves), lab.catalog)]
            moves += [lambda: toggle(target, HIDDEN)] * (12 if target.has_tag(HIDDEN) else 1)
        if target.alive and rig is not None and rig.state == "active":
            moves += [rig.disable, rig.pause, lambda: target.remove_attributes(Rig)]
            moves += [lambda: self.saves.append(target.save())]
            moves += [rig.action("Turn").disable] * (rig.action("Turn").state != "disabled")
        self.random.choice(moves)()

    def play(self, turns):
        for turn in range(turns):
            if turn % 3 == 0:
                self.keep_a_target()
            names = {it.name for it in self.lab.server.world.actors}
            here = [it for it in self.players if it.name in names]
            if here:
                self.use(self.random.choice(here))
            if here and self.random.random() < 0.4:
                self.upset(self.random.choice(here))
            self.lab.run(self.random.choice([1, 3, 6, 9]) / 60)
        for player in self.away:
            self.lab.resume(player)
        self.lab.run(0.6)
        self.keep_a_target()
        Rig.of(self.target).disable()
        self.lab.run(2.5)


@pytest.mark.parametrize("seed", range(4))
def test_every_start_has_exactly_one_end_whatever_happens(seed, caplog):
    chaos = Chaos(seed)
    chaos.play(turns=70)
    starts = 0
    for events in chaos.events.values():
        counts = Counter()
        for event in events:
            counts[event] += 1
            assert counts["Started"] >= counts["Completed"] + counts["Cancelled"] >= counts["Stopped"]
        assert counts["Started"] == counts["Stopped"]
        starts += counts["Started"]
    for target, events in chaos.events.items():
        focus = "".join(it[0] for it in events if it in ("Found", "Lost"))
        assert re.fullmatch("(FL)*F?" if target.alive and target.in_view else "(FL)*", focus)
    for told in chaos.steps.values():
        assert told["began"] == told["ended"] <= 1
        assert told["predicted start"] == told["predicted end"] <= told["resolved"] <= 1
    assert starts >= 15
    assert [it.message for it in caplog.records if it.levelname == "ERROR"] == []
