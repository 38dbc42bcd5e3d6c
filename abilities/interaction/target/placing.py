"""Putting an interactable into a scene."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import gas
from abilities.interaction.target.interactable import Interactable
from abilities.interaction.target.setup import TargetSetup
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
    """On the server, spawn an interactable as a box of this size, for a level's entry, and return its thing.

    Other keywords are those of `Scene.spawn`.
    """
    given: dict[str, Any] = {"name": entry.name, "at": entry.at, "yaw": entry.yaw, "placed": entry, **more}
    scene.part(TargetSetup)
    return scene.spawn(shape=Box(size), attributes=[target, *attributes], **given)
