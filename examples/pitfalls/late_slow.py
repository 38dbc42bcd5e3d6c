"""A slowing zone changes speed only after a round trip. Here the level names an effect, and that is all."""

import gas
from abilities.locomotion import catalog, runner
from attributes import Mobility

__all__ = ["catalog", "runner", "wading"]

wading = gas.Effect(
    "wading", duration=gas.INFINITE, modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 0.5)]
)
