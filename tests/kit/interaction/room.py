"""A bare floor, on which a test puts its own targets in front of its players."""

from pathlib import Path

import gas
from abilities.interaction import (
    INTERACTION_ABILITIES,
    PLACEABLES,
    Deed,
    Hold,
    Interactable,
    Interactor,
    InteractorSettings,
    Option,
    TargetEvents,
    TargetSettings,
    inject_request,
)
from gas.scene import Avatar, Box, Levels, Placed, Scene, load_level

LEVEL = load_level(Path(__file__).parent / "levels" / "room.toml")
AHEAD = (150, 0, 160)
TICK = 1 / 60


class Purse(gas.AttributeSet):
    coins = gas.Attribute(10, min=0)


class Tally(gas.AttributeSet):
    deeds = gas.Attribute(0)


class Count(Deed):
    def act(self):
        self.target.add_base(Tally.deeds, 1)


class Button(Interactable):
    options = (Option("Press", Count),)


class Valve(Interactable):
    options = (Option("Turn", Count, Hold(1)),)


def offering(*options):
    """A kind of target with these options. Each has a name of its own, as a lab's catalog asks."""
    offering.made = getattr(offering, "made", 0) + 1
    return type(f"Offering{offering.made}", (Interactable,), {"options": options})


class Room:
    def __init__(self, rtt=0.1, **more):
        self.lab = gas.Lab(rtt=rtt, space=Levels(LEVEL), **more)
        self.scene = Scene.of(self.lab.server.world)
        self.run = self.lab.run
        self.steps = {}
        self.misled = False
        """Whether a client has been made to guess wrong on purpose, which the checker would report."""
        self.log = []
        """The steps of every machine, in order."""

    def join(self, name="alice", attributes=(), abilities=(), **settings):
        sets = [Avatar(start=name), Purse, Interactor(settings=InteractorSettings(**settings)), *attributes]
        player = self.lab.join(name, sets, [*INTERACTION_ABILITIES, *abilities])
        self.steps[name] = steps = []
        for actor in dict.fromkeys([player.client, player.server]):
            Interactor.of(actor).on_step(self.log.append)
        Interactor.of(player.client).on_step(steps.append)
        self.notice()
        return player

    def put(self, kind=Button, at=AHEAD, name="target", size=(20, 20, 20), wait=True, **settings):
        target = kind(settings=TargetSettings(**settings)) if settings else kind()
        self.scene.spawn(name, at, Box(size), attributes=[target, Tally])
        if wait:
            self.notice()
        return self.on_server(name)

    def place(self, kind, at=AHEAD, name="target", yaw=0, **settings):
        """As a level's entry would."""
        placeable = next(each for each in PLACEABLES if each.kind == kind)
        settings = gas.files.structure(settings, placeable.settings, gas.files.Place())
        placeable.place(self.scene, Placed(kind=kind, name=name, at=at, yaw=yaw), settings)
        self.notice()
        return self.actor(name).attributes(Interactable)

    def wall(self, at=(75, 0, 150), size=(10, 60, 300)):
        return self.scene.spawn("wall", at, Box(size), blocks=["sight"])

    def notice(self):
        """Until what is there has been replicated, granted and detected."""
        self.run(0.35 + self.lab.network.down.latency)

    def actor(self, name="target", player=None):
        world = self.lab.server.world if player is None else player.world
        return next(actor for actor in world.actors if actor.name == name)

    def on_server(self, name="target"):
        return Interactable.of(self.actor(name))

    def seen_by(self, player, name="target"):
        return Interactable.of(self.actor(name, player))

    def move(self, player, at):
        self.scene.pawn(player.server).teleport(at)

    def tap(self, player, key="interact"):
        player.client.press(key)
        player.client.release(key)

    def ask(self, player, name="target", option=None):
        return mine(player).use(self.actor(name, player), option)

    def inject(self, player, name="target", option="Press", **changes):
        self.misled = True
        assert inject_request(player.client, self.actor(name, player), option, **changes)

    def resolved(self, player):
        return [(it.outcome, it.reason) for it in self.steps[player.name] if it.kind == "resolved"]

    def stops(self, player):
        return [it.stop for it in self.steps[player.name] if it.kind == "predicted end"]

    def verdicts(self):
        """What the server made of each request."""
        return [it.reason for it in self.log if it.kind in ("ended", "rejected")]


def mine(player):
    return Interactor.of(player.client)


def theirs(player):
    return Interactor.of(player.server)


def deeds(target):
    return target.owner[Tally.deeds]


def states_of(target):
    seen = []
    target.owner.on_change(Interactable.state, lambda old, new: seen.append(new))
    return seen


def events_of(target):
    seen = []
    target.owner.on_event(TargetEvents.ANY, lambda event: seen.append(event.tag.rpartition(".")[2]))
    return seen
