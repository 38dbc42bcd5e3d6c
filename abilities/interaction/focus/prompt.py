"""All that a UI needs to draw interaction, in one packet."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import gas
from abilities.interaction.request import checks
from abilities.interaction.target.interactable import Failure, Query
from abilities.interaction.target.states import State
from gas.scene.vectors import Vec3

Widget: TypeAlias = Literal["none", "attention", "interaction"]


class Marker(NamedTuple):
    """A target that the UI should point out, and where."""

    target: gas.AbilitySystem
    anchor: Vec3


class Prompt(NamedTuple):
    """With nothing in focus, it has no `target`."""

    target: gas.AbilitySystem | None = None
    text: str = ""
    trigger: str = ""
    """The trigger's `kind`."""
    anchor: Vec3 | None = None
    state: State | None = None
    widget: Widget = "none"
    blocked: Failure | None = None
    gauge: bool = False
    """Whether this user's own gauge is showing."""
    progress: float = 0
    """That gauge's progress, or else that of whoever is using the target."""
    actions: tuple[str, ...] = ()
    """The prompts of all the target's options, `text` among them."""
    markers: tuple[Marker, ...] = ()
    """Every detected target that is usable and within its attention range, the focused one too."""


def widget_for(query: Query) -> Widget:
    settings, distance = query.interactable.settings, query.distance
    if distance > settings.attention or checks.unavailable(query.interactable, query.user):
        return "none"
    return "interaction" if distance <= settings.range else "attention"
