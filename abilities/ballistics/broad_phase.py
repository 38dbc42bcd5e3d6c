"""Which of many segments come near any of many boxes. Only those need an exact query of the scene."""

from __future__ import annotations

from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

_SLACK: Final = 1.0
"""Boxes are grown by this many centimetres, so that no rounding hides a contact that the scene would find."""


def near_any(starts: Floats, ends: Floats, radii: Floats, boxes: Floats) -> Mask:
    """Points are columns, (3, n). `boxes` has the low and the high corners, (2, 3, m)."""
    reach = radii + _SLACK
    low = (np.minimum(starts, ends) - reach).astype(np.float32)
    high = (np.maximum(starts, ends) + reach).astype(np.float32)
    corners = boxes.astype(np.float32)[..., np.newaxis]
    overlapping = np.ones((boxes.shape[2], len(radii)), dtype=np.bool_)
    for axis in range(3):
        overlapping &= corners[0, axis] <= high[axis]
        overlapping &= corners[1, axis] >= low[axis]
    box, segment = np.divmod(np.flatnonzero(overlapping), len(radii))

    # A long slanting segment has far bigger bounds than itself, so the pairs that are left get a true test.
    start, reach, paired = starts.take(segment, axis=1), reach[segment], boxes.take(box, axis=2)
    crossing = crosses(start, ends.take(segment, axis=1), paired[0] - reach, paired[1] + reach)
    near = np.zeros(len(radii), dtype=np.bool_)
    near[segment[crossing]] = True
    return near


def crosses(starts: Floats, ends: Floats, low: Floats, high: Floats) -> Mask:
    """Whether each segment touches its box: it must be between all three pairs of faces at once."""
    along = ends - starts
    along[along == 0] = 1e-12
    to_low, to_high = (low - starts) / along, (high - starts) / along
    enters = np.minimum(to_low, to_high).max(axis=0)
    leaves = np.maximum(to_low, to_high).min(axis=0)
    touching: Mask = np.maximum(enters, 0) <= np.minimum(leaves, 1)
    return touching
