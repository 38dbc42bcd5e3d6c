"""What each kind of step does."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from gas._base.errors import UsageError
from gas._core.abilities.requests import input_name
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute
from gas._movement.travel import Propelled
from gas._state.codec import pack
from gas.files.places import Place
from gas.lab.network import Network
from gas.lab.pipe import Message, Pipe
from gas.lab.scenario.game import Game
from gas.lab.scenario.levels import Absent, body_of
from gas.lab.scenario.limits import MAX_DURATION, check_link, check_name, check_remote_player
from gas.lab.scenario.model import Step
from gas.lab.scenario.roster import Roster
from gas.lab.scenario.values import Values

Do: TypeAlias = Callable[[Roster], object]

_FARTHEST = 1_000_000
_PUSH, _ONE_MOVE = 0.2, 1e-6
"""Seconds."""


class Planner:
    """Checks one step, and makes the function that runs it. `ACTIONS` names the method for each kind."""

    def __init__(self, game: Game, step: Step, place: Place, key: str) -> None:
        self.game, self.step, self.place, self.key = game, step, place, key
        self.value: Any = getattr(step, key)
        self.here = place / key
        self.actor = self.machine = ""
        self.kind = kind_of(step, key)
        subject = self.kind.subject
        if subject in ("input", "state"):
            self._find_subject(subject)
        elif subject == "link" and step.player is not None:
            check_remote_player(game.scenario, step.player, place / "player")

    def _find_subject(self, subject: str) -> None:
        game, step, place = self.game, self.step, self.place
        if step.player is not None and step.actor is None:
            self.actor = check_name("player", step.player, game.scenario.players, place / "player")
        elif step.actor is not None and step.player is None:
            self.actor = game.actor(step.actor, place / "actor")
        else:
            raise place.error(f"say whose {self.key!r} this is, with either `player` or `actor`")
        own = self.actor if subject == "input" and self.actor in game.scenario.players else "server"
        self.machine = game.machine(own if step.machine is None else step.machine, place / "machine")

    def _system(self, roster: Roster) -> AbilitySystem:
        return roster.system(self.actor, self.machine)

    def _other(self, key: str) -> Callable[[Roster], AbilitySystem | None]:
        name = getattr(self.step, key)
        if name is None:
            return lambda roster: None
        self.game.actor(name, self.place / key)
        return lambda roster: roster.system(name, self.machine)

    def _positive(self, key: str) -> int | None:
        number: int | None = getattr(self.step, key)
        if number is not None and number < 1:
            raise (self.place / key).error(f"this is a whole number from 1, not {number}")
        return number

    def _call_with(self, argument: object, **options: object) -> Do:
        """Call the actor's method that has the action's name."""
        given = {name: value for name, value in options.items() if value is not None}
        return lambda roster: getattr(self._system(roster), self.key)(argument, **given)

    # An actor

    def ability(self) -> Do:
        return self._call_with(self.game.ability_or_tag(self.value, self.here))

    def give(self) -> Do:
        with self.place / "input":
            input = None if self.step.input is None else input_name(self.step.input)
        ability = self.game.find("ability", self.value, self.here)
        return self._call_with(ability, level=self.step.level, input=input)

    def input(self) -> Do:
        with self.here:
            return self._call_with(input_name(self.value))

    def aim(self) -> Do:
        if not self.value:
            raise self.here.error("a point needs its coordinates, as in [3, 4]")
        return lambda roster: setattr(self._system(roster), "aim", self.value)

    def tag(self) -> Do:
        return self._call_with(self.game.tag(self.value, self.here), replicate=self.step.replicate)

    def event(self) -> Do:
        game, step, place = self.game, self.step, self.place
        tag, source, target = game.tag(self.value, self.here), self._other("source"), self._other("target")
        kind = game.catalog._sendable.get(tag.key)
        if step.payload_type is not None:
            kind = game.find("type", step.payload_type, place / "payload_type")
        elif step.payload is not None and kind is None:
            raise (place / "payload").error("name the payload's attrs class with `payload_type`")

        def payload(values: Values) -> object:
            return kind and values.build(step.payload or {}, kind, place / "payload")

        payload(Values(game))
        return lambda roster: self._system(roster).send_event(
            tag,
            payload(roster.values(self.machine)),
            source=source(roster),
            target=target(roster),
            magnitude=step.magnitude or 0,
        )

    def apply(self) -> Do:
        effect, source = self.game.find("effect", self.value, self.here), self._other("source")
        level, numbers = 1 if self.step.level is None else self.step.level, self.step.set_by_caller
        return lambda roster: self._system(roster).apply(effect, source(roster), level, numbers)

    def remove(self) -> Do:
        effect, source = self.game.find("effect", self.value, self.here), self._other("source")
        stacks = self._positive("stacks")
        return lambda roster: self._system(roster).remove(effect, stacks, source=source(roster))

    def write(self) -> Do:
        members = list(self.game.members(self.actor, self.value, self.here))
        for member, value, place in members:
            if isinstance(member, Attribute) == (self.key == "set"):
                right = "an attribute; use set_base" if self.key == "set" else "a replicated field; use set"
                raise place.error(f"{member} is {right}")
            Values(self.game).of_member(member, value, place)

        def do(roster: Roster) -> object:
            write, values = getattr(self._system(roster), self.key), roster.values(self.machine)
            results = [write(each[0], values.of_member(*each)) for each in members]
            return next((result for result in results if not result), None)

        return do

    def save(self) -> Do:
        self._need_server()

        def do(roster: Roster) -> None:
            # A scenario saves at any moment, to test what a load then does.
            roster.saves[self.value] = self._living(roster).save(on_unsaved=lambda what: None)

        return do

    def load(self) -> Do:
        self._need_server()

        def do(roster: Roster) -> None:
            if self.value not in roster.saves:
                raise Absent(f"the save {self.value!r} was not made")
            self._living(roster).load(roster.saves[self.value])

        return do

    def _living(self, roster: Roster) -> AbilitySystem:
        if not (system := self._system(roster)).alive:
            raise Absent(f"{self.actor} is despawned")
        return system

    def _need_server(self) -> None:
        if self.machine != "server":
            raise (self.place / "machine").error(f"only the server can {self.key} an actor")

    # The level or the map

    def move(self) -> Do:
        on_a_map = self.game.need_body(self.actor, self.here, steered=True)._noun == "map"
        if max(map(abs, self.value)) > 1:
            axes = "x and y" if on_a_map else "forward and right"
            raise self.here.error(f"this is the stick, {axes}, each from -1 to 1")
        forward, right = self.value[::-1] if on_a_map else self.value
        return lambda roster: self._system(roster).steer(forward=forward, right=right)

    def look(self) -> Do:
        self.game.need_scenery(self.here, "level")
        self.game.need_body(self.actor, self.here, steered=True)
        yaw, pitch = self.value
        if abs(pitch) > 90:
            raise self.here.error(f"this is yaw and pitch, and a pitch is from -90 to 90, not {pitch:g}")
        return lambda roster: self._system(roster).steer(yaw=yaw, pitch=pitch)

    def go_to(self) -> Do:
        self.game.need_scenery(self.here, "map")
        goal = self._vector("a place")
        return lambda roster: body_of(self._system(roster)).go_to(goal)

    def teleport(self) -> Do:
        to = self._spawn_name() if isinstance(self.value, str) else self._vector("a place")
        self._need_server()

        def do(roster: Roster) -> None:
            if hasattr(body := body_of(self._system(roster)), "teleport"):
                body.teleport(to)
            elif isinstance(to, str):
                raise UsageError(f"{self.actor} is no pawn or walker; teleport it to a point")
            else:
                body.place(to)

        return do

    def _spawn_name(self) -> str:
        names = {it.casefold() for it in self.game.need_body(self.actor, self.here)._spawn_names()}
        return check_name("spawn point", self.value.casefold(), sorted(names), self.here)

    def shift(self) -> Do:
        point = self._vector("a place")
        self._need_server()

        def do(roster: Roster) -> None:
            if hasattr(body := body_of(self._system(roster)), "place"):
                body.place(tuple(map(operator.add, body.position, point)))
            else:  # a walker never goes through a wall
                body.push(point, _ONE_MOVE)

        return do

    def push(self) -> Do:
        offset, seconds = self._vector("an offset"), _PUSH if self.step.seconds is None else self.step.seconds
        self._need_server()
        if not 0 < seconds <= MAX_DURATION:
            cause = f"a push takes more than no time, and at most {MAX_DURATION} seconds, not {seconds:g}"
            raise (self.place / "seconds").error(cause)

        def do(roster: Roster) -> object:
            if not isinstance(body := body_of(self._system(roster)), Propelled):
                raise UsageError(f"{self.actor} is no pawn or walker; move it with `shift`")
            return body.push(offset, seconds)

        return do

    def _vector(self, what: str) -> tuple[float, ...]:
        """For an actor that has a body."""
        count = self.game.need_body(self.actor, self.here)._dimensions
        if len(self.value) != count or max(map(abs, self.value)) > _FARTHEST:
            numbers = {2: "two", 3: "three"}[count]
            raise self.here.error(f"{what} is {numbers} numbers, each within {_FARTHEST:,} of 0")
        return tuple(self.value)

    def travel(self) -> Do:
        check_name("level", self.value, self.game.need_scenery(self.here, "level")._destinations(), self.here)
        from gas.scene import Scene

        return lambda roster: Scene.of(roster.lab.server.world).travel(self.value)

    # Players and actors

    def join(self) -> Do:
        check_name("player", self.value, self.game.scenario.players, self.here)
        return lambda roster: roster.add(self.value, wait=False)

    def disconnect(self) -> Do:
        check_remote_player(self.game.scenario, self.value, self.here)
        return lambda roster: roster.lab.disconnect(roster.player(self.value))

    def connection(self) -> Do:
        if self.key == "drop":
            names = ["up", "down", *self.game.scenario.players]
            check_name("direction or player", self.value, names, self.here)
        check_remote_player(self.game.scenario, self.value, self.here)
        return lambda roster: getattr(roster, self.key)(self.value)

    def spawn(self) -> Do:
        check_name("actor", self.value, self.game.scenario.actors, self.here)
        return lambda roster: roster.add(self.value, wait=False)

    def despawn(self) -> Do:
        if self.game.served is not None:
            self.game.actor(self.value, self.here)
        check_name("actor", self.value, {**self.game.scenario.actors, **self.game.placed}, self.here)
        return lambda roster: roster.system(self.value, "server").despawn()

    def call(self) -> Do:
        function = self.game.function(self.value, self.here, "the lab")
        return lambda roster: function(roster.lab)

    # Links

    def network(self) -> Do:
        check_link(self.value, self.here)

        def do(roster: Roster) -> None:
            lab, name = roster.lab, self.step.player
            for player in roster.linked(name):
                old = Network(player.up.conditions, player.down.conditions)
                lab.set_network(self.value.over(old), player=player)
            if name is None:
                lab.network = self.value.over(lab.network)

        return do

    def outage(self) -> Do:
        if not 0 <= self.value <= MAX_DURATION:
            raise self.here.error(f"an outage lasts from 0 to {MAX_DURATION} seconds, not {self.value:g}")
        name = self.step.player
        return lambda roster: roster.lab.outage(self.value, None if name is None else roster.player(name))

    def _on_pipes(self, act: Callable[[Pipe], None]) -> Do:
        def do(roster: Roster) -> None:
            for player in roster.linked(self.step.player):
                act(player.up if self.value == "up" else player.down)

        return do

    def intercept(self) -> Do:
        step, count = self.step, self._positive("count")
        text = (step.containing or "").encode()

        def chosen(message: Message) -> bool:
            return step.reliable in (None, message.reliable) and text in message.data

        if self.key == "hold":
            return self._on_pipes(lambda pipe: pipe.hold(chosen, count=count))
        return self._on_pipes(lambda pipe: pipe.drop(chosen, count=count or 1))

    def release_held(self) -> Do:
        return self._on_pipes(lambda pipe: pipe.release())

    def forge(self) -> Do:
        step = self.step
        if (step.message is None) == (step.hex is None):
            raise self.here.error("give what to forge, as either `message` or `hex`")
        if step.hex is None:
            data = pack(Values(self.game).build(step.message, Any, self.place / "message"))
        else:
            try:
                data = bytes.fromhex(step.hex)
            except ValueError:
                raise (self.place / "hex").error("expected pairs of hexadecimal digits") from None
        return self._on_pipes(lambda pipe: pipe.forge(data))


class _Kind(NamedTuple):
    subject: Literal["input", "state", "link", "lab"]
    """Unless the step names a machine, input happens on the player's client, and a change of state on the server."""
    plan: Callable[[Planner], Do]
    options: tuple[str, ...] = ()


ACTIONS = {
    "activate": _Kind("input", Planner.ability),
    "cancel": _Kind("input", Planner.ability),
    "press": _Kind("input", Planner.input),
    "release": _Kind("input", Planner.input),
    "aim": _Kind("input", Planner.aim),
    "move": _Kind("input", Planner.move),
    "go_to": _Kind("input", Planner.go_to),
    "look": _Kind("input", Planner.look),
    "event": _Kind("input", Planner.event, ("payload_type", "payload", "source", "target", "magnitude")),
    "apply": _Kind("state", Planner.apply, ("level", "set_by_caller", "source")),
    "remove": _Kind("state", Planner.remove, ("stacks", "source")),
    "add_tag": _Kind("state", Planner.tag, ("replicate",)),
    "remove_tag": _Kind("state", Planner.tag),
    "set_base": _Kind("state", Planner.write),
    "add_base": _Kind("state", Planner.write),
    "set": _Kind("state", Planner.write),
    "give": _Kind("state", Planner.give, ("level", "input")),
    "revoke": _Kind("state", Planner.ability),
    "save": _Kind("state", Planner.save),
    "load": _Kind("state", Planner.load),
    "teleport": _Kind("state", Planner.teleport),
    "shift": _Kind("state", Planner.shift),
    "push": _Kind("state", Planner.push, ("seconds",)),
    "travel": _Kind("lab", Planner.travel),
    "join": _Kind("lab", Planner.join),
    "disconnect": _Kind("lab", Planner.disconnect),
    "resume": _Kind("lab", Planner.connection),
    "restart": _Kind("lab", Planner.connection),
    "spawn": _Kind("lab", Planner.spawn),
    "despawn": _Kind("lab", Planner.despawn),
    "call": _Kind("lab", Planner.call),
    "network": _Kind("link", Planner.network),
    "outage": _Kind("link", Planner.outage),
    "hold": _Kind("link", Planner.intercept, ("count", "reliable", "containing")),
    "drop": _Kind("link", Planner.intercept, ("count", "reliable", "containing")),
    "release_held": _Kind("link", Planner.release_held),
    "forge": _Kind("link", Planner.forge, ("message", "hex")),
}


def kind_of(step: Step, key: str) -> _Kind:
    """`drop` is two actions: one for a direction, and one for a player."""
    return (
        _Kind("lab", Planner.connection)
        if key == "drop" and step.dropped_player is not None
        else ACTIONS[key]
    )


def subject_of(step: Step) -> str | None:
    """The subject of a checked step's action, or None if the step is only a note."""
    return next((kind_of(step, key).subject for key in ACTIONS if getattr(step, key) is not None), None)
