"""What the server writes to a target as users come and go."""

from __future__ import annotations

import gas
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.interactable import Interactable, UseSlot, UseSpan, cooldown


def join(target: Interactable, user: gas.AbilitySystem, option: str, hold_time: float) -> None:
    actor, rules = target.owner, target.rules
    matched = tuple(tag for tag in rules.required_tags if user.has_tag(tag))
    _seat(target, (*target.slots, UseSlot(user, option, matched, actor.world.time)), user)
    if target.state == "awake":
        target._move("active")
    if hold_time and target.state == "active" and target.span is None and len(target.slots) >= rules.quorum:
        actor.set(Interactable.span, UseSpan(actor.world.time, hold_time))


def leave(target: Interactable, user: gas.AbilitySystem) -> None:
    """A target that has been paused, disabled or suppressed meanwhile stays so."""
    _seat(target, tuple(slot for slot in target.slots if slot.user is not user), user)
    if target.state == "active" and not target.slots:
        target._move("awake")
    elif target.state != "paused" and len(target.slots) < target.rules.quorum:
        target.owner.set(Interactable.span, None)


def show(target: Interactable, fraction: float, rate: float) -> None:
    target.owner.set(Interactable.span, UseSpan(target.owner.world.time, 0, fraction=fraction, rate=rate))


def finish_cycle(target: Interactable, user: gas.AbilitySystem, rest: float) -> None:
    """Empty every slot, and go on to the cooldown, the next cycle or the end."""
    actor = target.owner
    _seat(target, (), user)
    actor.set(Interactable.cycles, target.cycles + 1)
    last = target.cycles_left == 0
    if target.state == "active":
        target._move("completed" if last else "cooldown" if rest else "awake")
    if target.state == "cooldown":
        actor.apply(cooldown, source=actor, set_by_caller={"seconds": rest})
    target._tell(TargetEvents.CYCLE_COMPLETED, user)
    if last:
        target._tell(TargetEvents.LIFECYCLE_COMPLETED, user)


def _seat(target: Interactable, slots: tuple[UseSlot, ...], user: gas.AbilitySystem) -> None:
    if slots != target.slots:
        target.owner.set(Interactable.slots, slots)
        target._tell(TargetEvents.SLOTS_CHANGED, user)
