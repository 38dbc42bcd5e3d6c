"""The part of a loadout that only the weapons' own abilities use."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import gas
from abilities.weapons.handling import Handling, SavedHandling

_NO_MAGAZINES: tuple[tuple[str, int], ...] = ()


class WeaponHands(gas.AttributeSet):
    """It comes and goes with the `Loadout`.

    Every round is in one place: the inventory, `Loadout.magazine` or `stowed`.
    """

    stowed = gas.Replicated(_NO_MAGAZINES, owner_only=True)
    """The rounds in each weapon that is carried and not in hand."""

    loaded = gas.Replicated(SavedHandling(), owner_only=True)
    """Heat and recoil as of the last load. It is written only then, since both sides work them out in play."""

    is_empty = gas.Replicated(False, transient=True)
    """Whether the weapon in hand has been thrown. It is all that other clients are told of ammunition."""

    choice: str | None = None
    """On the owner, the weapon that `Loadout.select` is asking to swap to."""

    @functools.cached_property
    def handling(self) -> Handling:
        return Handling(self.owner)

    def values_to_save(self) -> Mapping[gas.Replicated[Any], object]:
        return {WeaponHands.loaded: self.handling.saved()}
