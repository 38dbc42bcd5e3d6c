"""Replaying a real server's run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from gas._base.errors import GasError
from gas._base.trace import TraceEvent
from gas._core.observers import Tracer
from gas._state.codec import MALFORMED, expect, pack
from gas.lab.call_recorder import CallRecorder
from gas.lab.checker import check_server
from gas.lab.checker.findings import Finding
from gas.lab.lives import TraceWithLives
from gas.lab.recorder.steps import Call
from gas.lab.recording.driver import Driver, Unplayable
from gas.lab.recording.served import HostCues
from gas.net import Game, Player, Server, wire


class _NullLink:
    backlog = 0

    def send(self, data: bytes, reliable: bool) -> None:
        """A replayed server has no clients, so this is dropped."""


class ServerDriver(Driver):
    """Gives a new server what a recording says came to the old one."""

    def __init__(
        self,
        game: Game,
        settings: Mapping[str, Any],
        hear: Callable[[TraceEvent], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        self.trace = TraceWithLives()
        self._server = Server(game, seed=int(expect(settings["seed"], str)), on_error=on_error)
        super().__init__(self._server)
        self._players: dict[int, Player] = {}
        runtime = self._runtime = self._server.world._runtime
        runtime.observers.append(Tracer("server", lambda: self.time, hear))
        self.trace.watch(0, "server", runtime, lambda: self.time)
        runtime.cue_handlers = HostCues(self._react)
        self._watch_machine(0, self._server.world)

    @property
    def time(self) -> float:
        return self._server.world.time

    def step(self) -> None:
        self._server.tick()

    def begin_checking(self) -> Callable[[], list[Finding]]:
        recorder = CallRecorder(self._runtime.clock)
        recorder.watch("server", self._runtime)
        return lambda: check_server(self._server, self.trace, recorder)

    def bytes_on_the_way(self) -> int:
        return sum(len(data) for player in self._server._connections for data in player._session.inbox)

    def perform(self, call: Call) -> None:
        if call.target != "server":
            return super().perform(call)
        try:
            for number, what in call.arguments:
                if what is None:
                    self._players[expect(number, int)] = self._server.connect(_NullLink())
                elif type(what) is str:
                    self._players[number].disconnect(what)
                elif type(what) is tuple:
                    hello = (wire.HELLO, wire.PROTOCOL, expect(what[0], str), self._server._contents)
                    self._players[number].receive(pack(hello))
                else:
                    self._players[number].receive(expect(what, bytes))
        except (*MALFORMED, GasError) as error:
            raise Unplayable(f"what the server was sent cannot be given to it again: {error}") from None
        return None

    def _target(self, call: Call) -> object:
        if call.target == "connection" and call.machine in self._players:
            return self._players[call.machine]
        return super()._target(call)
