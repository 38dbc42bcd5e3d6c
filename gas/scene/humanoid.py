"""The default hitboxes: a human figure that follows from a pawn's recent poses and the clock.

The server has no animation, and must be able to rewind. So all that moves a body far is worked out here: its stance,
the bend of its aim, its lean into a run, its tuck over a ledge, its stride and its kick. A renderer takes the stance,
the head and the feet from `Posture`, and adds only what stays inside the limbs.

Lengths are those of a figure whose eye is at 160 cm and whose capsule has a radius of 34, and are scaled for others.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from gas.scene.gestures import NO_GESTURE, Gesture
from gas.scene.legs import AT_REST, Stride, ankles, kick_weight, knee
from gas.scene.poses import PawnPose
from gas.scene.vectors import ZERO, Vec3, add, lerp, scale, wrap

EYE, RADIUS = 160.0, 34.0
_CROUCHED_EYE, _PRONE_EYE = 105.0, 35.0
_TUCKED_FROM, _TUCKED_UNTIL = 0.4, 0.7
"""The stretch of a path for which the figure is fully crouched."""
_LEAST_SPEED = 15.0
_CHEST_SHARE = 0.55
"""Of the aim's pitch."""
_LEAN, _MOST_LEAN = 0.017, 16.0
"""Degrees for each cm/s forward, and in all."""
_LONGEST_TRAIL = 12.0
_HIPS = 74.0
_HIGHEST_KNEE, _THICKEST = 86.0, 24.0
"""No leg reaches above the sum of these, except in a kick."""
_FULL_STRIDE = 60.0
"""The speed from which the feet are drawn wholly where the stride has them."""
_MOST_TWIST = 45.0
"""Degrees by which the hips can turn from the view, and again from there into a sideways run."""
_KICK_REACH = 95.0
_ARM_REACH = 65.0
"""From the neck, at any pitch."""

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
    ankles: tuple[Vec3, Vec3] = (ZERO, ZERO)
    """The left and the right, measured likewise."""
    legs: float = 0.0
    """How far the feet must be at `ankles`: 1 in a stride or a kick, and 0 at rest, in the air or lying down."""
    hips: float = 0.0
    """The yaw in which the knees point."""
    phase: float = 0.0
    """The share of the stride that has passed. The left foot lands at 0, and the right at 0.5."""


class Limb(NamedTuple):
    """A capsule round a line. Its ends are measured as a posture's head is."""

    part: str
    start: Vec3
    end: Vec3
    radius: float


class Humanoid:
    """A figure at one moment. Its parts are worked out on demand, since a line passes near few of them."""

    def __init__(
        self, pose: PawnPose, velocity: Vec3, standing_eye: float, gesture: Gesture = NO_GESTURE
    ) -> None:
        self._pose, self._velocity, self._size = pose, velocity, max(standing_eye, pose.eye) / EYE
        self._gesture = gesture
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
        thrust = back + 15 * kick_weight(gesture.kick) if gesture.kick else back
        self._pelvis = (i * thrust, j * thrust, height)
        along_hips = back + 9 * math.sin(lower) + 8.5 * math.sin(middle)
        along_view = 8.5 * math.sin(middle) + 30 * math.sin(upper)
        height += 9 * math.cos(lower) + 17 * math.cos(middle) + 30 * math.cos(upper)
        self._neck = (i * along_hips + x * along_view, j * along_hips + y * along_view, height)

    def posture(self, stride: Stride) -> Posture:
        size, (hips, (left, right)) = self._size, self._feet(stride)
        head, feet = scale(self._head, size), (scale(left, size), scale(right, size))
        return Posture(*self._stances, head, feet, self._leg_weight(stride), hips, stride.phase)

    def limbs(self, radius: float, raises_arms: bool, tick: float, stride: Stride = AT_REST) -> list[Limb]:
        """All of them, with the head first."""
        return self.trunk(radius, tick) + self.legs(radius, tick, stride) + self.arms(radius, raises_arms)

    def heights(self, radius: float) -> tuple[float, float, float]:
        """Nothing of the trunk is below the first or of the arms below the second, and no leg is above the third."""
        size, width = self._size, radius / RADIUS
        legs = math.inf if self._gesture.kick else _HIGHEST_KNEE * size + _THICKEST * width
        return (self._pelvis[2] - 5) * size - 20 * width, (self._neck[2] - 66) * size - 16 * width, legs

    def trunk(self, radius: float, tick: float) -> list[Limb]:
        """The head and the torso."""
        head = self._head
        return self._scaled([Limb("head", head, add(head, self._trail(tick)), 13.0), self._torso()], radius)

    def legs(self, radius: float, tick: float, stride: Stride) -> list[Limb]:
        legs = (
            self._jointed_legs(stride, self._trail(tick))
            if self._leg_weight(stride)
            else self._resting_legs()
        )
        return self._scaled(legs, radius)

    def arms(self, radius: float, raised: bool, lift: tuple[float, float] = (0.0, 0.0)) -> list[Limb]:
        """`lift` turns raised arms from the aim towards another pitch. It is a weight from 0 to 1, and that pitch."""
        pitch = math.radians(self._pose.pitch + (lift[1] - self._pose.pitch) * lift[0])
        aimed = functools.partial(self._along, (math.cos(pitch), math.sin(pitch)))
        arms = self._raised_arms(aimed) if raised else self._hanging_arms()
        if self._pose.progress:  # the hands reach up for a ledge, and then down on it
            arms += self._both((28.0, 12.0, 8.0), (18.0, 16.0, -44.0), 20.0)
        if self._gesture.left_hand == "reload":  # down to the belt
            arms.append(Limb(ARM, aimed(34.0, -8.0, -20.0), aimed(26.0, -5.0, -44.0), 12.0))
        elif self._gesture.left_hand == "plant":  # out and down
            arms.append(
                Limb(ARM, self._from_neck(33.0, 15.0, -22.0), self._from_neck(28.0, 6.0, -52.0), 18.0)
            )
        return self._scaled(arms, radius)

    def arm_sphere(self, radius: float) -> tuple[Vec3, float]:
        """The centre and the radius of a sphere that holds raised arms, however they are lifted."""
        return scale(self._neck, self._size), _ARM_REACH * max(self._size, radius / RADIUS)

    @property
    def _head(self) -> Vec3:
        return self._along(self._aim, 1.0, 0.0, 12.0)

    def _trail(self, tick: float) -> Vec3:
        """Between ticks a figure is drawn up to `tick` seconds behind, so its parts trail by half of that."""
        return scale(self._velocity, -min(tick / 2, _LONGEST_TRAIL / (math.hypot(*self._velocity) or 1.0)))

    def _scaled(self, limbs: list[Limb], radius: float) -> list[Limb]:
        size, width = self._size, radius / RADIUS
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

    def _leg_weight(self, stride: Stride) -> float:
        pose, (east, north, _), kick = self._pose, stride.velocity, self._gesture.kick
        if self._stances[2] or pose.progress:
            return 0.0
        speed = math.hypot(east, north) if pose.grounded else 0.0
        striding = speed / _FULL_STRIDE if speed >= _LEAST_SPEED else 0.0
        return min(1.0, max(striding, 12 * kick * (1 - kick)))

    def _feet(self, stride: Stride) -> tuple[float, tuple[Vec3, Vec3]]:
        """The yaw of the hips, and the ankles. In a sideways run the hips turn, or the legs would cross."""
        pose, (east, north, _) = self._pose, stride.velocity
        hips = pose.view_yaw - max(-_MOST_TWIST, min(_MOST_TWIST, wrap(pose.view_yaw - pose.yaw)))
        way = math.atan2(north, east) - math.radians(hips)
        pace = min(1.0, math.hypot(east, north) / _FULL_STRIDE)
        hips += _MOST_TWIST * pace * math.sin(way) * min(1.0, 1 + 2 * math.cos(way))
        return hips, ankles(stride, self._gesture.kick, self._size, self._stances[1], hips, pose.view_yaw)

    def _jointed_legs(self, stride: Stride, trail: Vec3) -> list[Limb]:
        """A thigh and a shin each. A shin ends a little ahead of its ankle, to hold the foot."""
        (hips, feet), (x, y, z), (i, j, k) = self._feet(stride), self._pelvis, trail
        east, north = math.cos(math.radians(hips)), math.sin(math.radians(hips))
        legs: list[Limb] = []
        shin = 15.0 if self._gesture.kick else 12.0  # a kick rocks the hips
        for side, (a, b, c) in zip((9, -9), feet, strict=True):
            hip = (x - north * side + i / 2, y + east * side + j / 2, z - 2 + k / 2)
            joint, foot = knee(hip, (a + i / 2, b + j / 2, c + k / 2), east, north)
            legs += Limb("legs", lerp(hip, joint, 0.2), joint, 12.0), Limb("legs", joint, foot, shin)
        return legs

    def _resting_legs(self) -> list[Limb]:
        """Standing, in the air or lying down. They are loose, since a renderer shuffles such feet as it likes."""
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
        if self._walks and prone:
            legs.append(
                self._crawl(at(-5 - 120 * prone, 0.0, 18 - 10 * prone), 28 - 14 * prone, 24 - 4 * prone)
            )
        elif not self._pose.grounded and prone < 0.5:
            legs.append(Limb("legs", at(14.0, 4.0, 22.0), at(-22.0, -4.0, 16.0), 21.0))
            legs.append(Limb("legs", at(16.0, 0.0, 36 + 18 * standing), at(0.0, 0.0, hip[2]), 20.0))
        return legs

    def _crawl(self, middle: Vec3, half: float, radius: float) -> Limb:
        """What the feet of a figure that is not upright pass through as it moves."""
        (x, y, z), (east, north, _) = middle, self._velocity
        share = half / math.hypot(east, north)
        return Limb(
            "legs", (x + east * share, y + north * share, z), (x - east * share, y - north * share, z), radius
        )

    def _raised_arms(self, aimed: Callable[[float, float, float], Vec3]) -> list[Limb]:
        if self._stances[2] > 0.5:
            return [
                Limb(ARM, aimed(-6.0, side * 20, -14.0), aimed(38.0, -6.0, -4.0), 16.0) for side in (1, -1)
            ]
        return [
            Limb(ARM, aimed(8.0, 16.0, -17.0), aimed(48.0, -10.0, -12.0), 15.0),
            Limb(ARM, aimed(-6.0, -22.0, -22.0), aimed(34.0, -13.0, -15.0), 15.0),
        ]

    def _hanging_arms(self) -> list[Limb]:
        _, crouched, prone = self._stances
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

    def _along(self, aim: tuple[float, float], ahead: float, left: float, up: float) -> Vec3:
        """From the neck, along an aim that is given as the cosine and the sine of its pitch."""
        level, rise = aim
        return self._from_neck(ahead * level - up * rise, left, ahead * rise + up * level)

    def _from_feet(self, ahead: float, left: float, up: float) -> Vec3:
        x, y = self._hips
        return (x * ahead - y * left, y * ahead + x * left, up)

    def _from_neck(self, ahead: float, left: float, up: float) -> Vec3:
        (x, y), (east, north, height) = self._view, self._neck
        return (east + x * ahead - y * left, north + y * ahead + x * left, height + up)


@functools.lru_cache(maxsize=1024)
def reach(radius: float, eye: float, standing_eye: float, kicks: bool = False) -> float:
    """How far from its axis a figure can reach, whatever it aims at and however it moves."""
    size = max(standing_eye, eye) / EYE
    return (
        max(_KICK_REACH if kicks else 63.0, 48 + 100 * _stances(eye / size, 0.0)[2]) * size
        + 16 * radius / RADIUS
    )


def _stances(eye: float, progress: float) -> tuple[float, float, float]:
    if eye < _CROUCHED_EYE:
        prone = min(1.0, (_CROUCHED_EYE - eye) / (_CROUCHED_EYE - _PRONE_EYE))
        return 0.0, 1 - prone, prone
    tuck = max(0.0, min(1.0, progress / _TUCKED_FROM, (1 - progress) / (1 - _TUCKED_UNTIL)))
    crouched = max((EYE - eye) / (EYE - _CROUCHED_EYE), tuck * tuck * (3 - 2 * tuck))
    return 1 - crouched, crouched, 0.0
