"""What a kind of target does as a request on it runs its course."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abilities.interaction.request.reasons import Reason
    from abilities.interaction.target.interactable import Interactable
    from abilities.interaction.target.options import Option
    from abilities.interaction.target.query import Query


class Behavior:
    """One object serves every target of its kind. All but `hold_time` run only on the server."""

    def hold_time(self, query: Query, option: Option) -> float:
        """The player's machine predicts with its own answer, until it has the server's."""
        return option.trigger.hold_time

    def begin(self, query: Query, option: Option) -> bool:
        """The last of the server's checks."""
        return True

    def hold_tick(self, query: Query, began: Query, fraction: float) -> Reason | None:
        """A reason cancels the hold."""
        return None

    def complete(self, query: Query, option: Option) -> float:
        """Called once for a cycle, after its deeds. It gives the seconds of cooldown to start."""
        target = query.interactable
        if not target.present:
            return 0
        query.target.set(type(target).completions, target.completions + 1)
        return target.settings.cooldown

    def cancel(self, query: Query, reason: Reason) -> None:
        """`query` is as it was when the request began, since its user or its target may be gone."""


class InstantBehavior(Behavior):
    """Takes no time, even for an option whose trigger would."""

    def hold_time(self, query: Query, option: Option) -> float:
        return 0


class HoldBehavior(Behavior):
    """Takes as long as the option's trigger, and keeps its user within the target's `drift`."""

    def hold_tick(self, query: Query, began: Query, fraction: float) -> Reason | None:
        drift = query.interactable.settings.drift
        return "interrupted" if drift and math.dist(query.feet, began.feet) > drift else None


class ToggleBehavior(HoldBehavior):
    """Each completion flips the target's `on`."""

    def complete(self, query: Query, option: Option) -> float:
        target = query.interactable
        if target.present:
            query.target.set(type(target).on, not target.on)
        return super().complete(query, option)


def has_tick_hook(behavior: Behavior, target: Interactable) -> bool:
    """Whether `hold_tick` has anything to do for this target."""
    hold_tick = type(behavior).hold_tick
    if hold_tick is HoldBehavior.hold_tick:
        return target.settings.drift > 0
    return hold_tick is not Behavior.hold_tick
