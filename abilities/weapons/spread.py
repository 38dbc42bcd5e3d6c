"""How far a bullet may stray from the centre of the view, and the heat that widens that."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from random import Random

import attrs

from attributes import Tags
from gas import Curve
from gas.files import FieldError, number
from gas.scene.vectors import Rotation, Vec3, rotate

WIDEST = 45.0
COOLING_STEP = 1 / 120
"""Cooling is summed in whole steps, so the heat does not depend on how often it is read."""
_INSTANT = 1e-6
"""Times closer than this are the same, so that rounding cools both machines alike."""


@attrs.frozen(kw_only=True)
class Spread:
    """Each curve is by heat, which runs from 0 to `max_heat`."""

    angle: Curve = Curve({0: 0})
    """Degrees from the centre of the cone to its edge."""
    heat_per_shot: Curve = Curve({0: 0})
    cooling: Curve = Curve({0: 1})
    """Heat lost in a second."""
    cooling_delay: float = number(0.15, 0, 3600)
    max_heat: float = number(1.0, 0, 1e6)
    exponent: float = number(1.0, 0.01, 100)
    """At 0.5 bullets cover the cone evenly. The higher, the more they keep to its centre."""
    aiming: float = number(1.0, 0, 100)
    still: float = number(1.0, 0, 100)
    crouched: float = number(1.0, 0, 100)
    prone: float = number(1.0, 0, 100)
    falling: float = number(1.0, 0, 100)

    def __attrs_post_init__(self) -> None:
        if not 0 <= min(self.angle.values) <= max(self.angle.values) <= WIDEST:
            raise FieldError("angle", f"this must be from 0 to {WIDEST:g} degrees at every heat")
        if min(self.heat_per_shot.values) < 0:
            raise FieldError("heat_per_shot", "this cannot be negative")
        if min(self.cooling.values) <= 0:
            raise FieldError("cooling", "this must be above 0 at every heat, or the weapon would stay hot")

    def cone(self, heat: float, has_tag: Callable[[str], bool]) -> float:
        falling = has_tag(Tags.FALLING)
        factors = (
            (self.aiming, has_tag(Tags.AIMING)),
            (self.still, not (falling or has_tag(Tags.MOVING))),
            (self.crouched, has_tag(Tags.CROUCHED)),
            (self.prone, has_tag(Tags.PRONE)),
            (self.falling, falling),
        )
        return min(WIDEST, self.angle(heat) * math.prod(factor for factor, holds in factors if holds))

    def deflect(self, view: Rotation, cone: float, random: Random) -> Vec3:
        """A direction within `cone` degrees of the view's."""
        off, around = math.radians(cone * random.random() ** self.exponent), random.uniform(0, math.tau)
        aside = math.sin(off)
        return rotate((math.cos(off), aside * math.cos(around), aside * math.sin(around)), view)


class Heat:
    """Of one weapon. The shooter and the server each keep it, and work it out when it is asked for."""

    def __init__(self, spread: Spread, heat: float = 0.0, cools_from: float = -math.inf) -> None:
        self._spread = spread
        self._heat = heat
        self._cooled_until = cools_from

    def at(self, now: float) -> float:
        while self._heat and self._cooled_until + COOLING_STEP <= now + _INSTANT:
            self._heat = max(0.0, self._heat - self._spread.cooling(self._heat) * COOLING_STEP)
            self._cooled_until += COOLING_STEP
        return self._heat

    def add_shot(self, now: float) -> None:
        spread, heat = self._spread, self.at(now)
        self._heat = min(spread.max_heat, heat + spread.heat_per_shot(heat))
        self._cooled_until = max(self._cooled_until, now + spread.cooling_delay)

    def state(self, now: float) -> tuple[float, float]:
        """The heat, and the seconds from now at which it cools from that."""
        cooled = copy.copy(self)
        return cooled.at(now), cooled._cooled_until - now
