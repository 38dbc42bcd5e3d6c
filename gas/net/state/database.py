"""A state file on disk. `docs/multiplayer/stored-players.md` has the format."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import stat
import threading
import zlib
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from gas._base.errors import FileError
from gas._state.codec import MALFORMED, pack, unpack
from gas.net.state.players import StoredPlayer

VERSION = 1
_APPLICATION = int.from_bytes(b"gasS", "big")
_TABLES = (
    "CREATE TABLE players (id TEXT PRIMARY KEY, name TEXT NOT NULL, actors BLOB NOT NULL, crc INTEGER NOT NULL)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL, crc INTEGER NOT NULL)",
)
_NOT_OURS = "it is not a state file of gas, or its start is damaged; it is left as it is"
_DAMAGED = "it is damaged ({}); it is left as it is, so put a backup in its place"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "it is in use, perhaps by another server",
    sqlite3.SQLITE_NOTADB: _NOT_OURS,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,
    sqlite3.SQLITE_FULL: "it cannot be written: the disk is full",
    sqlite3.SQLITE_IOERR: "it cannot be read or written: the disk has failed, or is over a quota ({})",
    sqlite3.SQLITE_READONLY: "it cannot be written: it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened: check its permissions and its folder's",
}


class Database:
    """It reads and checks the whole file as it opens, and holds the file's lock until it is closed."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = path
        self._place = os.path.abspath(path)
        self._lock = threading.Lock()
        with self._naming_the_cause(), contextlib.ExitStack() as on_failure:
            # Never open a file that is there: to close it would drop this process's locks on it.
            with contextlib.suppress(FileExistsError):
                os.close(os.open(self._place, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            self._stat = os.stat(self._place)
            if not stat.S_ISREG(self._stat.st_mode):
                raise FileError(path, "it is not a file")
            self._sql = sqlite3.connect(self._place, timeout=0, isolation_level=None, check_same_thread=False)
            on_failure.callback(self._sql.close)
            self._sql.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._sql.execute("PRAGMA synchronous = FULL")
            with self._transaction():
                if os.stat(self._place).st_size == 0:
                    self._create()
                self._check()
                self.players, self._settings = self._read()
                self._make_private()
            on_failure.pop_all()

    def write(self, players: Mapping[str, StoredPlayer]) -> None:
        """All of them, or none."""
        rows = [_with_crc(id, player.name, pack(player.actors)) for id, player in players.items()]
        with self._naming_the_cause(), self._transaction():
            if not (os.path.exists(self._place) and os.path.samestat(self._stat, os.stat(self._place))):
                raise FileError(self.path, "it has been moved or deleted; put it back")
            self._sql.executemany("INSERT OR REPLACE INTO players VALUES (?, ?, ?, ?)", rows)

    def setting(self, name: str, default: object) -> Any:
        """The stored value. If there is none, `default` is stored."""
        if name not in self._settings:
            with self._naming_the_cause(), self._transaction():
                self._sql.execute("INSERT INTO settings VALUES (?, ?, ?)", _with_crc(name, pack(default)))
            self._settings[name] = default
        return self._settings[name]

    def close(self) -> None:
        self._sql.close()

    def _create(self) -> None:
        self._sql.execute(f"PRAGMA application_id = {_APPLICATION}")
        self._sql.execute(f"PRAGMA user_version = {VERSION}")
        for table in _TABLES:
            self._sql.execute(table)

    def _check(self) -> None:
        if self._ask("application_id") != _APPLICATION:
            raise FileError(self.path, _NOT_OURS)
        if (version := self._ask("user_version")) > VERSION:
            raise FileError(
                self.path, f"it is of version {version}, newer than this gas reads ({VERSION}); upgrade gas"
            )
        if (verdict := self._ask("integrity_check(1)")) != "ok":
            raise FileError(self.path, _DAMAGED.format(verdict.splitlines()[-1]))

    def _ask(self, pragma: str) -> Any:
        return self._sql.execute(f"PRAGMA {pragma}").fetchall()[0][0]

    def _read(self) -> tuple[dict[str, StoredPlayer], dict[str, Any]]:
        try:
            players = {id: StoredPlayer.read((name, unpack(it))) for id, name, it in self._rows("players")}
            return players, {name: unpack(value) for name, value in self._rows("settings")}
        except FileError:
            raise
        except MALFORMED:
            raise FileError(self.path, _DAMAGED.format("a row has the wrong shape")) from None

    def _rows(self, table: str) -> Iterator[tuple[Any, ...]]:
        """SQLite checks how its pages fit together, and not what they hold."""
        for row in self._sql.execute(f"SELECT * FROM {table}").fetchall():
            if _with_crc(*row[:-1]) != row:
                cause = f"the row {str(row[0])[:64]!r} of {table} does not match its checksum"
                raise FileError(self.path, _DAMAGED.format(cause))
            yield row[:-1]

    def _make_private(self) -> None:
        """A copy from a backup may have come with wider permissions."""
        if os.name == "posix" and self._stat.st_mode & 0o077:
            for path in (self._place, f"{os.path.realpath(self._place)}-journal"):
                with contextlib.suppress(FileNotFoundError):
                    os.chmod(path, 0o600)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._sql:
            self._sql.execute("BEGIN EXCLUSIVE")
            yield

    @contextlib.contextmanager
    def _naming_the_cause(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FileError(self.path, f"it cannot be used: {error.strerror}") from None
        except UnicodeError:
            raise FileError(self.path, _DAMAGED.format("it holds malformed text")) from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            cause = _CAUSES.get(code, "it cannot be used: {}")
            raise FileError(self.path, cause.format(str(error)[:200])) from None


def _with_crc(*values: object) -> tuple[object, ...]:
    return (*values, zlib.crc32(pack(values)))
