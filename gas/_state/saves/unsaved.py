"""What a save cannot hold. A callback is code, so a pending `world.after` is refused or reported."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, MethodType
from typing import TypeAlias

from gas._base.clock import FLICKS
from gas._base.errors import UsageError
from gas._core.actor import Actor
from gas._core.listeners import Alarm
from gas._core.runtime import Runtime
from gas._definitions.attributes import AttributeSet
from gas._state.saves.capture import starts_by_itself

OnUnsaved: TypeAlias = Callable[[str], object] | None


def report(losses: list[str], actors: Iterable[Actor], on_unsaved: OnUnsaved) -> None:
    """With no `on_unsaved`, any loss raises. An ability that is cut short does not, since it can be refunded."""
    if on_unsaved is None:
        if losses:
            more = f"; and {len(losses) - 3} more" * (len(losses) > 3)
            raise UsageError(
                f"a save cannot hold {'; '.join(losses[:3])}{more}. "
                "Put a delay in an effect, or pass `on_unsaved` to save without it"
            )
        return
    runs = (run for actor in actors for run in actor.abilities.active)
    cut_short = [f"the rest of {it.actor.name}'s {it.rules.name}" for it in runs if not starts_by_itself(it)]
    for what in (*losses, *cut_short):
        on_unsaved(what)


def report_of_actor(actor: Actor, on_unsaved: OnUnsaved) -> None:
    """It never raises. A game saves a player who is leaving, and to refuse that would lose more than a timer."""
    timers = pending_timers(actor.runtime, actor)
    if on_unsaved is not None:
        report(timers, [actor], on_unsaved)
    elif timers:
        import logging

        logging.getLogger("gas").warning("the save of %r leaves out %s", actor.name, "; ".join(timers[:3]))


def pending_timers(runtime: Runtime, of: Actor | None = None) -> list[str]:
    """In words. A timer of an ability that is still running shares that ability's fate."""
    return [
        f"the timer {alarm}, due in {(timer.due - runtime.clock.now) / FLICKS:g} s"
        for timer in runtime.clock.timers()
        if isinstance(alarm := timer.argument, Alarm)
        and (alarm._fiber is None or not alarm._fiber.activation.body.running)
        and (of is None or _concerns(alarm, of))
    ]


def cancel_timers_of_abilities(runtime: Runtime, of: Actor | None = None) -> None:
    """They belong to the game that a load replaces."""
    for timer in runtime.clock.timers():
        if isinstance(alarm := timer.argument, Alarm) and alarm._fiber is not None:
            if of is None or alarm._fiber.activation.actor is of:
                alarm.cancel()


def _concerns(alarm: Alarm, actor: Actor) -> bool:
    """Whether one of the actor's abilities started it, or its callback refers to the actor or one of its sets."""
    if alarm._fiber is not None and alarm._fiber.activation.actor is actor:
        return True
    owners = (it._owner if isinstance(it, AttributeSet) else it for it in _held_by(alarm._callback))
    return any(it is actor.front for it in owners)


def _held_by(callback: object) -> Iterator[object]:
    if isinstance(callback, functools.partial):
        yield from (*callback.args, *callback.keywords.values(), *_held_by(callback.func))
    elif isinstance(callback, MethodType):
        yield callback.__self__
    elif isinstance(callback, FunctionType):
        yield from (*(callback.__defaults__ or ()), *(callback.__kwdefaults__ or {}).values())
        yield from map(callback.__globals__.get, callback.__code__.co_names)
        for cell in callback.__closure__ or ():
            with contextlib.suppress(
                ValueError
            ):  # it has no value yet, which `inspect.getclosurevars` cannot bear
                yield cell.cell_contents
