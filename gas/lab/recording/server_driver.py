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
from gas.net.link import NoLink
from gas.net.roster import Roster
from gas.net.state.players import StoredPlayer


class _ReplayedRoster(Roster):
    stored: dict[Player, StoredPlayer]

    def greet(self, player: Player, protocol: object, *hello: Any) -> None:
        """The recorded server has checked the hello, and kept who it was from and what was stored of them."""
        if protocol is not None:
            return super().greet(player, protocol, *hello)
        name, id, resume = hello
        resume = resume and wire.Resume.read(resume)
        return self.admit(player, expect(name, str), expect(id, str), resume, self.stored.pop(player, None))


class _ReplayedServer(Server):
    def _make_roster(self) -> Roster:
        roster = _ReplayedRoster(self, self._seed, self._codec, self._replicator)
        self.stored = roster.stored = {}
        """What the state file had of each player whose hello is yet to be read. It may be too big for a hello."""
        return roster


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
        self._server = _ReplayedServer(game, seed=int(expect(settings["seed"], str)), on_error=on_error)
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
        self.trace.plans.sample()
        self._server.tick()

    def begin_plans(self) -> None:
        self.trace.plans.watch("server", self._server.world.space, lambda: self.time)

    def begin_checking(self) -> Callable[[], list[Finding]]:
        recorder = CallRecorder(self._runtime.clock)
        recorder.watch("server", self._runtime)
        return lambda: check_server(self._server, self.trace, recorder)

    def bytes_on_the_way(self) -> int:
        return sum(len(data) for player in self._server._roster.connections for data in player._session.inbox)

    def perform(self, call: Call) -> None:
        if call.target != "server":
            return super().perform(call)
        try:
            for number, what in call.arguments:
                if what is None:
                    self._players[expect(number, int)] = self._server.connect(NoLink())
                elif type(what) is str:
                    self._players[number].disconnect(what)
                elif type(what) is tuple and len(what) == 2:
                    self._players[number].lose_link(expect(what[0], str))
                elif type(what) is tuple:
                    hello = what if len(what) >= 3 else (what[0], what[0], None)
                    self._players[number].receive(pack((wire.HELLO, None, *hello[:3])))
                    self._server.stored.update(
                        (self._players[number], StoredPlayer.read(it)) for it in hello[3:]
                    )
                else:
                    self._players[number].receive(expect(what, bytes))
        except (*MALFORMED, GasError) as error:
            raise Unplayable(f"what the server was sent cannot be given to it again: {error}") from None
        return None

    def _target(self, call: Call) -> object:
        if call.target == "connection" and call.machine in self._players:
            return self._players[call.machine]
        return super()._target(call)
