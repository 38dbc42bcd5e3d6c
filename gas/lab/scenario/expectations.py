"""What a scenario expects, checked against the lab."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from gas._base.errors import UsageError
from gas._base.trace import TraceEvent
from gas._core.abilities.requests import AbilityOrTag
from gas._core.scenery import Scenery
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, Member
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas.files.places import Place
from gas.files.structure import shown
from gas.lab.assertions import Pattern, count_fault, order_fault
from gas.lab.scenario.game import Game
from gas.lab.scenario.levels import Absent, position_of
from gas.lab.scenario.limits import check_name
from gas.lab.scenario.model import Expectation
from gas.lab.scenario.ranges import TOLERANCE, Range, read_number, read_range
from gas.lab.scenario.roster import Roster
from gas.lab.scenario.values import Values
from gas.lab.sightings import Told
from gas.lab.wording import distance_of, family, point

WITHIN = {"level": 2.0, "map": 0.05}
"""How far a position may miss, unless `within` says otherwise: in centimetres, or in the map's units."""

_STATE_KEYS = ("attributes", "tags", "no_tags", "effects", "active", "inactive")

Fault: TypeAlias = Callable[[Roster], str | None]
StateFault: TypeAlias = Callable[[AbilitySystem, Values], str | None]
IsTold: TypeAlias = Callable[[Told], bool]


class Check(NamedTuple):
    """One claim of an expectation. `fault` says what happened instead, or gives None if the claim holds."""

    at: float | None
    place: Place
    claim: str
    fault: Fault


def plan_checks(game: Game) -> list[Check]:
    checks = []
    for number, expectation in enumerate(game.scenario.expect):
        checks += _Planner(game, expectation, game.scenario.place / "expect" / number).plan()
    return checks


class _Planner:
    def __init__(self, game: Game, expectation: Expectation, place: Place) -> None:
        self.game, self.wanted, self.place = game, expectation, place
        machine, actor = expectation.machine, expectation.actor
        self.machine = None if machine is None else game.machine(machine, place / "machine")
        self.actor = None if actor is None else game.actor(actor, place / "actor")

    def plan(self) -> list[Check]:
        wanted, place = self.wanted, self.place
        about_events, about_state = list(self._about_events()), [*self._about_state(), *self._about_sight()]
        if wanted.within is not None and wanted.position is None:
            raise (place / "within").error("this goes only with position")
        if not about_events and not about_state:
            raise place.error(
                "this expects nothing; add order, count, never, attributes, tags, no_tags, effects, "
                "active, inactive, position, corrections, sees or does_not_see"
            )
        if wanted.since is not None and not about_events:
            raise (place / "since").error("this goes only with order, count, never and corrections")
        if wanted.since is not None and wanted.at is not None and wanted.since > wanted.at:
            raise (place / "since").error(f"{wanted.since:g} s is later than `at`, so nothing would be seen")
        return about_events + about_state

    def _check(self, place: Place, anywhere: str, claim: str, fault: Fault) -> Check:
        wanted = self.wanted
        scope = f"on {wanted.machine}" if wanted.machine else anywhere
        scope += "" if wanted.since is None else f" since {wanted.since:g} s"
        scope += "" if wanted.at is None else f" at {wanted.at:g} s"
        note = f"{wanted.note} - " if wanted.note else ""
        return Check(wanted.at, place, f"{note}{scope}: {claim}", fault)

    # Events

    def _about_events(self) -> Iterator[Check]:
        wanted, place = self.wanted, self.place
        if wanted.order:
            patterns = [self._pattern(text, place / "order" / at) for at, text in enumerate(wanted.order)]
            claim = ", then ".join(wanted.order)
            yield self._on_events(place / "order", claim, partial(order_fault, patterns=patterns))
        counts = [(text, count, place / "count" / text) for text, count in wanted.count.items()]
        counts += [(text, 0, place / "never" / at) for at, text in enumerate(wanted.never)]
        for text, count, where in counts:
            if count < 0:
                raise where.error(f"a count cannot be negative, and this is {count}")
            claim = {0: f"never {text}", 1: f"{text} once"}.get(count, f"{text} {count} times")
            pattern = self._pattern(text, where)
            yield self._on_events(where, claim, partial(count_fault, pattern=pattern, count=count))
        if wanted.corrections is not None:
            yield self._corrections(place / "corrections")

    def _corrections(self, place: Place) -> Check:
        noun = self.game.need_scenery(place)._body_noun
        only_owners, machine = f"only a {noun}'s remote owner is corrected", self.wanted.machine
        if self.actor is not None:
            self.game.need_body(self.actor, place, steered=True)
            if self.actor not in self.game.scenario.players:
                raise (self.place / "actor").error(f"{only_owners}, and this is no player")
        if machine == "server" or (machine and self.actor not in (None, machine)):
            raise (self.place / "machine").error(f"{only_owners}; leave this out")
        allowed = read_range(self.wanted.corrections, place, _read_count)
        fault = partial(_corrections_fault, Pattern.parse("move.correct", self.machine, self.actor), allowed)
        return self._on_events(place, f"corrections: {allowed}", fault)

    def _on_events(self, place: Place, claim: str, fault: Callable[[list[TraceEvent]], str | None]) -> Check:
        since = (self.wanted.since or 0) - TOLERANCE
        claim += f", for {self.actor}" if self.actor else ""

        def on_trace(roster: Roster) -> str | None:
            try:
                roster.check_spawned(self.actor or "")
            except Absent as error:
                return str(error)
            return fault([event for event in roster.lab.trace if event.time >= since])

        return self._check(place, "across all machines", claim, on_trace)

    def _pattern(self, text: str, place: Place) -> Pattern:
        """Names are checked wherever they can be, since a misspelt one would make any `never` pass."""
        game = self.game
        with place:
            pattern = Pattern.parse(text, self.wanted.machine, self.actor)
        about, name = family(pattern.kind), pattern.name
        if name is None or about in ("finding", "montage") or (about == "key" and ":" in name):
            pass
        elif about == "move":
            raise place.error("a correction has no name; say whose it is with `actor`")
        elif about == "missile":
            check_name("missile", name, game.missiles, place)
        elif about == "view":
            game.actor(name, place)
        elif about in ("ability", "key"):
            found = game.ability_or_tag(name, place) if pattern.kind == "ability.fail" else None
            name = found if isinstance(found, str) else game.find("ability", name, place).name
        elif about == "effect":
            name = game.find("effect", name, place).name
        elif about in ("tag", "cue"):
            name = str(game.tag(name, place))
        else:
            names = game.catalog.names("attribute")
            check_name("attribute", name, [*names, *(it.rpartition(".")[2] for it in names)], place)
        return pattern._replace(name=name, machine=pattern.machine and game.machine(pattern.machine, place))

    # State

    def _about_state(self) -> Iterator[Check]:
        game, wanted, place = self.game, self.wanted, self.place
        if not any(getattr(wanted, key) for key in _STATE_KEYS) and wanted.position is None:
            return
        actor = self.actor or (wanted.machine if wanted.machine in game.scenario.players else None)
        if actor is None:
            raise place.error("say whose state this is, with `actor`")
        for member, value, where in game.members(actor, wanted.attributes, place / "attributes"):
            expected, fault = self._value(member, value, where)
            claim = f"{actor}'s {member.field} is {expected}"
            yield self._on_state(
                where, actor, claim, fault, partial(_of_member, member), not member.owner_only
            )
        for key, present, words in (("tags", True, "has"), ("no_tags", False, "does not have")):
            for number, name in enumerate(getattr(wanted, key)):
                tag, claim = game.tag(name, place / key / number), f"{actor} {words} {name}"
                fault = partial(_tag_fault, tag, present)
                yield self._on_state(place / key / number, actor, claim, fault, partial(_of_tag, tag))
        for name, stacks in wanted.effects.items():
            where = place / "effects" / name
            if stacks < 0:
                raise where.error(f"stacks cannot be negative, and this is {stacks}")
            effect, claim = game.find("effect", name, where), f"{actor} has {stacks} of {name}"
            fault = partial(_stacks_fault, effect, stacks)
            yield self._on_state(where, actor, claim, fault, partial(Told.of_effect, effect=effect))
        for key, running in (("active", True), ("inactive", False)):
            for number, name in enumerate(getattr(wanted, key)):
                if self.machine not in (None, "server", actor):
                    raise (place / "machine").error(f"{self.machine} is not told of {actor}'s abilities")
                fault = partial(_activity_fault, game.ability_or_tag(name, place / key / number), running)
                claim = f"{actor}'s {name} is {'active' if running else 'not active'}"
                yield self._on_state(place / key / number, actor, claim, fault, observers=False)
        if wanted.position is not None:
            expected, fits = self._position(game.need_place(actor, place / "position"), place / "position")
            fault = partial(_position_fault, fits)
            yield self._on_state(place / "position", actor, f"{actor} is at {expected}", fault)

    def _about_sight(self) -> Iterator[Check]:
        viewer = self.wanted.machine
        for key, seen, words in (("sees", True, "is in view"), ("does_not_see", False, "is out of view")):
            for number, name in enumerate(getattr(self.wanted, key)):
                where = self.place / key / number
                if viewer is None or viewer not in self.game.scenario.players:
                    raise (self.place / key).error("say which player's view this is, with `machine`")
                fault = partial(_sight_fault, viewer, self.game.actor(name, where), seen)
                yield self._check(where, "", f"{name} {words}", fault)

    def _position(self, scenery: Scenery, place: Place) -> tuple[str, Callable[[Sequence[float]], bool]]:
        """The expected position in words, and the test of whether a point fits it."""
        given, names = self.wanted.position, tuple("xyz"[: scenery._dimensions])
        within = WITHIN[scenery._noun] if self.wanted.within is None else self.wanted.within
        if within < 0:
            raise (self.place / "within").error(f"a distance cannot be negative, and this is {within:g}")
        if isinstance(given, list | tuple) and len(given) == len(names):
            goal = [read_number(part, place / number) for number, part in enumerate(given)]
            return f"{point(goal)}, within {within:g}", lambda at: math.dist(at, goal) <= within + TOLERANCE
        if not isinstance(given, dict) or not given:
            raise place.error(
                f"expected [{', '.join(names)}], or some of them, as in {{ x = {{ min = 300 }}, {names[-1]} = 0 }}"
            )
        axes = {check_name("axis", it, names, place / it): read_range(given[it], place / it) for it in given}
        slack = {axis: 0 if isinstance(given[axis], dict) else within for axis in axes}
        words = ", ".join(f"{axis} {allowed}" for axis, allowed in axes.items())
        words += f", within {within:g}" if any(slack.values()) else ""
        return words, lambda at: all(
            it.holds(at["xyz".index(axis)], slack[axis]) for axis, it in axes.items()
        )

    def _value(self, member: Member[Any], value: Any, place: Place) -> tuple[str, StateFault]:
        read = partial(Values(self.game).of_member, member)
        counts = type(member.default) in (int, float) and isinstance(value, dict)
        if isinstance(member, Attribute) or counts:
            allowed = read_range(value, place, read_number if counts else read)
            return str(allowed), partial(_number_fault, member, allowed)
        return _written(read(value, place)), partial(_field_fault, member, value, place)

    def _on_state(
        self,
        place: Place,
        actor: str,
        claim: str,
        fault: StateFault,
        is_told: IsTold = lambda told: True,
        observers: bool = True,
    ) -> Check:
        """With no `machine`, a client counts only if the server tells it of this."""

        def on(roster: Roster, machine: str) -> str | None:
            try:
                system = roster.system(actor, machine)
                if not system.in_view:  # what it has kept is only what it last saw
                    return f"{actor} is out of view"
                return fault(system, roster.values(machine))
            except (Absent, UsageError) as error:
                return str(error)

        def counts(roster: Roster, client: str) -> bool:
            try:
                return (told := roster.told(actor, client)) is not None and is_told(told)
            except Absent:
                return True

        def everywhere(roster: Roster) -> str | None:
            if self.machine is not None:
                return on(roster, self.machine)
            clients = [it.name for it in roster.connected() if observers or it.name == actor]
            if self.game.visibility is not None:
                clients = [it for it in clients if counts(roster, it)]
            faults = {it: on(roster, it) for it in ["server", *clients]}
            return "\n".join(f"on {machine} {it}" for machine, it in faults.items() if it) or None

        scope = "on every machine" if self.game.visibility is None else "on every machine that is told"
        scope = scope if observers else "on the server and for its owner"
        return self._check(place, scope, claim, everywhere)


def _of_member(member: Member[Any], told: Told) -> bool:
    return told.audience.is_told(member)


def _of_tag(tag: str, told: Told) -> bool:
    """A tag is not told if any of its children is a secret, since that may be the one that is held."""
    return told.of_tags(tag) and not any(Tag(secret).matches(tag) for secret in told.secrets.tags)


def _sight_fault(viewer: str, actor: str, seen: bool, roster: Roster) -> str | None:
    try:
        if roster.player(viewer).sees(roster.system(actor, "server")) == seen:
            return None
    except Absent as error:
        return str(error)
    return f"{viewer} {'does not see' if seen else 'sees'} {actor}"


def _read_count(value: object, place: Place) -> float:
    if type(value) is not int or value < 0:
        raise place.error(f"expected a count, or a range such as {{ min = 1, max = 3 }}, not {shown(value)}")
    return read_number(value, place)


def _corrections_fault(pattern: Pattern, allowed: Range, events: list[TraceEvent]) -> str | None:
    found = list(filter(pattern.matches, events))
    if allowed.holds(len(found)):
        return None
    lines = [f"\n  {it.time:.3f} {it.actor}, by {distance_of(it)}" for it in found[:6]]
    return ("there was 1" if len(found) == 1 else f"there were {len(found) or 'none'}") + "".join(lines)


def _position_fault(fits: Callable[[Sequence[float]], bool], system: AbilitySystem, _: Values) -> str | None:
    position = position_of(system)
    return None if fits(position) else f"it is at {point(position)}"


def _activity_fault(ability: AbilityOrTag, running: bool, system: AbilitySystem, _: Values) -> str | None:
    if system.is_active(ability) == running:
        return None
    others = ", ".join(dict.fromkeys(it.grant.ability.name for it in system._actor.abilities.active))
    return f"what is active is {others}" if others else "nothing is active"


def _field_fault(
    member: Member[Any], value: object, place: Place, system: AbilitySystem, values: Values
) -> str | None:
    """A field that defaults to None has no type to read, so an enum or an actor in it is matched by name."""
    actual = system[member]
    named = isinstance(actual, Enum | AbilitySystem) and value == actual.name
    if named or actual == values.of_member(member, value, place):
        return None
    return f"it is {_written(actual)}"


def _number_fault(member: Member[Any], allowed: Range, system: AbilitySystem, _: Values) -> str | None:
    actual = system[member]
    return None if isinstance(actual, int | float) and allowed.holds(actual) else f"it is {_written(actual)}"


def _written(value: object) -> str:
    """As the file would have it."""
    if isinstance(value, Enum | AbilitySystem):
        return value.name
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool) else repr(value)


def _tag_fault(tag: str, present: bool, system: AbilitySystem, _: Values) -> str | None:
    if system.has_tag(tag) == present:
        return None
    return f"the tags are {', '.join(system.tags)}" if system.tags else "there are no tags"


def _stacks_fault(effect: Effect, stacks: int, system: AbilitySystem, _: Values) -> str | None:
    return None if system.stacks(effect) == stacks else f"the count is {system.stacks(effect)}"
