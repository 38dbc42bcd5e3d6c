"""Which of many segments come near which of many boxes. Only those need an exact query of the scene."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gas.scene import Bounds, Solid
from gas.scene.vectors import rotate

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_SLACK: Final = 1.0
"""Boxes are grown by this many centimetres, so that no rounding hides a contact that the scene would find."""

# A table of boxes has a column for each, and these rows: its bounds, its own half size, and its yaw.
_LOW: Final = slice(0, 3)
_HIGH: Final = slice(3, 6)
_HALF: Final = slice(6, 9)
_COSINE, _SINE = 9, 10


def boxes_of(bounds: Sequence[Bounds]) -> Floats:
    boxes = np.zeros((_SINE + 1, len(bounds)))
    boxes[:6] = np.reshape(bounds, (-1, 6)).T
    boxes[_HALF], boxes[_COSINE] = (boxes[_HIGH] - boxes[_LOW]) / 2, 1
    return boxes


def turned_boxes_of(solids: Sequence[Solid]) -> Floats:
    """A wall at an angle fills little of its bounds, so a solid that is upright keeps its own box."""
    boxes = boxes_of([solid.bounds for solid in solids])
    for box, solid in zip(boxes.T, solids, strict=True):
        if solid.rotation[1] == solid.rotation[2] == 0:
            box[_HALF] = solid.shape.half
            box[_COSINE], box[_SINE], _ = rotate((1.0, 0.0, 0.0), solid.rotation)
    return boxes


def near_pairs(starts: Floats, ends: Floats, radii: Floats, boxes: Floats) -> tuple[Indices, Indices]:
    """The segment and the box of each pair. Points are columns."""
    reach = radii + _SLACK
    segment, box = _overlapping(np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach, boxes)
    crossing = (
        entries(
            starts.take(segment, axis=1), ends.take(segment, axis=1), boxes.take(box, axis=1), reach[segment]
        )
        <= 1
    )
    return segment[crossing], box[crossing]


def entries(starts: Floats, ends: Floats, boxes: Floats, margin: Floats | float = 0.0) -> Floats:
    """For pairs of a segment and a box, the share of the way at which it enters. Infinite if it does not.

    To be inside, it must be between all of the box's pairs of faces at once.
    """
    start, half = _seen_from(boxes, starts), boxes[_HALF] + margin
    along = _seen_from(boxes, ends) - start
    along[along == 0] = 1e-12
    to_low, to_high = (-half - start) / along, (half - start) / along
    enters = np.minimum(to_low, to_high).max(axis=0, initial=0)
    leaves = np.maximum(to_low, to_high).min(axis=0, initial=1)
    return np.where(enters < leaves, enters, np.inf)


def _overlapping(low: Floats, high: Floats, boxes: Floats) -> tuple[Indices, Indices]:
    """Sweep and prune: once segments are sorted along X, those that may overlap a box are one run of them."""
    least, most = boxes[_LOW], boxes[_HIGH]
    outer = least.min(axis=1, keepdims=True, initial=np.inf), most.max(axis=1, keepdims=True, initial=-np.inf)
    inside = ((high >= outer[0]) & (low <= outer[1])).all(axis=0).nonzero()[0]
    order = inside.take(low[0].take(inside).argsort())
    (west, south, bottom), (east, north, top) = low.take(order, axis=1), high.take(order, axis=1)
    last = west.searchsorted(most[0], side="right")
    counts = last - west.searchsorted(least[0] - (east - west).max(initial=0))
    # The runs are laid end to end. Each entry is a segment's rank along X.
    ends = counts.cumsum()
    rank = (last - ends).repeat(counts)
    rank += np.arange(len(rank))
    kept = (
        (least[1].repeat(counts) <= north.take(rank)) & (most[1].repeat(counts) >= south.take(rank))
    ).nonzero()[0]
    rank, box = rank.take(kept), ends.searchsorted(kept, side="right")
    level = (least[2].take(box) <= top.take(rank)) & (most[2].take(box) >= bottom.take(rank))
    return order.take(rank[level]), box[level]


def _seen_from(boxes: Floats, points: Floats) -> Floats:
    x, y, z = points - (boxes[_LOW] + boxes[_HIGH]) / 2
    return np.array((x * boxes[_COSINE] + y * boxes[_SINE], y * boxes[_COSINE] - x * boxes[_SINE], z))
