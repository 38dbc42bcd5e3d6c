"""The public front."""

from __future__ import annotations

from os import PathLike
from typing import Any, Self, TypeVar

from gas._base.errors import FileError, UsageError
from gas.net.roster import Roster
from gas.net.server import Server
from gas.net.state.database import Database
from gas.net.state.keeper import Keeper
from gas.net.state.store import Store

T = TypeVar("T", bound=tuple[Any, ...])


class StateFile:
    """Keeps a server's players in an SQLite file, which is made if it is missing.

    Give it to a `Host`, or call `keep`. Close it after the host. A file that cannot be used raises `FileError`.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self._database = Database(path)
        self._store = Store(self._database)
        self._server: Server | None = None
        self._is_open = True

    @property
    def names(self) -> list[str]:
        """The names of the players who have been saved, sorted."""
        return sorted(player.name for player in self._store.players.values())

    def keep(self, server: Server) -> None:
        """Save and restore this server's players, in place of any earlier server's. Call it before anyone joins."""
        self._check_open()
        if server is self._server:
            return
        if not isinstance(server, Server):
            raise UsageError(f"`keep` takes a gas.net.Server, such as `lab.server`, not {server!r}")
        if server._roster.keeper is not None:
            raise UsageError("this server's players are already kept in another file")
        if server.world._runtime.interceptor is not None and type(server._roster) is Roster:
            raise UsageError("a lab's recording could not replay stored players; leave out `record`")
        if server.players:
            raise UsageError("a state file must be given to a server before any player joins")
        self._let_go()
        self._server = server
        server._roster.keeper = Keeper(
            self._store, server.world._runtime, server.game.catalog, server.tick_rate
        )

    def close(self) -> None:
        """Save the players, and free the file. It raises `FileError` if any could not be saved."""
        if self._is_open:
            if self._server is not None and self._server.world._runtime.chain:
                raise UsageError("a state file cannot be closed from inside an ability or a callback")
            self._is_open = False
            try:
                self._let_go()
            finally:
                self._store.close()

    def __enter__(self) -> Self:
        """Return the state file, and `close` it at the end of the `with` block."""
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _setting(self, name: str, default: T) -> T:
        self._check_open()
        value: T = self._database.setting(name, default)
        return value

    def _check_open(self) -> None:
        if not self._is_open:
            raise UsageError("this state file has been closed")

    def _let_go(self) -> None:
        server, self._server = self._server, None
        if server is not None and (keeper := server._roster.keeper) is not None:
            server._roster.keeper = None
            keeper.finish(is_at_rest=not server._is_in_tick)
            if keeper.lost is not None:
                raise FileError(self._database.path, keeper.lost)
