"""Cutting one report of what moves into datagrams, in order of importance.

A link that is short of room carries only the first of them. So the player's own motion comes first, and the other
things take turns at the front.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gas._state.codec import pack

_GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Each report starts this share further round the list. A step of whole datagrams would starve some things on a
link that carries, say, every second report. This one is spread evenly over any such pattern."""
_LIST_BYTES = 3
"""The most that the length of the list of motions takes."""


class Report(NamedTuple):
    """One thing's pose, and the bytes that it takes in a datagram."""

    actor: int
    pose: bytes
    size: int

    @classmethod
    def of(cls, actor: int, pose: bytes) -> Report:
        return cls(actor, pose, len(pack(actor)) + len(pack(pose)))


def into_datagrams(
    tick: int, motions: Sequence[object], others: list[Report], room: int, turn: int
) -> Iterator[list[object]]:
    """Each is [tick, the player's own motions, then an actor's id and a pose for each thing].

    `turn` counts reports. A motion that is bigger than `room` gets a datagram to itself.
    """
    room -= len(pack(tick)) + _LIST_BYTES
    own: list[object] = []
    poses: list[object] = []
    used = 0
    for motion in motions:
        size = len(pack(motion))
        if own and used + size > room:
            yield [tick, own]
            own, used = [], 0
        own.append(motion)
        used += size
    if used + sum(report.size for report in others) > room:
        first = int(turn * _GOLDEN_RATIO % 1 * len(others))
        others = others[first:] + others[:first]
    for actor, pose, size in others:
        if used + size > room:
            yield [tick, own, *poses]
            own, poses, used = [], [], 0
        poses += actor, pose
        used += size
    if used:
        yield [tick, own, *poses]
