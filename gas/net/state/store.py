"""The stored players in memory, and the thread that keeps the file up with them."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Mapping

from gas._base.errors import FileError
from gas.net.names import folded
from gas.net.state.database import Database
from gas.net.state.players import StoredPlayer

RETRY_SECONDS = 1.0
_REPEAT_SECONDS = 60.0

_log = logging.getLogger("gas")


class Store:
    """Snapshots that wait for the disk are merged, the later over the earlier, which gives the later one's moment."""

    def __init__(self, database: Database) -> None:
        self.players = database.players
        self.names = {folded(player.name) for player in self.players.values()}
        self._database = database
        self._unwritten: dict[str, StoredPlayer] = {}
        self._failure: FileError | None = None
        """That of the last write."""
        self._is_closing = False
        self._reported: dict[str, float] = {}
        """When each cause of the last minute was logged."""
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._keep_writing, name="gas state", daemon=True)
        self._thread.start()

    def put(self, snapshot: Mapping[str, StoredPlayer]) -> None:
        changes = {id: player for id, player in snapshot.items() if self.players.get(id) != player}
        self.names.update(folded(player.name) for id, player in changes.items() if id not in self.players)
        self.players.update(changes)
        with self._changed:
            self._unwritten.update(changes)
            if changes:
                self._changed.notify()

    def now(self) -> float:
        """Real seconds. They decide only when players are written, which no world can observe."""
        return time.monotonic()

    def report(self, cause: str) -> None:
        """Log an error, and the same one again only after a minute."""
        now = time.monotonic()
        recent = {it: when for it, when in self._reported.items() if now < when + _REPEAT_SECONDS}
        self._reported = {cause: now} | recent  # a new dict, since both threads report
        if cause not in recent:
            _log.error("%s", FileError(self._database.path, cause))

    def close(self) -> None:
        """Write what is left, or raise."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join()
        try:
            if self._unwritten:
                self._database.write(self._unwritten)
        except FileError as error:
            raise FileError(error.path, f"{error.cause}; the players stay as they were last saved") from None
        finally:
            self._database.close()

    def _keep_writing(self) -> None:
        while (batch := self._next_batch()) is not None:
            try:
                self._database.write(batch)
            except FileError as error:
                with self._changed:
                    self._unwritten, self._failure = batch | self._unwritten, error
                self.report(f"{error.cause}; the server goes on, and will try again")
            else:
                if self._failure is not None:
                    self._failure, self._reported = None, {}
                    _log.warning("%s: the players are being saved again", self._database.path)

    def _next_batch(self) -> dict[str, StoredPlayer] | None:
        with self._changed:
            if self._failure is not None:
                self._changed.wait_for(lambda: self._is_closing, RETRY_SECONDS)
            self._changed.wait_for(lambda: self._unwritten or self._is_closing)
            if self._is_closing:
                return None
            batch, self._unwritten = self._unwritten, {}
            return batch
