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
    """The view from which to draw a frame."""

    position: Vec3
    rotation: Rotation
    field_of_view: float
    """The horizontal field of view, in degrees."""
    mode: Mode
    """The kind of view. While two blend, it is the newer."""


@attrs.frozen
class Held:
    """A weapon to draw in a figure's right hand."""

    name: str
    layer: str
    """The way of holding it that the weapon's file has picked."""
    transform: Transform
    """The place and rotation of the grip. The barrel points along its +X."""
    muzzle: Vec3


@attrs.frozen
class Figure:
    """The posed body of a pawn or a corpse, to draw in third person."""

    id: int
    """The id of the pawn's actor, which lasts from frame to frame."""
    pawn: Pawn
    player: AbilitySystem | None
    """The actor that possesses the pawn. A corpse keeps its last."""
    is_local: bool
    """Whether it is the viewing player's own."""
    bones: tuple[Transform, ...]
    """Each bone's transform, in the order of `BONES`."""
    visible: frozenset[str]
    """The bones that the camera sees. It sees the weapon with the right hand."""
    shadow_copy: bool
    """Whether to draw every bone, and the weapon, into the shadows alone. The visible bones then need cast none."""
    weapon: Held | None
    flashlight: Transform | None
    """Where its flashlight shines from, or None if that is off."""
    ragdoll: bool
    """Whether it is a limp corpse."""


@attrs.frozen
class Arms:
    """The viewing player's first-person arms and weapon.

    Draw them in a pass of their own, over the world, so that they never go into a wall.
    """

    pivot: Transform
    """What they hang from: at the eye and along the view, with no bob or shake."""
    bones: tuple[Transform, ...]
    """Each bone's transform, in the order of `ARM_BONES`."""
    weapon: Held | None
    flashlight: Transform | None
    field_of_view: float
    """The field of view of their own pass, in degrees."""


@attrs.frozen
class Flash:
    """A muzzle flash to draw in this frame. Its `name` is from the weapon's file."""

    name: str
    transform: Transform
    strength: float
    """How bright it still is, from 1 down to 0."""
    first_person: bool
    """Whether it belongs in the pass that draws the arms."""


@attrs.frozen
class Tracer:
    """A bullet's streak to draw in this frame, from `tail` to `head`. Its `name` is the projectile's `tracer`."""

    name: str
    tail: Vec3
    head: Vec3


@attrs.frozen
class Impact:
    """A hit or a blast that is new in this frame, for a decal or particles."""

    name: str
    """The cue's tag."""
    position: Vec3
    normal: Vec3
    surface: str | None
    actor: AbilitySystem | None
    """What was struck, unless that is the level."""
    radius: float
    """A blast's radius in centimetres, or 0."""


@attrs.frozen
class Sound:
    """A sound to start in this frame."""

    name: str
    position: Vec3 | None
    """Where it comes from, or None for the viewing player's own."""
    volume: float = 1.0


@attrs.frozen
class Frame:
    """All that a renderer draws and plays in one frame, from `Presenter.frame`.

    Flashes and tracers are all that are alive. Impacts and sounds are only those that are new in this frame.
    """

    camera: Camera | None
    """The view, or None until the viewing player has had a pawn."""
    figures: tuple[Figure, ...]
    arms: Arms | None
    """The first-person arms, or None unless the viewing player is alive."""
    flashes: tuple[Flash, ...]
    tracers: tuple[Tracer, ...]
    impacts: tuple[Impact, ...]
    sounds: tuple[Sound, ...]
