"""Which of an ability's seeds a prediction window draws its random numbers from.

For each player, an ability has a row of seeds, and each accepted window that draws uses up one. A rejected key gives
its seed back, so a client cannot be rid of a bad roll by having a key rejected.

A client that makes a key while an earlier one is open takes the next seed, and tells the server which. If the earlier
key is then rejected, its seed has been skipped, and is the next to be used. So both sides always agree, and a
modified client can only put a roll off, by fewer than `MAX_LEAD` places.
"""

from __future__ import annotations

from typing import NamedTuple

MAX_LEAD = 8


class Draws(NamedTuple):
    reached: int = 0
    """Every seed from this one on is unused."""
    skipped: tuple[int, ...] = ()
    """So are these, in order."""

    @property
    def next(self) -> int:
        return self.skipped[0] if self.skipped else self.reached

    def allows(self, seed: int) -> bool:
        return (seed >= self.reached or seed in self.skipped) and seed < self.next + MAX_LEAD

    def after(self, seed: int) -> Draws:
        skipped = (*(it for it in self.skipped if it != seed), *range(self.reached, seed))
        return Draws(max(self.reached, seed + 1), skipped)

    def with_unused(self, seed: int) -> Draws:
        return Draws(self.reached, tuple(sorted({*self.skipped, seed})))
