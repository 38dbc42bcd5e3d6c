"""Footsteps. Each comes from a notify of the body's animation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from cues.clips import LAND, PLANT


def footfall(notifies: Sequence[str], since_last: float, interval: float) -> Literal["step", "land"] | None:
    """The one sound, if any, that a frame's notifies make."""
    if since_last < interval:
        return None
    return "land" if LAND in notifies else "step" if PLANT in notifies else None
