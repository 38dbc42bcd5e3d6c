"""Crossfades. A stack holds what is playing, last, over what is still fading out. Its weights add up to 1."""

from __future__ import annotations

import math
from typing import Generic, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


class Blended(NamedTuple, Generic[T]):
    what: T
    weight: float = 1.0
    part: float = 0.0
    """How far through it is, from 0 to 1, if it is a clip. One that is fading out stays where it was."""


Stack: TypeAlias = tuple[Blended[T], ...]


def fade(stack: Stack[T], chosen: T, amount: float, part: float = 0.0, *, again: bool = False) -> Stack[T]:
    """Give `chosen` so much more of the weight. With `again` it fades in anew, even over itself."""
    if not stack:
        return (Blended(chosen, 1.0, part),)
    top = stack[-1]
    if top.what != chosen or again:
        below, before = stack, 0.0
    elif top.weight == 1 and top.part == part:
        return stack
    else:
        below, before = stack[:-1], top.weight
    weight = before + amount
    if weight >= 1:
        return (Blended(chosen, 1.0, part),)
    left = (1 - weight) / (1 - before)
    fading = [Blended(it.what, it.weight * left, it.part) for it in below if it.weight > 1e-6]
    return (*fading, Blended(chosen, weight, part))


def weight_of(stack: Stack[T], what: T) -> float:
    return sum(it.weight for it in stack if it.what == what)


def approach(value: float, goal: float, most: float) -> float:
    return goal if abs(goal - value) <= most else value + math.copysign(most, goal - value)


def ease(seconds: float, rate: float) -> float:
    """The part of a gap that closes in this time, at any frame rate."""
    return 1 - math.exp(-rate * seconds)


def smooth(part: float) -> float:
    """From 0 to 1, starting and ending at rest."""
    return part * part * (3 - 2 * part)
