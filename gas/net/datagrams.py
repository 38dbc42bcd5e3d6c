"""Cutting one report of what moves into datagrams, in order of importance.

A link that is short of room carries only the first of them. So the player's own motion comes first, and the other
things take turns at the front.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from gas._state.codec import pack
from gas.net import wire

_GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Each report starts this share further round the list. A step of whole datagrams would starve some things on a
link that carries, say, every second report. This one is spread evenly over any such pattern."""
_ROOM = wire.DATAGRAM_BYTES - 17
"""The rest is for the kind of message, the ticks and the lengths of two lists."""


def packed_pose(actor: int | bytes, pose: bytes) -> bytes:
    """Two values of a datagram's array. They are packed once, for all who see the actor."""
    return pack((actor, pose))[1:]


def into_datagrams(
    ticks: tuple[int, int],
    motions: Sequence[object],
    poses: list[bytes],
    turn: int,
    join: Callable[[list[bytes]], bytes] = b"".join,
) -> Iterator[bytes]:
    """Each is [kind, *ticks, the player's own motions, then an actor's id and a pose for each thing].

    `ticks` are the present one, and how many have passed since the last state message.
    `turn` counts reports, and `join` turns poses into the bytes that are sent.
    A motion that is bigger than a datagram gets a message to itself.
    """
    own: list[object] = []
    used = 0
    for motion in motions:
        size = len(pack(motion))
        if own and used + size > _ROOM:
            yield pack((wire.POSES, *ticks, own))
            own, used = [], 0
        own.append(motion)
        used += size
    whole = join(poses)
    if used + len(whole) <= _ROOM:
        yield from [wire.opening((wire.POSES, *ticks, own), 2 * len(poses)) + whole] if own or poses else ()
        return
    first = int(turn * _GOLDEN_RATIO % 1 * len(poses))
    poses = poses[first:] + poses[:first]
    start, usual = 0, len(whole) / max(1, len(poses))
    while own or start < len(poses):
        count = min(len(poses) - start, max(0, int((_ROOM - used) / usual))) if poses else 0
        while len(body := join(poses[start : start + count])) > _ROOM - used and count:
            count -= 1
        yield wire.opening((wire.POSES, *ticks, own), 2 * count) + body
        own, used, start = [], 0, start + count
