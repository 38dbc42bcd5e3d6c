"""Working with options: listing a target's, finding their limits, and starting a trigger or a deed."""

from __future__ import annotations

from typing import NamedTuple

import gas
from abilities.interaction.act.deeds import GRANT_SOURCE, Use
from abilities.interaction.tags import InteractionTags
from abilities.interaction.target.interactable import Interactable, Option, Query, actions_of, ranked
from abilities.interaction.trigger.triggers import Progress


class Capacity(NamedTuple):
    """How many can use an option at once, and how many it takes."""

    slots: int
    quorum: int


def capacity(target: Interactable, option: Option) -> Capacity:
    """What the option leaves out is the target's, moved as far as it must be to fit what the option gives."""
    slots = option.slots or max(target.settings.slots, option.quorum or 1)
    return Capacity(slots, option.quorum or min(target.settings.quorum, slots))


def cycles_left(target: Interactable, option: Option) -> int | None:
    """The fewer of the option's and the target's, or None if neither has a limit."""
    own = option.cycles - actions_of(target).cycles(option.name) if option.cycles else None
    return min((max(0, it) for it in (own, target.cycles_left) if it is not None), default=None)


def after_press(option: Option, progress: Progress, length: float = 0) -> Progress:
    """Go on from progress that is running for this option, and otherwise start afresh."""
    if progress.phase != "running" or progress.option != option.name:
        progress = Progress(option.name, length)
    return option.trigger.start(progress)


def first_progress(option: Option, hold_time: float) -> Progress:
    """The progress just after the first press. A gesture is recognised before it is sent, so it is complete."""
    return (
        Progress(option.name).at(1) if option.trigger.gestures else after_press(option, Progress(), hold_time)
    )


def offered(query: Query) -> list[Option]:
    """The options that the target offers this user, the highest priority first."""
    return ranked(query.interactable.options_for(query), type(query.interactable))


def _runner(query: Query, option: Option) -> gas.AbilitySystem:
    return query.user if option.runs_on == "user" else query.target


def _event_for(query: Query, option: Option, gesture: str) -> gas.Event:
    event = gas.Event(gas.Tag(InteractionTags.USE), Use(option.name, gesture), query.user, query.target)
    return query.interactable.extend(event)


def deed_refusal(query: Query, option: Option, gesture: str = "") -> gas.Result | None:
    """Why the option's deed cannot start. A machine that lacks the grant leaves the decision to the server."""
    if option.ability is None:
        return None
    event = _event_for(query, option, gesture)
    result = _runner(query, option).can_activate(option.ability, source=GRANT_SOURCE, event=event)
    return None if result or result.reason == "not_granted" else result


def start_deed(query: Query, option: Option, gesture: str) -> None:
    actor = _runner(query, option)
    if option.ability is not None and option.ability in actor.abilities:
        actor.activate(option.ability, source=GRANT_SOURCE, event=_event_for(query, option, gesture))
