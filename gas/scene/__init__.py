"""Levels, collision, rigid bodies and predicted movement. It needs the extra `shooter`."""

from gas._movement.effects import InVolume
from gas._movement.travel import Travel
from gas.scene import bullet, vectors  # noqa: F401 - first, as it says what to install
from gas.scene.avatar import Avatar
from gas.scene.entities import Hinge
from gas.scene.hitboxes import Hitbox
from gas.scene.humanoid import Posture
from gas.scene.level import Level, Placed, load_level
from gas.scene.levels import Levels, Placeable, placeable
from gas.scene.motion import Handling, Intent, Stance
from gas.scene.occlusion import Region
from gas.scene.pawns import Pawn
from gas.scene.queries import Contact
from gas.scene.ragdolls import Bone, Ragdoll
from gas.scene.routes import Route
from gas.scene.scene import Scene
from gas.scene.shapes import Ball, Box, Capsule, Channel, Ramp, Shape
from gas.scene.solids import Bounds, Solid
from gas.scene.things import Thing
from gas.scene.vectors import Rotation, Vec3

__all__ = [
    "Avatar",
    "Ball",
    "Bone",
    "Bounds",
    "Box",
    "Capsule",
    "Channel",
    "Contact",
    "Handling",
    "Hinge",
    "Hitbox",
    "InVolume",
    "Intent",
    "Level",
    "Levels",
    "Pawn",
    "Placeable",
    "Placed",
    "Posture",
    "Ragdoll",
    "Ramp",
    "Region",
    "Rotation",
    "Route",
    "Scene",
    "Shape",
    "Solid",
    "Stance",
    "Thing",
    "Travel",
    "Vec3",
    "load_level",
    "placeable",
    "vectors",
]
