"""Whether an option can be used. The prompt, the press and the server all ask here, so they cannot drift apart."""

from __future__ import annotations

import math

import gas
from abilities.interaction.request.reasons import Reason
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.conditions import first_failure
from abilities.interaction.target.interactable import Failure, Interactable, Option, Query, actions_of
from abilities.interaction.target.options import capacity, cycles_left, deed_refusal
from abilities.interaction.target.states import State
from attributes import Tags


def closed(target: Interactable) -> Failure | None:
    """Check the state of the whole target."""
    return _closed(target.state, target.cycles_left)


def option_closed(target: Interactable, option: Option) -> Failure | None:
    """Check an option's own state."""
    state = actions_of(target).own_states().get(option.name, "awake")
    return _closed(state, cycles_left(target, option))


def _closed(state: State, left: int | None) -> Failure | None:
    if state == "cooldown":
        return Failure("on cooldown", "Not ready yet")
    is_open = state in ("awake", "active") and left != 0
    return None if is_open else Failure("not usable", "It cannot be used")


def unavailable(target: Interactable, user: gas.AbilitySystem, option: Option) -> Failure | None:
    """Check states, cooldowns and slots. The user's own slot is ignored, since on a client it can be stale."""
    if failure := closed(target) or option_closed(target, option):
        return failure
    others = [slot for slot in target.slots if slot.user is not user]
    if any(slot.option != option.name for slot in others):
        return Failure("sibling active", "It is being used for something else")
    return Failure("occupied", "It is in use") if len(others) >= capacity(target, option).slots else None


def gated(target: Interactable, user: gas.AbilitySystem) -> Failure | None:
    """Check for a stun, and the target's `required_tags` and `excluded_tags`."""
    if user.has_tag(Tags.STUNNED):
        return Failure("tag gated", "You are stunned")
    settings = target.settings
    if settings.required_tags and not any(map(user.has_tag, settings.required_tags)):
        return Failure("tag gated", f"You need {' or '.join(settings.required_tags)}")
    excluded = [tag for tag in settings.excluded_tags if user.has_tag(tag)]
    return Failure("tag gated", f"You have {', '.join(excluded)}") if excluded else None


def tolerance(target: Interactable, settings: InteractorSettings) -> float:
    """How far beyond a target's range the server still accepts a user."""
    return max(settings.tolerance, settings.tolerance_part * target.settings.range)


def out_of_range(query: Query, slack: float) -> Failure | None:
    too_far = query.distance > query.interactable.settings.range + slack
    return Failure("out of range", "Too far") if too_far else None


def out_of_sight(query: Query, settings: InteractorSettings) -> Failure | None:
    near_enough = math.dist(query.eye, query.anchor) <= settings.sight_length
    seen = near_enough and query.is_clear(query.eye, settings.sight_channel)
    return None if seen else Failure("no line of sight", "Something is in the way")


def unmet(query: Query, option: Option, gesture: str = "") -> Failure | None:
    """Check the option's conditions, and then whether its deed can start."""
    failure = first_failure(option.conditions, query)
    if failure is None and (refusal := deed_refusal(query, option, gesture)) is not None:
        why = ", ".join(refusal.tags) or refusal.reason
        return Failure(reason_for(refusal.reason), f"Not possible: {why}")
    return failure


def first_usable(query: Query, options: list[Option]) -> Option:
    """The first option that can be used, or else the first that is ready, so that the player is told why not."""
    if len(options) == 1:
        return options[0]
    ready = [it for it in options if option_closed(query.interactable, it) is None] or options
    return next((it for it in ready if unmet(query, it) is None), ready[0])


def reason_for(refusal: str | None) -> Reason:
    """Turn the ability system's reason for a refusal into one of the protocol's."""
    return "tag gated" if refusal in ("blocked_tags", "required_tags", "blocked_by_ability") else "not usable"


def blocked(query: Query, option: Option, settings: InteractorSettings) -> Failure | None:
    """Every check that the owner can make, in the server's order, and without the server's tolerance."""
    return (
        unavailable(query.interactable, query.user, option)
        or gated(query.interactable, query.user)
        or out_of_range(query, 0)
        or out_of_sight(query, settings)
        or unmet(query, option)
    )
