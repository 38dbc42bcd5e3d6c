"""What is in a weapon's way."""

from __future__ import annotations

from gas.scene import Ball, Contact, Pawn, Scene
from gas.scene.vectors import Vec3


def first_obstacle(scene: Scene, pawn: Pawn, end: Vec3, radius: float = 0.0) -> Contact | None:
    """The first solid from a pawn's eye to a point.

    A character is no obstacle, or one who stood close enough could not be shot.
    """
    eye, ignore = pawn.eye, [pawn.actor]
    while True:
        contact = (
            scene.sweep(Ball(radius), eye, end, "shot", ignore=ignore)
            if radius
            else scene.trace(eye, end, "shot", ignore=ignore)
        )
        struck = None if contact is None else scene.pawn(contact.actor)
        if struck is None:
            return contact
        ignore.append(struck.actor)
