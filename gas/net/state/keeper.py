"""When a server's players are saved.

A snapshot holds every player as of the end of one tick, so a trade is in it whole or not at all. A player who leaves
is captured at once, and joins the next snapshot: nothing can change actors that have despawned. Until then that
capture is what a rejoin gets.

One player never holds up the others. A field that cannot be encoded keeps its last saved value, and the rest of its
player is saved, so that the player's trades in anything else stay whole.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING

import attrs

from gas._core.catalog import Catalog
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._state.saves.capture import lent_effects
from gas._state.saves.unsaved import pending_timers
from gas.net import names
from gas.net.player import Player
from gas.net.state.players import CapturedPlayer, KeptPlayer, Outfit, StoredPlayer, cause_of

if TYPE_CHECKING:
    from gas.net.state.store import Store

INTERVAL = 3.0
"""Seconds between snapshots. Of the 5 s that a crash may lose, the rest is for encoding and for the disk."""
_ENCODING_SECONDS = 0.5


@attrs.define
class _Snapshot:
    waiting: list[tuple[str, CapturedPlayer]]
    departed: dict[str, CapturedPlayer]
    per_tick: int
    encoded: dict[str, StoredPlayer] = attrs.Factory(dict)


class Keeper:
    def __init__(self, store: Store, runtime: Runtime, catalog: Catalog, tick_rate: int) -> None:
        self.lost: str | None = None
        """Why a player has left without being wholly saved, if one has."""
        self._store, self._runtime, self._catalog, self._tick_rate = store, runtime, catalog, tick_rate
        self._present: dict[Player, KeptPlayer] = {}
        self._departed: dict[str, CapturedPlayer] = {}
        """By id, those who have left and are not yet in the store."""
        self._snapshot: _Snapshot | None = None
        self._ticks_left, self._due = 0, 0.0
        self._postpone()

    def find(self, id: str) -> StoredPlayer | None:
        captured = self._departed.get(id)
        return (captured and self._encode(id, captured)) or self._store.players.get(id)

    def is_taken(self, name: str, id: str) -> bool:
        if id in self._store.players or id in self._departed:
            return False
        name = names.folded(name)
        return name in self._store.names or any(
            names.folded(it.name) == name for it in self._departed.values()
        )

    def add(self, player: Player, outfits: dict[AbilitySystem, Outfit]) -> None:
        self._present[player] = kept = KeptPlayer(outfits, {})
        kept.bases = CapturedPlayer(player, kept, Counter()).bases

    def remove(self, player: Player) -> None:
        if (kept := self._present.pop(player, None)) is not None:
            self._report_timers(player)
            lent = lent_effects(self._runtime.actors.values())
            self._departed[player.id] = CapturedPlayer(player, kept, lent)
            self._ticks_left = 0

    def report(self, cause: str) -> None:
        self._store.report(cause)

    def end_tick(self) -> None:
        """The clock counts as well as the ticks, for a server that has fallen behind."""
        self._ticks_left -= 1
        is_late = self._store.now() >= self._due
        if self._snapshot is not None:
            self._go_on(self._snapshot, whole=is_late)
        elif self._ticks_left <= 0 or is_late:
            self._snapshot = self._capture()

    def finish(self, *, is_at_rest: bool) -> None:
        """Give the store the players as they are now, or if a change is half made, as they were last captured."""
        if self._snapshot is not None:
            self._go_on(self._snapshot, whole=True)
        if not is_at_rest:
            return self.report("a tick was cut short, so the players stay as they were last saved")
        for player in self._present:
            self._report_timers(player)
        snapshot = self._capture()
        snapshot.departed.update(snapshot.waiting)  # there will be no other chance for any of them
        self._departed = dict(snapshot.departed)
        return self._go_on(snapshot, whole=True)

    def _postpone(self) -> None:
        self._ticks_left, self._due = math.ceil(INTERVAL * self._tick_rate), self._store.now() + INTERVAL

    def _capture(self) -> _Snapshot:
        self._postpone()
        lent = lent_effects(self._runtime.actors.values())
        present = {it.id: CapturedPlayer(it, kept, lent) for it, kept in self._present.items()}
        everyone = list((self._departed | present).items())
        per_tick = math.ceil(len(everyone) / (_ENCODING_SECONDS * self._tick_rate))
        return _Snapshot(everyone, dict(self._departed), per_tick)

    def _go_on(self, snapshot: _Snapshot, *, whole: bool) -> None:
        for _ in range(len(snapshot.waiting) if whole else min(snapshot.per_tick, len(snapshot.waiting))):
            id, captured = snapshot.waiting.pop()
            if (stored := self._encode(id, captured)) is not None:
                snapshot.encoded[id] = stored
        if not snapshot.waiting:
            self._snapshot = None
            self._store.put(snapshot.encoded)
            for id, captured in snapshot.departed.items():
                if self._departed.get(id) is captured:
                    del self._departed[id]

    def _encode(self, id: str, captured: CapturedPlayer) -> StoredPlayer | None:
        has_left = self._departed.get(id) is captured
        try:
            stored, faults = captured.encode(self._catalog), captured.faults
        except Exception as error:  # a game's own classes are read here, and may raise anything
            stored = None
            faults = (f"{captured.name} cannot be saved: {cause_of(error)}; that player's last save stays",)
            if has_left:
                del self._departed[id]
        if faults:
            self.report("; ".join(faults))
            self.lost = "; ".join(faults) if has_left else self.lost
        return stored

    def _report_timers(self, player: Player) -> None:
        for actor in player.actors:
            for timer in pending_timers(self._runtime, actor._actor):
                self.report(f"{actor.name} is saved without {timer}; put the delay in an effect")
