"""Which of many segments come near which of many boxes. Only those need an exact query of the scene."""

from __future__ import annotations

from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_SLACK: Final = 1.0
"""Boxes are grown by this many centimetres, so that no rounding hides a contact that the scene would find."""


def near_pairs(starts: Floats, ends: Floats, radii: Floats, boxes: Floats) -> tuple[Indices, Indices]:
    """The segment and the box of each pair. Points are columns, and `boxes` is by corner, axis and box."""
    reach = radii + _SLACK
    low, high = np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach

    # Testing each against each is the costly step, so a segment that has left the level skips it.
    least = boxes[0].min(axis=1, keepdims=True, initial=np.inf)
    most = boxes[1].max(axis=1, keepdims=True, initial=-np.inf)
    inside = np.flatnonzero(((least <= high) & (most >= low)).all(axis=0))
    lows, highs = (corner.take(inside, axis=1).astype(np.float32) for corner in (low, high))
    corners = boxes.astype(np.float32)[..., np.newaxis]
    overlapping = np.ones((boxes.shape[2], len(inside)), dtype=np.bool_)
    for axis in range(3):
        overlapping &= corners[0, axis] <= highs[axis]
        overlapping &= corners[1, axis] >= lows[axis]
    box, column = np.divmod(np.flatnonzero(overlapping), len(inside) or 1)
    segment = inside[column]

    # A long slanting segment has far bigger bounds than itself, so the pairs that are left get a true test.
    grown, paired = reach[segment], boxes.take(box, axis=2)
    crossing = _crosses(
        starts.take(segment, axis=1), ends.take(segment, axis=1), paired[0] - grown, paired[1] + grown
    )
    return segment[crossing], box[crossing]


def _crosses(starts: Floats, ends: Floats, low: Floats, high: Floats) -> NDArray[np.bool_]:
    """Whether each segment touches its box: it must be between all three pairs of faces at once."""
    along = ends - starts
    along[along == 0] = 1e-12
    to_low, to_high = (low - starts) / along, (high - starts) / along
    enters = np.minimum(to_low, to_high).max(axis=0)
    leaves = np.maximum(to_low, to_high).min(axis=0)
    touching: NDArray[np.bool_] = np.maximum(enters, 0) <= np.minimum(leaves, 1)
    return touching
