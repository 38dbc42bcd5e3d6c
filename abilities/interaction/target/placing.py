"""Putting an interactable into a scene."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import gas
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.interactable import Interactable, named
from gas.scene import Box, Placed, Scene, Thing
from gas.scene.vectors import Vec3


def place(
    scene: Scene,
    entry: Placed,
    target: Interactable,
    size: Vec3,
    *,
    attributes: Iterable[gas.AttributeSet] = (),
    **more: Any,
) -> Thing:
    """Spawn a box for a level's entry, on the server. Other keywords are those of `Scene.spawn`."""
    given: dict[str, Any] = {"name": entry.name, "at": entry.at, "yaw": entry.yaw, "placed": entry, **more}
    thing = scene.spawn(shape=Box(size), attributes=[target, *attributes], **given)
    if target.rules.depends_on:
        thing.actor.give(DependOnTarget)
    return thing


class DependOnTarget(gas.Ability):
    """Keeps its owner suppressed while the interactable that `depends_on` names is not done."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        await self.wait(0)  # until the rest of the level is there
        target = Interactable.of(self.owner)
        actor = named(self.owner.world, target.rules.depends_on)
        if actor is None:
            raise gas.UsageError(
                f"{self.owner.name} depends on {target.rules.depends_on!r}, which is not there"
            )
        other = Interactable.of(actor)

        def follow(*_: object) -> None:
            if other.done and target.state == "suppressed":
                target.wake()
            elif not other.done and target.state in ("awake", "active", "paused", "cooldown"):
                target.suppress()

        follow()
        actor.on_change(Interactable.cycles, follow)
        actor.on_change(Interactable.on, follow)
        self.owner.on_event(TargetEvents.STATE_CHANGED, follow)
        await self.wait(gas.INFINITE)
