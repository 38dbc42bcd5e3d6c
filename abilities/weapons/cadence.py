"""How fast a weapon fires. The shooter keeps to it exactly, and the server within a tolerance."""

from __future__ import annotations

import math
from typing import Literal

import attrs

from gas.files import FieldError, number


@attrs.frozen(kw_only=True)
class Firing:
    rate: float = number(least=1, most=1800)
    """Shots a minute."""
    mode: Literal["single", "burst", "automatic"] = "single"
    bullets: int = number(1, 1, 64)
    """In one cartridge."""
    burst: int = number(1, 1, 100)
    """Shots in a burst."""
    burst_pause: float = number(0.0, 0, 60)
    buffer: float = number(0.1, 0, 1)
    """A pull that is early by at most this many seconds fires as soon as it can."""
    rate_tolerance: float = number(0.1, 0.001, 1)
    """Seconds by which the server lets a shooter get ahead of the rate, in all."""
    longest_stall: float = number(3.0, 0, 10)
    """Seconds by which a shot may reach the server late, and still count from when it was fired."""

    def __attrs_post_init__(self) -> None:
        if self.mode == "burst" and self.burst < 2:
            raise FieldError("burst", "say how many shots a burst has, from 2")
        for field, given in (("burst", self.burst > 1), ("burst_pause", self.burst_pause)):
            if given and self.mode != "burst":
                raise FieldError(field, f'this needs mode = "burst", and the mode is "{self.mode}"')

    @property
    def interval(self) -> float:
        return 60 / self.rate


class Cadence:
    """When one actor's weapon is next due to fire.

    An early shot moves the next one on from when it was due, and not from when it came. So earliness adds
    up, and a tolerance can be spent only once.
    """

    def __init__(self, firing: Firing) -> None:
        self._firing = firing
        self._next_shot = self._next_pull = -math.inf
        self._left_in_burst = 0

    def early_by(self, now: float, *, first: bool) -> float:
        """Seconds until a shot is due. The `first` of a pull also waits for the pause after a burst."""
        return max(self._next_shot, self._next_pull if first or not self._left_in_burst else -math.inf) - now

    def hold_until(self, time: float) -> None:
        self._next_shot = max(self._next_shot, time)

    def add_shot(self, now: float, *, first: bool) -> None:
        firing = self._firing
        self._next_shot = max(self._next_shot, now) + firing.interval
        if first or not self._left_in_burst:
            self._left_in_burst = firing.burst
            self._next_pull = max(self._next_pull, now) + firing.burst * firing.interval + firing.burst_pause
        self._left_in_burst -= 1
