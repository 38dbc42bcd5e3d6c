"""All that a renderer is given. Every place and rotation is in the world's axes."""

from __future__ import annotations

from typing import NamedTuple

from cues.camera import Camera
from cues.transforms import Transform
from gas import AbilitySystem
from gas.scene import Pawn
from gas.scene.vectors import Vec3


class Held(NamedTuple):
    name: str
    layer: str
    transform: Transform
    """Of the grip. The barrel points along its +X."""
    muzzle: Vec3


class Figure(NamedTuple):
    id: int
    """That of the pawn's actor."""
    pawn: Pawn
    player: AbilitySystem | None
    """A corpse keeps its last."""
    is_local: bool
    bones: tuple[Transform, ...]
    """In the skeleton's order."""
    visible: frozenset[str]
    """The bones that the camera sees. It sees the weapon with the right hand."""
    casts_shadow: bool
    shadow_copy: bool
    """Draw every bone, and the weapon, into the shadows alone."""
    weapon: Held | None
    flashlight: Transform | None
    ragdoll: bool


class Arms(NamedTuple):
    """Draw them in a pass of their own, over the world, so that they never go into a wall."""

    pivot: Transform
    bones: tuple[Transform, ...]
    """In the order of `ARM_BONES`."""
    weapon: Held | None
    flashlight: Transform | None
    field_of_view: float


class Flash(NamedTuple):
    name: str
    transform: Transform
    strength: float
    """From 1 down to 0."""
    first_person: bool


class Tracer(NamedTuple):
    name: str
    tail: Vec3
    head: Vec3


class Impact(NamedTuple):
    name: str
    """The cue's tag."""
    position: Vec3
    normal: Vec3
    surface: str | None
    actor: AbilitySystem | None
    """What was struck, unless that is the level."""
    radius: float
    """Of a blast, or 0."""


class Sound(NamedTuple):
    name: str
    position: Vec3 | None
    """None for the local player's own."""
    volume: float = 1.0


class Frame(NamedTuple):
    """Flashes and tracers are all that are alive. Impacts and sounds are those that are new in this frame."""

    camera: Camera | None
    figures: tuple[Figure, ...]
    arms: Arms | None
    flashes: tuple[Flash, ...]
    tracers: tuple[Tracer, ...]
    impacts: tuple[Impact, ...]
    sounds: tuple[Sound, ...]
