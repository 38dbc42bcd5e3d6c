"""Who asks about a target, and from where."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import gas
from gas.scene import Channel, Scene
from gas.scene.vectors import Vec3

if TYPE_CHECKING:
    from abilities.interaction.request.reasons import Reason
    from abilities.interaction.target.interactable import Interactable

_TOUCHING = 1.0
"""A trace to an anchor that lies on a surface meets that surface within this many centimetres of it."""


class Query(NamedTuple):
    """One user and one target, as this machine has them at one moment."""

    user: gas.AbilitySystem
    interactable: Interactable
    feet: Vec3
    eye: Vec3
    view: tuple[float, float]
    """Her yaw and pitch."""
    anchor: Vec3

    @property
    def target(self) -> gas.AbilitySystem:
        return self.interactable.owner

    @property
    def distance(self) -> float:
        """From the anchor to the nearest point between her feet and her eye, so the floor is as near as a shelf."""
        (x, y, z), feet = self.anchor, self.feet
        return math.hypot(x - feet[0], y - feet[1], max(feet[2] - z, 0, z - self.eye[2]))

    def is_clear(self, start: Vec3, channel: Channel) -> bool:
        """Whether nothing but the target itself lies between a point and the anchor."""
        contact = Scene.of(self.user).trace(start, self.anchor, channel, ignore=[self.user])
        if contact is None or math.dist(contact.point, self.anchor) <= _TOUCHING:
            return True
        met = contact.actor
        holder = self.interactable.settings.anchor_actor
        return met is not None and (met is self.target or met.name.casefold() == holder.casefold())


class Failure(NamedTuple):
    """Why an option cannot be used: a reason for code, and a sentence for the player."""

    kind: Reason
    message: str
