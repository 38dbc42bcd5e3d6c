"""A repeating timer that ends with a block."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import gas


@contextmanager
def repeating(
    world: gas.World, callback: Callable[[], object], *, first: float, interval: Callable[[], float]
) -> Iterator[None]:
    """Call back after `first` seconds, and then every `interval()` seconds, until the block ends.

    A bare `world.after` would outlive the ability that made it.
    """
    timer: gas.Subscription

    @functools.wraps(callback)
    def fire() -> None:
        nonlocal timer
        timer = world.after(interval(), fire)  # first, so that an exception in the callback does not stop it
        callback()

    timer = world.after(first, fire)
    try:
        yield
    finally:
        timer.cancel()
