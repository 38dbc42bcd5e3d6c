"""Times the stages of interaction. The method that does a stage's work is marked with `@timed`."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, ParamSpec, TypeAlias, TypeVar, get_args

P = ParamSpec("P")
T = TypeVar("T")

Stage: TypeAlias = Literal["detect", "grant", "validate", "begin", "hold tick"]

_open_blocks: list[dict[str, list[float]]] = []


@contextmanager
def profiling() -> Iterator[dict[str, list[float]]]:
    """Time the stages of interaction inside a `with` block, on every machine of this process.

    The block gets a dict with a list for each stage, of the seconds that each call took.
    """
    _open_blocks.append({stage: [] for stage in get_args(Stage)})
    try:
        yield _open_blocks[-1]
    finally:
        _open_blocks.pop()


def timed(stage: Stage) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Report each call to the open `profiling` blocks. With none open, the clock is not read."""

    def decorate(method: Callable[P, T]) -> Callable[P, T]:
        @functools.wraps(method)
        def call(*arguments: P.args, **keywords: P.kwargs) -> T:
            if not _open_blocks:
                return method(*arguments, **keywords)
            start = time.perf_counter()
            try:
                return method(*arguments, **keywords)
            finally:
                seconds = time.perf_counter() - start
                for timings in _open_blocks:
                    timings[stage].append(seconds)

        return call

    return decorate
