"""Drawing a network from a seed."""

from __future__ import annotations

from random import Random

from gas.lab.scenario.model import Direction, Link

MAX_LATENCY = 1.0
"""Seconds, each way."""
MAX_LOSS = 0.3


def draw_link(random: Random) -> Link:
    """Of twelve links, one is perfect and three have only latency. Short delays are likelier than long ones."""
    share = random.randrange(12)
    if share == 0:
        return Link()
    latency = _up_to(random, MAX_LATENCY)
    if share <= 3:
        return Link(rtt=2 * latency)

    def sometimes(chance: float, most: float) -> float | None:
        return _up_to(random, most) if random.random() < chance else None

    asymmetric = random.random() < 0.2
    return Link(
        rtt=2 * latency,
        jitter=sometimes(0.6, min(latency, 0.2)),
        loss=sometimes(0.7, MAX_LOSS),
        duplication=sometimes(0.3, 0.5),
        reordering=sometimes(0.3, 0.5),
        up=Direction(latency=_up_to(random, MAX_LATENCY)) if asymmetric else Direction(),
    )


def _up_to(random: Random, most: float) -> float:
    """Mostly small, but one draw in twenty is the limit itself, since extremes find the most faults."""
    return most if random.random() < 0.05 else max(0.01, round(most * random.random() ** 2.5, 2))
