"""When a server's players are saved.

A snapshot holds every player as of the end of one tick, so a trade is in it whole or not at all. A player who leaves
is captured at once, and joins the next snapshot: nothing can change actors that have despawned. Until then that
capture is what a rejoin gets.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import attrs

from gas._base.errors import GasError
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._state.saves.capture import lent_effects
from gas.net import names
from gas.net.player import Player
from gas.net.state.players import CapturedPlayer, Outfit, StoredPlayer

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
    def __init__(self, store: Store, runtime: Runtime, tick_rate: int) -> None:
        self.lost: str | None = None
        """Why a player has left unsaved, if one has."""
        self._store, self._runtime, self._tick_rate = store, runtime, tick_rate
        self._present: dict[Player, dict[AbilitySystem, Outfit]] = {}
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
        self._present[player] = outfits

    def remove(self, player: Player) -> None:
        if (outfits := self._present.pop(player, None)) is not None:
            lent = lent_effects(self._runtime.actors.values())
            self._departed[player.id] = CapturedPlayer(player, outfits, lent)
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
        snapshot = self._capture()
        snapshot.departed.update(snapshot.waiting)  # there will be no other chance for any of them
        self._departed = dict(snapshot.departed)
        return self._go_on(snapshot, whole=True)

    def _postpone(self) -> None:
        self._ticks_left, self._due = math.ceil(INTERVAL * self._tick_rate), self._store.now() + INTERVAL

    def _capture(self) -> _Snapshot:
        self._postpone()
        lent = lent_effects(self._runtime.actors.values())
        present = {it.id: CapturedPlayer(it, outfits, lent) for it, outfits in self._present.items()}
        everyone = list((self._departed | present).items())
        per_tick = math.ceil(len(everyone) / (_ENCODING_SECONDS * self._tick_rate))
        return _Snapshot(everyone, dict(self._departed), per_tick)

    def _go_on(self, snapshot: _Snapshot, *, whole: bool) -> None:
        for _ in range(len(snapshot.waiting) if whole else min(snapshot.per_tick, len(snapshot.waiting))):
            id, captured = snapshot.waiting.pop()
            if (stored := self._encode(id, captured)) is not None:
                snapshot.encoded[id] = stored
            elif snapshot.departed.get(id) is not captured:
                self._snapshot = None  # without this player it could hold half of a trade
                return
        if not snapshot.waiting:
            self._snapshot = None
            self._store.put(snapshot.encoded)
            for id, captured in snapshot.departed.items():
                if self._departed.get(id) is captured:
                    del self._departed[id]

    def _encode(self, id: str, captured: CapturedPlayer) -> StoredPlayer | None:
        """A player who has left can never be mended, and is given up, so that the others can be saved again."""
        try:
            return captured.encode()
        except Exception as error:  # a game's own classes are read here, and may raise anything
            cause = (
                f"{captured.name} cannot be saved: {error if isinstance(error, GasError) else repr(error)}"
            )
        if self._departed.get(id) is captured:
            del self._departed[id]
            self.lost = f"{cause}; that player's last save stays"
            self.report(self.lost)
        else:
            self.report(f"{cause}; nobody is saved until that is mended or the player leaves")
        return None
