"""Timing, and the shape of a result."""

import gc
import statistics
import time
from contextlib import contextmanager
from typing import NamedTuple


class Line(NamedTuple):
    what: str
    measured: str
    baseline: str = ""
    target: str = ""
    met: bool | None = None


def best_of(*works, calls, rounds=25):
    """Microseconds for one of the `calls` that each work makes.

    The works take turns, and each keeps its best round, so that a busy machine treats them alike.
    """
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            start = time.perf_counter()
            work()
            best[index] = min(best[index], time.perf_counter() - start)
    return [seconds / calls * 1e6 for seconds in best]


def against(what, ours, floor, most, name="floor"):
    ratio = ours / floor
    return Line(what, f"{ours:.3g} us, {ratio:.1f}x", f"{name} {floor:.3g} us", f"{most:g}x", ratio <= most)


def budget(what, seconds, milliseconds, scale):
    """The mean and the 99th percentile, against a budget scaled to this machine."""
    mean = statistics.fmean(seconds) * 1e3
    tail = statistics.quantiles(seconds, n=100)[98] * 1e3
    allowed = milliseconds * scale
    return Line(what, f"{mean:.2f} ms, p99 {tail:.2f} ms", "", f"{allowed:.2f} ms", mean <= allowed)


def timed(work, times):
    """Seconds of processor time for each call, with the garbage collector on."""
    seconds = []
    for _ in range(times):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return seconds


def timing(machine):
    """From now on, the processor time of each of its ticks goes into the list that this gives."""
    seconds, tick = [], machine.tick
    machine.tick = lambda: seconds.extend(timed(tick, 1))
    return seconds


@contextmanager
def frozen_heap():
    """Every machine's world shares this process, and no real machine would have to scan the others."""
    gc.collect()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
