"""The movement file."""

from __future__ import annotations

from itertools import pairwise
from os import PathLike
from typing import Literal, TypeAlias

import attrs

from abilities.locomotion.actions import WhileClimbing, WhileSprinting
from gas import files
from gas.files import FieldError, number
from gas.scene import Handling, Stance

Gait: TypeAlias = Literal["walk", "fast_walk", "sprint"]


def _speed(default: float) -> float:
    speed: float = number(default, 0, 10_000, above=True)
    return speed


@attrs.frozen(kw_only=True)
class Speeds:
    walk: float = _speed(600.0)
    fast_walk: float = _speed(750.0)
    sprint: float = _speed(950.0)
    crouched: float = _speed(300.0)
    prone: float = _speed(120.0)
    noclip: float = _speed(1200.0)


@attrs.frozen(kw_only=True)
class Directions:
    forward: float = number(1.0, 0, 1, above=True)
    forward_diagonal: float = number(0.95, 0, 1)
    strafe: float = number(0.85, 0, 1)
    backward_diagonal: float = number(0.75, 0, 1)
    backward: float = number(0.65, 0, 1)

    def __attrs_post_init__(self) -> None:
        for (before, faster), (name, slower) in pairwise(attrs.asdict(self).items()):
            if slower > faster:
                raise FieldError(name, f"this cannot be above {before}, which is {faster:g}")

    def at(self, angle: float) -> float:
        """The part of full speed, so many degrees off forward."""
        parts = (self.forward, self.forward_diagonal, self.strafe, self.backward_diagonal, self.backward)
        sector = min(3, int(angle / 45))
        return parts[sector] + (parts[sector + 1] - parts[sector]) * (angle / 45 - sector)


@attrs.frozen(kw_only=True)
class Gaits:
    usual: Literal["walk", "fast_walk"] = "walk"
    sprint_cone: float = number(50.0, 0, 180)
    drain: float = number(20.0, 0, 10_000)
    recovery: float = number(25.0, 0, 10_000, above=True)


@attrs.frozen(kw_only=True)
class Traversal:
    reach: float = number(50.0, 1, 500)
    facing: float = number(50.0, 0, 85)
    steepness: float = number(70.0, 45, 90)
    vault_height: float = number(110.0, 0, 1000)
    vault_depth: float = number(80.0, 0, 1000)
    vault_time: float = number(0.6, 0.1, 10)
    climb_height: float = number(220.0, 0, 1000)
    climb_time: float = number(0.9, 0.1, 10)

    def __attrs_post_init__(self) -> None:
        if self.climb_height < self.vault_height:
            raise FieldError(
                "climb_height", f"this cannot be below vault_height, which is {self.vault_height:g}"
            )


@attrs.frozen(kw_only=True)
class Crouched(Stance):
    half_height: float = number(60.0, 1, 255)
    eye: float = number(105.0, 1, 510)


@attrs.frozen(kw_only=True)
class Prone(Stance):
    half_height: float = number(34.0, 1, 255)
    eye: float = number(35.0, 1, 510)
    least_pitch: float = number(-25.0, -90, 0)
    most_pitch: float = number(40.0, 0, 90)


@attrs.frozen(kw_only=True)
class Movement:
    """The numbers of a `Character`, with a field for each table of a movement file. `load_movement` reads one.

    What a file leaves out is as in the kit's own `movement.toml`, whose comments explain the keys.
    """

    faces: Literal["view", "movement"] = "view"
    """Whether the body faces the `view`, or the direction of its `movement`. While aiming it faces the view."""
    handling: Handling = Handling()
    speeds: Speeds = Speeds()
    directions: Directions = Directions()
    gaits: Gaits = Gaits()
    standing: Stance = Stance()
    crouched: Crouched = Crouched()
    prone: Prone = Prone()
    traversal: Traversal = Traversal()
    while_sprinting: WhileSprinting = WhileSprinting()
    while_climbing: WhileClimbing = WhileClimbing()

    def __attrs_post_init__(self) -> None:
        if self.prone.half_height < self.handling.radius:
            raise FieldError("prone", f"its half_height cannot be below the radius, {self.handling.radius:g}")
        for lower, higher in (("prone", "crouched"), ("crouched", "standing")):
            if getattr(self, lower).half_height + 1 > getattr(self, higher).half_height:
                raise FieldError(lower, f"its half_height must be at least 1 below that of {higher}")


def load_movement(path: str | PathLike[str]) -> Movement:
    """Read a movement file. A mistake is a `gas.FileError` that gives its line and field."""
    return files.load(path, Movement)
