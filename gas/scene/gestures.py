"""The montages that move a limb out of the default hitboxes, remembered so that a rewound query can follow them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from gas._base.clock import FLICKS, to_flicks
from gas._core.abilities.montages import Animation, Performance
from gas._core.attributes.slot import Change
from gas._core.system import AbilitySystem
from gas._movement.track import HISTORY

Kind: TypeAlias = Literal["kick", "reload", "plant"]

_WORDS: dict[str, Kind] = {
    "shell": "reload",
    "reload": "reload",
    "kick": "kick",
    "plant": "plant",
    "totem": "plant",
}
"""The first of these that is in a montage's name decides, as it picks the clip in the kit's rig."""


class Gesture(NamedTuple):
    """What a figure's limbs are doing at one moment, beyond its stance and stride."""

    kick: float = 0.0
    """The share of a kick that has passed, or 0 outside one."""
    left_hand: Kind | None = None


NO_GESTURE = Gesture()


class _Span(NamedTuple):
    """In flicks on this machine's clock."""

    kind: Kind
    shown: Performance
    began: int
    ends: int


class Gestures:
    """One player's such montages of the last second. It listens until `close`, and costs nothing in between."""

    def __init__(self, player: AbilitySystem, on_kick: Callable[[], object]) -> None:
        self._player, self._on_kick, self._clock = player, on_kick, player._actor.runtime.clock
        self._spans: list[_Span] = []
        self.kick_ends = -math.inf
        self._add(player[Animation._montage])
        with player._actor.runtime.within(None):  # it must outlive an ability that respawns the player
            self._listening = player._actor.attributes.listen(Animation._montage, self._hear)

    def close(self) -> None:
        self._listening.cancel()

    def at(self, time: int) -> Gesture:
        gesture = NO_GESTURE
        for kind, shown, began, ends in self._spans:
            if began <= time < ends and kind == "kick":
                gesture = gesture._replace(
                    kick=(shown.start + (time - began) / FLICKS * shown.rate) / shown.length
                )
            elif began <= time < ends:
                gesture = gesture._replace(left_hand=kind)
        return gesture

    def _hear(self, change: Change[Performance | None]) -> None:
        """A cancel or a rejection ends a montage. So does a newer one, except that a kick goes on."""
        new, now = change.new, self._clock.now
        self._spans = [
            it
            if it.kind == "kick" and new and new.began > it.shown.began
            else it._replace(ends=min(it.ends, now))
            for it in self._spans
            if it.ends > now - HISTORY
        ]
        if self._add(new) == "kick":
            self._on_kick()

    def _add(self, shown: Performance | None) -> Kind | None:
        name = "" if shown is None else shown.name.casefold()
        kind = next((kind for word, kind in _WORDS.items() if word in name), None)
        if shown is not None and kind is not None:
            began = shown.began + (0 if self._player.is_local else shown.late)
            self._spans.append(
                _Span(kind, shown, began, began + to_flicks((shown.end - shown.start) / shown.rate))
            )
            self.kick_ends = self._spans[-1].ends if kind == "kick" else self.kick_ends
        return kind
