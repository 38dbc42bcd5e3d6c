"""The bounds on what a player can do to a server."""

from __future__ import annotations

import attrs

from gas._base.clock import FLICKS
from gas._base.errors import UsageError, finite


@attrs.frozen(kw_only=True)
class Limits:
    """The server's bounds on each player's lag and traffic. Each client is sent them, and keeps within them."""

    max_lag: float = 0.25
    """Seconds by which a player's timeline may trail, or lead, the usual delay."""
    max_delay: float = 3.0
    """The longest round trip, in seconds, that the server takes as usual. Beyond it, commands run late."""
    max_rewind: float = 1.0
    """Seconds by which the server looks back, at most, to judge an aim in the world that the player saw."""
    key_wait: float = 0.5
    """Seconds, on top of the usual delay, for which a window waits for its key, or a key for its window."""
    open_keys: int = 64
    """How many of a client's predictions may wait for a verdict at once. The client refuses further activations."""
    commands_per_second: int = 600
    """The rate of commands above which a client is disconnected. An honest client stops at half.

    Commands are counted by their timestamps, and a burst of as many is allowed.
    """
    bytes_per_second: int = 64_000
    """The same limit for the bytes of those commands."""
    unread_messages: int = 256
    """How many of one connection's messages may wait to be read. Further ones are dropped."""
    backlog_bytes: int = 2**23
    """How many bytes may be sent to a client and not acknowledged, before it is disconnected."""

    def __attrs_post_init__(self) -> None:
        for name, value in attrs.asdict(self).items():
            if not 0 < finite(name, value) <= 1e9:
                raise UsageError(f"the limit {name} must be above 0 and at most a billion, not {value}")
        if self.max_rewind > 1:
            raise UsageError(f"the server remembers 1 s, so max_rewind cannot be {self.max_rewind:g}")


class Allowance:
    """A token bucket that fills with a player's own time."""

    __slots__ = ("_left", "_most", "_rate", "_time")

    def __init__(self, per_second: float, now: int, burst: float | None = None) -> None:
        self._rate = per_second
        self._most = self._left = per_second if burst is None else burst
        self._time = now

    def left(self, now: int) -> float:
        if now > self._time:
            left = self._left + self._rate * (now - self._time) / FLICKS
            self._left = left if left < self._most else self._most
            self._time = now
        return self._left

    def spend(self, now: int, amount: int = 1) -> bool:
        """Take some, and say whether there was as much to take."""
        self._left = self.left(now) - amount
        return self._left >= 0
