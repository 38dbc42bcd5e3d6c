"""Short numbers for actors and names, under rules of visibility.

Numbers that all clients shared would count what each was not told of. So every connection has its own, which count
only what it has been sent. An item is still packed once, as a template with a *blank* for each number. A connection
fills in all the blanks of a message at once.

Poses go by datagram, and can overtake the state message that gives a number to another actor. So a number rests before
it is used again, and a client ignores the poses of a datagram that is that far from its latest state.
"""

from __future__ import annotations

import hashlib
import re
import secrets
from collections import deque
from heapq import heappop, heappush
from itertools import count

from gas._base.clock import FLICKS
from gas._state.codec import pack

REST = 5 * FLICKS

_MARK = secrets.token_hex(12).encode()
"""It is never sent, so no player can put it in a value."""
_BLANK = re.compile(rb"\xc4\x28" + _MARK + rb"(.{16})")


def blank(key: int) -> bytes:
    """What is packed in place of a number. The key is an actor's id, or `key_of` a name."""
    return _MARK + b"%016x" % key


def template_of(data: bytes) -> bytes:
    """Packed data, with its blanks as the named fields of a format string."""
    pieces = _BLANK.split(data.replace(b"%", b"%%"))
    pieces[1::2] = [b"%%(%b)b" % key for key in pieces[1::2]]
    return b"".join(pieces)


def key_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) | 1 << 63


class Aliases:
    """One connection's, on the server."""

    def __init__(self) -> None:
        self._packed: dict[bytes, bytes] = {}
        """For each blank, its number."""
        self._names, self._unused = count(), count(1)  # 0 is nobody
        self._actors: dict[int, int] = {}
        self._leaving: list[int] = []
        self._resting: deque[tuple[int, int]] = deque()
        self._free: list[int] = []

    def fill(self, template: bytes) -> bytes:
        return template % self._packed

    def add_name(self, key: int) -> int:
        self._packed[b"%016x" % key] = pack(number := next(self._names))
        return number

    def add_actor(self, id: int, now: int) -> None:
        while self._resting and self._resting[0][0] <= now - REST:
            heappush(self._free, self._resting.popleft()[1])
        if id not in self._actors:
            self._actors[id] = number = heappop(self._free) if self._free else next(self._unused)
            self._packed[b"%016x" % id] = pack(number)

    def remove_actor(self, id: int, now: int) -> None:
        """Its blank can still be filled until `end_message`."""
        self._resting.append((now, self._actors.pop(id)))
        self._leaving.append(id)

    def end_message(self) -> None:
        while self._leaving:
            del self._packed[b"%016x" % self._leaving.pop()]
