"""The default hitboxes: a human figure that follows from a pose and a velocity alone.

The server has no animation, and must be able to rewind. So all that moves a body far is worked out here: its stance,
the bend of its aim, its lean into a run, and its tuck over a ledge. A renderer takes the stance and the head's place
from `Posture`, and adds only what stays inside the limbs. Feet move too fast to follow, so the legs of a figure that
walks fill its whole stride.

Lengths are those of a figure whose eye is at 160 cm and whose capsule has a radius of 34, and are scaled for others.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from gas.scene.poses import PawnPose
from gas.scene.vectors import Vec3, wrap

EYE, RADIUS = 160.0, 34.0
_CROUCHED_EYE, _PRONE_EYE = 105.0, 35.0
_TUCKED_FROM, _TUCKED_UNTIL = 0.4, 0.7
"""The stretch of a path for which the figure is fully crouched."""
_LEAST_SPEED, _SPRINT = 15.0, 950.0
_CHEST_SHARE = 0.55
"""Of the aim's pitch."""
_LEAN, _MOST_LEAN = 0.017, 16.0
"""Degrees for each cm/s forward, and in all."""
_LONGEST_TRAIL = 12.0
_HIPS, _THICKEST = 74.0, 27.0

ARM = "arm"
"""A hit on one counts as on the torso."""


class Posture(NamedTuple):
    """What a drawn figure must keep to, to stay in its hitboxes. The three stances' weights add up to 1."""

    standing: float
    """The weight of the upright stance, from 0 to 1."""
    crouched: float
    """That of the crouch, which is also the tuck over a ledge."""
    prone: float
    """That of lying down."""
    head: Vec3
    """The head's centre, from the feet and along the world's axes."""


class Limb(NamedTuple):
    """A capsule round a line. Its ends are measured as a posture's head is."""

    part: str
    start: Vec3
    end: Vec3
    radius: float


class Humanoid:
    def __init__(self, pose: PawnPose, velocity: Vec3, standing_eye: float) -> None:
        self._pose, self._velocity, self._size = pose, velocity, max(standing_eye, pose.eye) / EYE
        self._stances = standing, crouched, prone = _stances(pose.eye / self._size, pose.progress)
        view, hips = pose.view_yaw, pose.view_yaw + wrap(pose.yaw - pose.view_yaw) * prone
        self._view = x, y = math.cos(math.radians(view)), math.sin(math.radians(view))
        self._hips = i, j = math.cos(math.radians(hips)), math.sin(math.radians(hips))
        self._walks = walks = pose.grounded and math.hypot(velocity[0], velocity[1]) >= _LEAST_SPEED
        lean = max(0.0, min(_MOST_LEAN, (velocity[0] * x + velocity[1] * y) * _LEAN)) * walks * (1 - prone)

        # Each is an angle forward from upright.
        lower = math.radians(25 * crouched + 88 * prone + lean / 2)
        upper = math.radians(
            3 * standing + 28 * crouched + 66 * prone + lean - pose.pitch * _CHEST_SHARE * (1 - prone)
        )
        middle, pitch = (lower + upper) / 2, math.radians(pose.pitch)
        self._aim = math.cos(pitch), math.sin(pitch)

        back = -1.5 * standing - 24 * crouched - 54 * prone - 0.6 * lean
        height = 93 * standing + 46 * crouched + 11 * prone + (4 * crouched - 6 * standing) * walks
        self._pelvis = (i * back, j * back, height)
        along_hips = back + 9 * math.sin(lower) + 8.5 * math.sin(middle)
        along_view = 8.5 * math.sin(middle) + 30 * math.sin(upper)
        height += 9 * math.cos(lower) + 17 * math.cos(middle) + 30 * math.cos(upper)
        self._neck = (i * along_hips + x * along_view, j * along_hips + y * along_view, height)
        self._head = self._along_aim(1.0, 0.0, 12.0)

    @property
    def posture(self) -> Posture:
        (x, y, z), size = self._head, self._size
        return Posture(*self._stances, (x * size, y * size, z * size))

    def limbs(self, radius: float, raises_arms: bool, tick: float, lowest: float = -math.inf) -> list[Limb]:
        """The head comes first. Limbs that are wholly below `lowest` may be left out.

        Between ticks a figure is drawn up to `tick` seconds behind, so its head trails by half of that.
        """
        (x, y, z), (east, north, up) = self._head, self._velocity
        trail = min(tick / 2, _LONGEST_TRAIL / (math.hypot(east, north, up) or 1.0))
        head = Limb("head", self._head, (x - east * trail, y - north * trail, z - up * trail), 13.0)
        size, width, limbs = self._size, radius / RADIUS, [head, self._torso()]
        if lowest < _HIPS * size + _THICKEST * width:
            limbs += self._legs()
        if raises_arms or lowest < (self._neck[2] - 10) * size + 16 * width:
            limbs += self._arms(raises_arms)
        if self._pose.progress:  # the hands reach up for a ledge, and then down on it
            limbs += self._both((28.0, 10.0, 8.0), (20.0, 14.0, -44.0), 18.0)
        if size == width == 1:
            return limbs
        return [
            Limb(part, (a * size, b * size, c * size), (d * size, e * size, f * size), thick * width)
            for part, (a, b, c), (d, e, f), thick in limbs
        ]

    def _torso(self) -> Limb:
        (x, y, z), (i, j, k) = self._pelvis, self._neck
        chest = (x + (i - x) * 0.72, y + (j - y) * 0.72, z + (k - z) * 0.72)
        waist = (x + (i - x) * 0.15, y + (j - y) * 0.15, z + (k - z) * 0.15)
        return Limb("torso", waist, chest, 20 - 3 * self._stances[2])

    def _legs(self) -> list[Limb]:
        (standing, crouched, prone), at = self._stances, self._from_feet
        foot = (
            -2 * crouched - 134 * prone,
            5 * standing + 10 * crouched + 15 * prone,
            6 + 6 * crouched + 2 * prone,
        )
        hip = (-9 * crouched - 60 * prone, 9 - 5 * standing, _HIPS * standing + 34 * crouched + 11 * prone)
        thick = 17 * standing + 24 * crouched + 14.5 * prone + 28 * crouched * prone
        legs = [
            Limb("legs", at(foot[0], side * foot[1], foot[2]), at(hip[0], side * hip[1], hip[2]), thick)
            for side in (1, -1)
        ]
        if self._walks:
            legs.append(
                self._swept(at(-5 - 120 * prone, 0.0, 18 - 10 * prone), 28 - 14 * prone, 24 - 4 * prone)
            )
            if standing > 0.5:
                pace = min(1.0, math.hypot(*self._velocity[:2]) / _SPRINT)
                legs.append(self._swept(at(-4.0, 0.0, 60 - 10 * pace), 12 + 11 * pace, 22.0))
        elif not self._pose.grounded and prone < 0.5:
            legs.append(Limb("legs", at(14.0, 4.0, 22.0), at(-22.0, -4.0, 16.0), 21.0))
            legs.append(Limb("legs", at(16.0, 0.0, 36 + 18 * standing), at(0.0, 0.0, hip[2]), 20.0))
        return legs

    def _swept(self, middle: Vec3, half: float, radius: float) -> Limb:
        """What the feet or the knees pass through in a stride."""
        (x, y, z), (east, north, _) = middle, self._velocity
        share = half / math.hypot(east, north)
        return Limb(
            "legs", (x + east * share, y + north * share, z), (x - east * share, y - north * share, z), radius
        )

    def _arms(self, raised: bool) -> list[Limb]:
        (_, crouched, prone), aimed = self._stances, self._along_aim
        if raised and prone > 0.5:
            return [
                Limb(ARM, aimed(-6.0, side * 20, -14.0), aimed(38.0, -6.0, -4.0), 16.0) for side in (1, -1)
            ]
        if raised:
            return [
                Limb(ARM, aimed(8.0, 16.0, -17.0), aimed(45.0, -8.0, -15.0), 15.0),
                Limb(ARM, aimed(-6.0, -22.0, -22.0), aimed(34.0, -13.0, -15.0), 15.0),
            ]
        if prone > 0.5:
            return self._both((-8.0, 28.0, -14.0), (32.0, 20.0, -20.0), 14.0)
        arms = self._both((-3.0, 20.0, -10.0), (3 + 15 * crouched, 22.0, -66 + 22 * crouched), 7.5)
        if self._walks or not self._pose.grounded or crouched:
            arms += self._both((-18.0, 21.0, -40.0), (22.0, 21.0, -42.0), 16.0)
        return arms

    def _both(self, start: Vec3, end: Vec3, radius: float) -> list[Limb]:
        """The left arm, measured from the neck, and its mirror image."""
        (a, b, c), (d, e, f), at = start, end, self._from_neck
        return [Limb(ARM, at(a, side * b, c), at(d, side * e, f), radius) for side in (1, -1)]

    def _along_aim(self, ahead: float, left: float, up: float) -> Vec3:
        level, rise = self._aim
        return self._from_neck(ahead * level - up * rise, left, ahead * rise + up * level)

    def _from_feet(self, ahead: float, left: float, up: float) -> Vec3:
        x, y = self._hips
        return (x * ahead - y * left, y * ahead + x * left, up)

    def _from_neck(self, ahead: float, left: float, up: float) -> Vec3:
        (x, y), (east, north, height) = self._view, self._neck
        return (east + x * ahead - y * left, north + y * ahead + x * left, height + up)


@functools.lru_cache(maxsize=1024)
def reach(radius: float, eye: float, standing_eye: float) -> float:
    """How far from its axis a figure can reach, whatever it aims at and however it moves."""
    size = max(standing_eye, eye) / EYE
    return max(63.0, 48 + 100 * _stances(eye / size, 0.0)[2]) * size + 16 * radius / RADIUS


def _stances(eye: float, progress: float) -> tuple[float, float, float]:
    if eye < _CROUCHED_EYE:
        prone = min(1.0, (_CROUCHED_EYE - eye) / (_CROUCHED_EYE - _PRONE_EYE))
        return 0.0, 1 - prone, prone
    tuck = max(0.0, min(1.0, progress / _TUCKED_FROM, (1 - progress) / (1 - _TUCKED_UNTIL)))
    crouched = max((EYE - eye) / (EYE - _CROUCHED_EYE), tuck * tuck * (3 - 2 * tuck))
    return 1 - crouched, crouched, 0.0
