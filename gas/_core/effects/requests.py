"""What a game asks of an actor's effects: to ready one, to find some, and to change those that run."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, finite
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance, resolve_numbers
from gas._core.effects.container import make_spec, matches
from gas._core.effects.spec import NO_VALUES, Context, Spec, check_values
from gas._core.results import DONE, Result
from gas._definitions.effect import INFINITE, MAX_SECONDS, Effect
from gas._definitions.tag_query import TagQuery

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem


Effects: TypeAlias = Effect | Result | str | TagQuery
"""Some active effects: those of a definition, the one behind a handle, or those with a tag or granted tag."""


def ready(
    actor: Actor, effect: object, level: float, values: Mapping[str, float] | None, context: Context | None
) -> Spec:
    """Check what a game gave, and make a spec with this actor as its source."""
    if not isinstance(effect, Effect):
        raise UsageError(f"expected an Effect, not {effect!r}")
    if context is not None:
        if not isinstance(context, Context):
            raise UsageError(f"a context must derive from gas.Context, and {context!r} does not")
        actor.check_sendable(context)
    if level != 1:
        level = finite("a level", level)
    running = actor.runtime.running
    ability = None if running is None else running.activation.grant.ability
    return make_spec(actor, effect, level, check_values(values) if values else NO_VALUES, context, ability)


def find(actor: Actor, which: Effects | None, source: AbilitySystem | None) -> list[EffectInstance]:
    active = actor.effects.active
    if isinstance(which, Result):
        found = [which] if isinstance(which, EffectInstance) and which in active else []
    elif isinstance(which, Effect):
        definitions = actor.runtime.definitions
        found = actor.effects.instances(which if definitions is None else definitions.effect(which))
    elif which is None:
        found = list(active)
    elif isinstance(which, type):
        raise UsageError(f"{which.__name__} is no effect or tag; for an ability's cooldown, call `cooldown`")
    else:
        query = actor.tags.query(which)
        found = [each for each in active if matches(each.spec, query)]
    return found if source is None else [each for each in found if each.source is source]


def as_saved(actor: Actor, applied: Effect | Spec, source: AbilitySystem | None) -> Result:
    """The result of an application that was made before a save: its handle, even if it has gone since."""
    spec = applied if isinstance(applied, Spec) else Spec(applied, source or actor.front)
    if spec.effect.duration is None:
        return DONE
    found = find(actor, spec.effect, source)
    return found[0] if found else EffectInstance(actor, spec, spec.effect._numbers, actor.runtime.clock)


def adjust(
    actor: Actor,
    effect: Effects,
    level: float | None,
    set_by_caller: Mapping[str, float] | None,
    remaining: float | None,
) -> Result:
    flicks = None if remaining is None or remaining == INFINITE else flicks_in("the time left", remaining)
    if (refusal := actor.write_refusal()) is not None:
        return refusal
    found, changes = find(actor, effect, None), []
    for active in found if level is not None or set_by_caller else ():
        if not active.fixed:
            spec = copy.copy(active.spec)
            spec.level = spec.level if level is None else finite("a level", level)
            spec.set_by_caller = check_values({**spec.set_by_caller, **check_values(set_by_caller)})
            changes.append((active, spec, resolve_numbers(actor, spec)))
    for change in changes:
        actor.effects.respec(*change)
    for active in found if remaining is not None else ():
        actor.effects.retime(active, flicks, relative=False)
    actor.runtime.settle()
    return DONE


def flicks_in(what: str, seconds: float) -> int:
    return to_flicks(max(-MAX_SECONDS, min(MAX_SECONDS, finite(what, seconds))))
