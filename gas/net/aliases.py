"""Short numbers for actors and names, under rules of visibility.

Numbers that all clients shared would count what each was not told of. So every connection has its own, which count
only what it has been sent. An item is still packed once, with a *blank* for each number, and is filled in for each.

Poses go by datagram, and can overtake the state message that gives a number to another actor. So a number rests before
it is used again, and a client ignores the poses of a datagram that is that far from its latest state.
"""

from __future__ import annotations

import functools
import hashlib
import re
import secrets
from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from operator import itemgetter

from gas._base.clock import FLICKS
from gas._state.codec import pack

REST = 5 * FLICKS

_MARK = secrets.token_hex(12).encode()
"""It is never sent, so no player can put it in a value."""
_BLANK = re.compile(rb"\xc4\x20(" + _MARK + rb".{8})", re.DOTALL)


def blank(key: int) -> bytes:
    """What is packed in place of a number. The key is an actor's id, or `key_of` a name."""
    return _MARK + key.to_bytes(8)


def key_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) | 1 << 63


class Aliases:
    """One connection's, on the server."""

    def __init__(self) -> None:
        self.packed: dict[bytes, bytes] = {}
        """For each blank, its number."""
        self._names, self._unused = count(), count(1)  # 0 is nobody
        self._actors: dict[int, int] = {}
        self._resting: deque[tuple[int, int]] = deque()
        self._free: list[int] = []

    def fill(self, data: bytes) -> bytes:
        template, numbers = template_of(data)
        return template % numbers(self.packed)

    def add_name(self, key: int) -> int:
        self.packed[blank(key)] = pack(number := next(self._names))
        return number

    def add_actor(self, id: int, now: int) -> None:
        while self._resting and self._resting[0][0] <= now - REST:
            heappush(self._free, self._resting.popleft()[1])
        if id not in self._actors:
            self._actors[id] = number = heappop(self._free) if self._free else next(self._unused)
            self.packed[blank(id)] = pack(number)

    def remove_actor(self, id: int, now: int) -> None:
        self._resting.append((now, self._actors.pop(id)))
        del self.packed[blank(id)]


@functools.lru_cache(maxsize=256)
def template_of(data: bytes) -> tuple[bytes, Callable[[dict[bytes, bytes]], object]]:
    pieces = _BLANK.split(data)
    template = b"%b".join([piece.replace(b"%", b"%%") for piece in pieces[::2]])
    return template, itemgetter(*pieces[1::2]) if pieces[1:] else lambda _: ()
