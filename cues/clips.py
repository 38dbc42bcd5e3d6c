"""Poses and clips. A pose is a row of numbers, so to blend poses is to add rows.

It says where the pelvis, feet and hands go, and `cues.body` finds the bones. A stance is a whole pose, and
every other clip is added to one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from gas.files import FieldError, number
from gas.scene.vectors import Vec3

Rows: TypeAlias = NDArray[np.float64]


class Pose(NamedTuple):
    """Places are forward, left and up. Angles are yaw, pitch and roll."""

    pelvis: Vec3
    """From the floor."""
    pelvis_angles: Vec3
    chest_angles: Vec3
    """Before it aims."""
    foot_l: Vec3
    """The ankle, from the floor."""
    foot_l_angles: Vec3
    foot_r: Vec3
    foot_r_angles: Vec3
    stride: Vec3
    """How far the left foot and the right are along the way that the figure goes. The third is unused."""
    hand_l: Vec3
    """A hand that holds nothing, from the neck."""
    hand_r: Vec3
    carry: Vec3
    """Moves the weapon as others see it."""
    weapon: Vec3
    """Moves the weapon in both rigs."""
    weapon_angles: Vec3
    reach: Vec3
    """The left hand, from its socket, when IK is off."""
    head: Vec3
    """The head of the first-person rig, from where it rests."""
    weights: Vec3
    """How far the body lies down, the left hand lets go of the weapon, and the weapon is lowered."""


PLANT: Final = "plant"
LAND: Final = "land"
SAMPLES: Final = 256
_PARTS: Final = np.linspace(0, 1, SAMPLES + 1)
_COLUMNS: Final = {name: slice(3 * index, 3 * index + 3) for index, name in enumerate(Pose._fields)}


def as_pose(row: Rows) -> Pose:
    numbers = iter(row.tolist())
    return Pose._make(zip(numbers, numbers, numbers, strict=True))


class Clip:
    """Poses from part 0 to part 1 of its length, and its notifies. The poses are made when first asked for."""

    def __init__(
        self, make: Callable[[Rows], dict[str, Rows]], notifies: dict[str, tuple[float, ...]]
    ) -> None:
        self._make = make
        self._notifies = sorted((part, name) for name, parts in notifies.items() for part in parts)

    @functools.cached_property
    def _rows(self) -> Rows:
        rows = np.zeros((SAMPLES + 1, 3 * len(_COLUMNS)))
        for control, values in self._make(_PARTS).items():
            rows[:, _COLUMNS[control]] = values
        return rows

    def at(self, part: float) -> Rows:
        row: Rows = self._rows[round(part * SAMPLES)]
        return row

    def passed(self, start: float, end: float) -> Iterator[str]:
        """The notifies from `start` up to `end`, which is above 1 for a cycle that has come round."""
        for part, name in self._notifies:
            if start <= part < end or (end > 1 and part + 1 < end):
                yield name


@attrs.frozen(kw_only=True)
class KeyedClip:
    """A clip as a file has it. A key is a part of the length, and then a control's three numbers."""

    length: float = number(1.0, 0.01, 60)
    """In seconds. A montage or a traversal stretches its clip to its own length."""
    notifies: dict[str, tuple[float, ...]] = attrs.Factory(dict)
    keys: dict[str, tuple[tuple[float, float, float, float], ...]]
    clip: Clip = attrs.field(init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        for control, keys in self.keys.items():
            if control not in _COLUMNS:
                raise FieldError(
                    "keys", f"there is no control {control!r}; choose from {', '.join(_COLUMNS)}"
                )
            parts = [key[0] for key in keys]
            if not parts or parts[0] < 0 or parts[-1] > 1 or any(a >= b for a, b in pairwise(parts)):
                raise FieldError("keys", f"the keys of {control} must be at rising parts from 0 to 1")
        for name in self.notifies:
            if name not in (PLANT, LAND):
                raise FieldError("notifies", f"there is no notify {name!r}; choose from {PLANT}, {LAND}")
        if not all(0 <= part < 1 for parts in self.notifies.values() for part in parts):
            raise FieldError("notifies", "a notify must be at a part from 0 up to 1")
        object.__setattr__(self, "clip", Clip(self._eased, self.notifies))

    def _eased(self, parts: Rows) -> dict[str, Rows]:
        """Each control comes to rest at each of its keys, so it never overshoots one."""
        controls = {}
        for control, keys in self.keys.items():
            table, order = np.array(keys), np.arange(len(keys))
            between, whole = np.modf(np.interp(parts, table[:, 0], order))
            eased = whole + between * between * (3 - 2 * between)
            controls[control] = np.stack([np.interp(eased, order, it) for it in table.T[1:]], axis=1)
        return controls
