"""The points at which a run could have gone another way, and which way it went.

A run asks `Choices` at each such point. The explorer answers from a timing, and reads afterwards what was asked,
from which it makes the timings to try next. Any other run answers at random from its seed.

| Key | Asks | Option 0 is |
|---|---|---|
| `at2` | At which tick the second ranged action comes | The first of its range |
| `order2` | Where it goes among the other actions of that tick | Where it is written |
| `up1@40` | What becomes of the message that the first client sends in the lab's tick 40 | It is left alone |
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import NamedTuple, TypeVar

import attrs

T = TypeVar("T")

FATES = ("", "lose", "delay")
"""The options for a message."""


class Choice(NamedTuple):
    tick: int
    """When it first makes a difference. Whether a choice is offered depends only on earlier ones."""
    key: str
    options: int
    chosen: int

    @property
    def is_fault(self) -> bool:
        return "@" in self.key


class Ranged(NamedTuple):
    """An action that can come at any of several ticks."""

    name: str
    first: int
    ticks: int
    chosen: int
    """Counted from `first`."""
    origin: int
    """The tick from which its author counts its time."""


@attrs.define
class Choices:
    given: Mapping[str, int] = attrs.Factory(dict)
    random: Random | None = None
    """Answers what is not given. With none, the answer is 0."""
    made: list[Choice] = attrs.Factory(list)
    ranged: list[Ranged] = attrs.Factory(list)
    fixed: Counter[int] = attrs.Factory(Counter)
    """How many actions of no range each tick has. All that a story does in one tick counts as one."""

    @classmethod
    def seeded(cls, seed: int) -> Choices:
        return cls(random=Random(f"choices/{seed}"))

    def choose(self, tick: int, key: str, options: int) -> int:
        default = 0 if self.random is None else self.random.randrange(options)
        self.made.append(Choice(tick, key, options, self.given.get(key, default) % options))
        return self.made[-1].chosen

    def choose_tick(self, now: int, name: str, first: int, last: int, origin: int) -> tuple[int, int]:
        """Give a new ranged action its number, counted from 1, and its tick."""
        number, ticks = len(self.ranged) + 1, last - first + 1
        chosen = self.choose(now, f"at{number}", ticks)
        self.ranged.append(Ranged(name, first, ticks, chosen, origin))
        return number, first + chosen

    def insert(self, now: int, number: int, action: T, actions: list[T], written: int) -> None:
        """Put a ranged action among those of its tick. `written` is the position that its author gave it."""
        places = len(actions) + 1
        actions.insert((written + self.choose(now, f"order{number}", places)) % places, action)
