"""The recent poses of one thing. A client interpolates between them, and the server rewinds along them."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from typing import Generic, Protocol, Self, TypeVar

from gas._base.clock import FLICKS

HISTORY = FLICKS
"""How far back a track goes."""
_LONGEST_GUESS = FLICKS // 5


class Pose(Protocol):
    def jumps_to(self, other: Self) -> bool:
        """Whether a teleport lies between the two, so that there is no velocity from one to the other."""

    def towards(self, other: Self, part: float) -> Self:
        """The pose at a share of the way to a later one, from 0 to 1."""


P = TypeVar("P", bound=Pose)


class Track(Generic[P]):
    """Poses by time. Beyond either end, `at` gives that end's."""

    def __init__(self, time: int, pose: P) -> None:
        self._times = [time]
        self._poses = [pose]
        self._held = True

    @property
    def end(self) -> int:
        return self._times[-1]

    def add(self, time: int, pose: P, gap: int, held: bool) -> None:
        """Add a sample, unless a later one has come. `gap` is the usual time between two.

        A pose that is `held` is one of rest, and lasts until `gap` before the next sample. After any other, a
        longer gap means that samples were lost, and the whole of it is interpolated.
        """
        times, poses = self._times, self._poses
        if time < times[-1]:
            return
        if time == times[-1]:
            poses[-1] = pose
        else:
            if self._held and time - gap > times[-1]:
                times.append(time - gap)
                poses.append(poses[-1])
            times.append(time)
            poses.append(pose)
            while times[1] < time - HISTORY:
                del times[0], poses[0]
        self._held = held

    def since(self, time: int, until: float = math.inf) -> list[P]:
        """The samples between which every pose from then on lies."""
        times = self._times
        return self._poses[max(0, bisect_right(times, time) - 1) : bisect_left(times, until) + 1]

    def about(self, time: int) -> tuple[P, P]:
        """The samples on either side of a time."""
        poses, index = self._poses, bisect_left(self._times, time)
        return poses[index - 1 if index else 0], poses[index if index < len(poses) else -1]

    def ahead(self, time: int) -> P | None:
        """Past the end of one that was still moving, the pose if it has gone on as it was. Otherwise None."""
        times, poses = self._times, self._poses
        if self._held or not times[-1] < time <= times[-1] + _LONGEST_GUESS or len(times) < 2:
            return None
        part = (time - times[-2]) / (times[-1] - times[-2])
        return poses[-2].towards(poses[-1], part)

    def at(self, time: int) -> tuple[P, float]:
        """The pose, and a rate for its velocity.

        The rate turns the difference between the samples `about` that time into a change per second. It is 0 at
        a teleport, and beyond either end.
        """
        times, index = self._times, bisect_left(self._times, time)
        if not 0 < index < len(times):
            return self._poses[-1 if index else 0], 0.0
        (since, until), (pose, later) = times[index - 1 : index + 1], self._poses[index - 1 : index + 1]
        between = pose.towards(later, (time - since) / (until - since))
        return between, 0.0 if pose.jumps_to(later) else FLICKS / (until - since)
