"""The behaviors besides the default. `Behavior` and `HoldBehavior` are in `target.interactable`."""

from __future__ import annotations

from abilities.interaction.target.interactable import Behavior, HoldBehavior, Interactable, Option, Query


class InstantBehavior(Behavior):
    """A behavior under which a use takes no time, even for an option whose trigger would."""

    def hold_time(self, query: Query, option: Option) -> float:
        """Return 0, whatever the option's trigger."""
        return 0


class ToggleBehavior(HoldBehavior):
    """A behavior under which each completed use flips the target's `on`."""

    def complete(self, query: Query, option: Option) -> float:
        """Flip the target's `on`, count the completion, and return the seconds of cooldown."""
        target = query.interactable
        if target.present:
            query.target.set(type(target).on, not target.on)
        return super().complete(query, option)


def has_tick_hook(behavior: Behavior, target: Interactable) -> bool:
    """Whether `hold_tick` can do anything for this target. If not, the server need not call it."""
    hold_tick = type(behavior).hold_tick
    if hold_tick is HoldBehavior.hold_tick:
        return target.settings.drift > 0
    return hold_tick is not Behavior.hold_tick
