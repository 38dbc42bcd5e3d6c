"""All that a renderer is given. Every place and rotation is in the world's axes.

None of these is a tuple, so a later release can give one another field.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

import attrs

from cues.transforms import Transform
from gas import AbilitySystem
from gas.scene import Pawn
from gas.scene.vectors import Rotation, Vec3

Mode: TypeAlias = Literal["first person", "aiming", "death"]


@attrs.frozen
class Camera:
    position: Vec3
    rotation: Rotation
    field_of_view: float
    """Horizontal, in degrees."""
    mode: Mode
    """While modes blend, the newest."""


@attrs.frozen
class Held:
    """A weapon in the right hand."""

    name: str
    layer: str
    """The way of holding it that the weapon's file has picked."""
    transform: Transform
    """Of the grip. The barrel points along its +X."""
    muzzle: Vec3


@attrs.frozen
class Figure:
    """A pawn or a corpse."""

    id: int
    """That of the pawn's actor."""
    pawn: Pawn
    player: AbilitySystem | None
    """A corpse keeps its last."""
    is_local: bool
    bones: tuple[Transform, ...]
    """In the order of `BONES`."""
    visible: frozenset[str]
    """The bones that the camera sees. It sees the weapon with the right hand."""
    shadow_copy: bool
    """Draw every bone, and the weapon, into the shadows alone. The visible bones then need cast none."""
    weapon: Held | None
    flashlight: Transform | None
    ragdoll: bool


@attrs.frozen
class Arms:
    """Draw them in a pass of their own, over the world, so that they never go into a wall."""

    pivot: Transform
    """At the eye and along the view, with no bob or shake."""
    bones: tuple[Transform, ...]
    """In the order of `ARM_BONES`."""
    weapon: Held | None
    flashlight: Transform | None
    field_of_view: float


@attrs.frozen
class Flash:
    name: str
    transform: Transform
    strength: float
    """From 1 down to 0."""
    first_person: bool


@attrs.frozen
class Tracer:
    name: str
    tail: Vec3
    head: Vec3


@attrs.frozen
class Impact:
    name: str
    """The cue's tag."""
    position: Vec3
    normal: Vec3
    surface: str | None
    actor: AbilitySystem | None
    """What was struck, unless that is the level."""
    radius: float
    """Of a blast, or 0."""


@attrs.frozen
class Sound:
    name: str
    position: Vec3 | None
    """None for the local player's own."""
    volume: float = 1.0


@attrs.frozen
class Frame:
    """Flashes and tracers are all that are alive. Impacts and sounds are those that are new in this frame."""

    camera: Camera | None
    figures: tuple[Figure, ...]
    arms: Arms | None
    flashes: tuple[Flash, ...]
    tracers: tuple[Tracer, ...]
    impacts: tuple[Impact, ...]
    sounds: tuple[Sound, ...]
