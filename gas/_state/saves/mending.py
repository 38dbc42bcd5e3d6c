"""Saving all but the fields of an actor that cannot be saved, for a server that has nobody to raise an error to."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from gas._definitions.attributes import Attribute, Member
from gas._state.codec import pack
from gas._state.saves.capture import Saved
from gas._state.saves.format import MAX_BYTES, SaveCodec


def mend(saved: Saved, earlier: Mapping[Member[Any], Any], codec: SaveCodec) -> list[Member[Any]]:
    """Give the fields that cannot be encoded, and then the largest, their `earlier` values. Return those fields."""

    def size(value: object) -> float:
        try:
            return len(pack(codec.encode(value)))
        except Exception:  # a game's own classes are read here, and may raise anything
            return math.inf

    bases, mended = saved.state.bases, []
    sizes = {it: size(value) for it, value in bases.items() if not isinstance(it, Attribute)}
    for field in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if sum(sizes.values()) <= MAX_BYTES / 2:  # the rest is room for its effects
            break
        if (value := earlier.get(field, field.default)) is not bases[field]:
            bases[field], sizes[field] = value, size(value)
            mended.append(field)
    return mended
