"""All that a UI needs to draw interaction, in one packet."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import gas
from abilities.interaction.request import checks
from abilities.interaction.target.interactable import Failure, Interactable, Option, Query, actions_of
from abilities.interaction.target.options import capacity, cycles_left
from abilities.interaction.target.states import State
from gas.scene.vectors import Vec3

Widget: TypeAlias = Literal["none", "attention", "interaction"]


class Marker(NamedTuple):
    """A target that the UI should point out, and where."""

    target: gas.AbilitySystem
    anchor: Vec3


class ActionStatus(NamedTuple):
    """The status of one of the focused target's options, for a menu of them."""

    name: str
    text: str
    """The option's prompt."""
    state: State
    users: int
    """How many are using it now."""
    slots: int
    """How many can use it at once."""
    cycles: int
    """How many of its cycles of use have finished."""
    cycles_left: int | None
    """How many more times it can be used, or None if there is no limit."""
    ready_at: float | None
    """The world's time at which its cooldown ends, if it is in one."""


class Prompt(NamedTuple):
    """All that a UI needs to draw a player's interaction prompt. Read it from `Interactor.prompt`."""

    target: gas.AbilitySystem | None = None
    """The actor in focus, or None."""
    text: str = ""
    """The selected option's prompt."""
    trigger: str = ""
    """The `kind` of the selected option's trigger, such as `press` or `hold`."""
    anchor: Vec3 | None = None
    """Where in the world to draw the prompt."""
    state: State | None = None
    """The target's state, unless the selected option is itself cooling down, disabled or completed."""
    widget: Widget = "none"
    """What to show: `interaction` within the target's `range`, `attention` within its `attention`, or `none`."""
    blocked: Failure | None = None
    """Why the selected option cannot be used, or None if it can."""
    gauge: bool = False
    """Whether this user's own gauge is showing."""
    progress: float = 0
    """That gauge's progress from 0 to 1, or else that of whoever is using the target."""
    actions: tuple[str, ...] = ()
    """The prompts of all the target's options, `text` among them."""
    markers: tuple[Marker, ...] = ()
    """Every detected target that is usable and within its attention range, the focused one too."""
    statuses: tuple[ActionStatus, ...] = ()
    """One for each of `actions`."""


def status_of(target: Interactable, option: Option) -> ActionStatus:
    actions, name = actions_of(target), option.name
    return ActionStatus(
        name=name,
        text=option.prompt,
        state=actions.state(name),
        users=len(actions.slots(name)),
        slots=capacity(target, option).slots,
        cycles=actions.cycles(name),
        cycles_left=cycles_left(target, option),
        ready_at=actions.ready_at(name),
    )


def widget_for(query: Query, options: list[Option]) -> Widget:
    """A target has a widget while any of its options can be used, so that the player can cycle to that one."""
    target, distance = query.interactable, query.distance
    if distance > target.settings.attention or all(
        checks.unavailable(target, query.user, it) for it in options
    ):
        return "none"
    return "interaction" if distance <= target.settings.range else "attention"
