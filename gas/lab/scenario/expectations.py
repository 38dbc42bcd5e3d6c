"""What a scenario expects, checked against the lab."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from gas.attributes.definitions import Attribute, Member
from gas.effects.effect import Effect
from gas.errors import UsageError
from gas.files.places import Place
from gas.lab.assertions import Pattern, count_fault, order_fault
from gas.lab.scenario.game import Game
from gas.lab.scenario.limits import check_name
from gas.lab.scenario.model import Expectation
from gas.lab.scenario.stage import Absent, Stage
from gas.lab.scenario.values import Values
from gas.system import AbilitySystem
from gas.trace import TraceEvent

__all__ = ["Check", "plan_checks"]

TOLERANCE = 1e-6

Fault: TypeAlias = Callable[[Stage], str | None]
StateFault: TypeAlias = Callable[[AbilitySystem, Values], str | None]


class Check(NamedTuple):
    """One claim of an expectation. `fault` says what is so instead, or gives None if the claim holds."""

    at: float | None
    place: Place
    claim: str
    fault: Fault


def plan_checks(game: Game) -> list[Check]:
    scenario = game.scenario
    return [
        check
        for number, expectation in enumerate(scenario.expect)
        for check in _Planner(game, expectation, scenario.place / "expect" / number).plan()
    ]


class _Planner:
    def __init__(self, game: Game, expectation: Expectation, place: Place) -> None:
        self.game, self.wanted, self.place = game, expectation, place
        machine, actor = expectation.machine, expectation.actor
        self.machine = None if machine is None else game.machine(machine, place / "machine")
        self.actor = None if actor is None else game.actor(actor, place / "actor")

    def plan(self) -> list[Check]:
        wanted, place = self.wanted, self.place
        about_events, about_state = list(self._about_events()), list(self._about_state())
        if not about_events and not about_state:
            raise place.error(
                "this expects nothing; add order, count, never, attributes, tags, no_tags or effects"
            )
        if wanted.since is not None and not about_events:
            raise (place / "since").error("this goes only with order, count and never")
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
            yield self._on_events(
                where, claim, partial(count_fault, pattern=self._pattern(text, where), count=count)
            )

    def _on_events(self, place: Place, claim: str, fault: Callable[[list[TraceEvent]], str | None]) -> Check:
        since = (self.wanted.since or 0) - TOLERANCE
        return self._check(
            place,
            "across all machines",
            claim + (f", for {self.actor}" if self.actor else ""),
            lambda stage: fault([event for event in stage.lab.trace if event.time >= since]),
        )

    def _pattern(self, text: str, place: Place) -> Pattern:
        """Names are checked wherever they can be, since a misspelt one would make any absence hold."""
        game = self.game
        with place:
            pattern = Pattern.parse(text, self.wanted.machine, self.actor)
        family, name = pattern.kind.partition(".")[0], pattern.name
        if name is None or family == "finding" or (family == "key" and ":" in name):
            pass
        elif family in ("ability", "key"):
            found = game.ability_or_tag(name, place) if pattern.kind == "ability.fail" else None
            name = found if isinstance(found, str) else game.find("ability", name, place).name
        elif family == "effect":
            name = game.find("effect", name, place).name
        elif family in ("tag", "cue"):
            name = str(game.tag(name, place))
        else:
            names = game.catalog.names("attribute")
            check_name("attribute", name, [*names, *(it.rpartition(".")[2] for it in names)], place)
        return pattern._replace(name=name, machine=pattern.machine and game.machine(pattern.machine, place))

    # State

    def _about_state(self) -> Iterator[Check]:
        game, wanted, place = self.game, self.wanted, self.place
        if not (wanted.attributes or wanted.tags or wanted.no_tags or wanted.effects):
            return
        actor = self.actor or (wanted.machine if wanted.machine in game.scenario.players else None)
        if actor is None:
            raise place.error("say whose state this is, with `actor`")
        for member, value, where in game.members(actor, wanted.attributes, place / "attributes"):
            claim, fault = self._value(member, value, where)
            yield self._on_state(where, actor, f"{actor}'s {member.field} is {claim}", fault)
        for key, present, words in (("tags", True, "has"), ("no_tags", False, "does not have")):
            for number, name in enumerate(getattr(wanted, key)):
                fault = partial(_tag_fault, game.tag(name, place / key / number), present)
                yield self._on_state(place / key / number, actor, f"{actor} {words} {name}", fault)
        for name, stacks in wanted.effects.items():
            where = place / "effects" / name
            if stacks < 0:
                raise where.error(f"stacks cannot be negative, and this is {stacks}")
            fault = partial(_stacks_fault, game.find("effect", name, where), stacks)
            yield self._on_state(where, actor, f"{actor} has {stacks} of {name}", fault)

    def _value(self, member: Member[Any], value: Any, place: Place) -> tuple[str, StateFault]:
        trial = Values(self.game)
        if not isinstance(member, Attribute):
            claim = repr(trial.of_member(member, value, place))
            return (
                claim,
                lambda system, values: (
                    None
                    if system[member] == values.of_member(member, value, place)
                    else f"it is {system[member]!r}"
                ),
            )
        if isinstance(value, dict) and value:
            bounds = {
                check_name("bound", key, ("min", "max"), place / key): trial.of_member(
                    member, it, place / key
                )
                for key, it in value.items()
            }
            low, high = bounds.get("min", -math.inf), bounds.get("max", math.inf)
            words = {"min": "at least", "max": "at most"}
            claim = " and ".join(f"{words[key]} {bound:.10g}" for key, bound in bounds.items())
        else:
            low = high = trial.of_member(member, value, place)
            claim = f"{low:.10g}"
        return (
            claim,
            lambda system, _: (
                None
                if low - TOLERANCE <= system[member] <= high + TOLERANCE
                else f"it is {system[member]:.10g}"
            ),
        )

    def _on_state(self, place: Place, actor: str, claim: str, fault: StateFault) -> Check:
        def on(stage: Stage, machine: str) -> str | None:
            try:
                return fault(
                    stage.system(actor, machine), Values(self.game, lambda it: stage.system(it, machine))
                )
            except (Absent, UsageError) as error:
                return str(error)

        def everywhere(stage: Stage) -> str | None:
            if self.machine is not None:
                return on(stage, self.machine)
            faults = {it: on(stage, it) for it in ["server", *(player.name for player in stage.connected())]}
            return "\n".join(f"on {machine} {it}" for machine, it in faults.items() if it) or None

        return self._check(place, "on every machine", claim, everywhere)


def _tag_fault(tag: str, present: bool, system: AbilitySystem, _: Values) -> str | None:
    if system.has_tag(tag) == present:
        return None
    return f"the tags are {', '.join(system.tags)}" if system.tags else "there are no tags"


def _stacks_fault(effect: Effect, stacks: int, system: AbilitySystem, _: Values) -> str | None:
    return None if system.stacks(effect) == stacks else f"the count is {system.stacks(effect)}"
