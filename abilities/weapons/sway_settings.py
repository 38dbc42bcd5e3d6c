"""How a weapon sways in the hands. `cues.sway` does the sums."""

from __future__ import annotations

from typing import Literal

import attrs

from gas import Curve
from gas.files import number


@attrs.frozen(kw_only=True)
class SwayChannel:
    """One cause of sway. Its drive points forward, left and up, and is 1 at the reference speed."""

    response: Literal["spring", "ease"] = "ease"
    """A spring overshoots and then settles. An ease never overshoots."""
    frequency: float = number(2.0, 0.01, 100)
    """How quickly it follows its drive, in Hz."""
    damping: float = number(0.5, 0.01, 0.99)
    """Of a spring: the lower, the longer it rings."""
    limit: float = number(1.0, 0, 100)
    """No axis goes further than this many times its `shift` and `turn`."""
    reference: float = number(600.0, 0.001, 1e6)
    """Degrees a second for look, and cm/s for move. For idle, the speed at which it has faded out."""
    shift: tuple[float, float, float] = number((0.0, 0.0, 0.0), -100, 100)
    """Centimetres forward, left and up."""
    turn: tuple[float, float, float] = number((0.0, 0.0, 0.0), -90, 90)
    """Degrees of yaw, pitch and roll. Yaw and roll follow the sideways drive, and pitch the upward one."""
    curve: Curve | None = None
    """From the size of the drive to the size of the response."""


@attrs.frozen(kw_only=True)
class SwaySettings:
    """A channel that is left out does nothing."""

    look: SwayChannel = SwayChannel()
    move: SwayChannel = SwayChannel()
    idle: SwayChannel = SwayChannel()
    idle_periods: tuple[float, float, float] = number((7.0, 5.3, 3.7), 0.01, 1000)
    """Seconds for one drift forward, left and up."""
    aiming_scale: float = number(0.25, 0, 1)
