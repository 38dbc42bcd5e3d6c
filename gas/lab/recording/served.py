"""A real server's run: its seed, and the bytes that each tick read. The same game makes the rest again."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any

from gas.codec import MALFORMED, expect, pack, unpack
from gas.errors import DataError, GasError, UsageError
from gas.lab.recording import trust
from gas.lab.recording.driver import Unplayable
from gas.lab.recording.frames import FrameWriter
from gas.lab.recording.steps import END, Budget, Call, Step
from gas.net import Game, Link, Player, Server
from gas.trace import Trace, TraceEvent, Tracer

__all__ = ["RecordedServer", "ServerDriver"]

_BATCH_BYTES = 2**20


class RecordedServer(Server):
    """A server that writes its run to a file. `code` lists the files or modules that hold the game.

    What a program writes to its world between ticks is not recorded; the game's `on_tick` is the place for
    that. If the recording fails or reaches its limit, that is logged and the server goes on.
    """

    def __init__(
        self,
        game: Game,
        path: str | PathLike[str],
        code: Iterable[str | PathLike[str]] = (),
        *,
        seed: int = 0,
    ) -> None:
        super().__init__(game, seed=seed)
        entries = trust.entries_of(code)
        self._writer: FrameWriter | None = FrameWriter(path)
        self._writer.write(pack(("server", trust.as_listed(entries, path), {"seed": str(seed)})))
        trust.remember(entries)
        self._budget = Budget()
        self._numbers: dict[Player, int] = {}
        self._connected = self._idle_ticks = 0
        self._arrived: list[tuple[int, bytes | str | None]] = []
        """By connection: None for its opening, bytes for a message, and the reason for its end."""
        self._events: list[TraceEvent] = []
        self._ticking = False
        self.world._runtime.tracer = Tracer(
            "server", lambda: self.world.time, lambda it: self._events.append(it)
        )

    def connect(self, link: Link) -> Player:
        player = super().connect(link)
        self._connected = self._numbers[player] = self._connected + 1
        self._arrived.append((self._connected, None))
        return player

    def tick(self) -> None:
        super()._shed_backlogs()  # it depends on the links, so it counts as coming from outside
        self._write_arrivals()
        self._ticking = True
        try:
            super().tick()
        finally:
            self._ticking = False
        if self._arrived:  # what this tick read goes before it, and its events after
            events, self._events = self._events, []
            self._write_arrivals()
            self._events = events
        self._idle_ticks += 1
        if self._events or self._idle_ticks >= self.tick_rate:
            self._write_ticks()

    def close(self) -> None:
        self._write_arrivals()
        self._write_ticks()
        if self._writer is not None:
            self._write(None)

    def _read_message(self, player: Player, data: bytes) -> None:
        """Most input is repeats. Only what is new is kept, so that nobody can fill the file with those."""
        number, timeline, received = self._numbers[player], player._timeline, player._received
        horizon = timeline and timeline.pace.horizon
        super()._read_message(player, data)
        if timeline is None or player.left is not None:
            self._arrived.append((number, data))
        elif (received, horizon) != (player._received, timeline.pace.horizon):
            kind, now, first, *commands = unpack(data)
            self._arrived.append((number, pack((kind, now, received, *commands[received - first :]))))

    def _part_with(self, player: Player) -> None:
        number = self._numbers.pop(player)
        if self._ticking:
            return super()._part_with(player)
        self._write_arrivals()  # an end causes events, so it is a step of its own
        self._arrived.append((number, str(player.left)))
        super()._part_with(player)
        return self._write_arrivals()

    def _write_arrivals(self) -> None:
        arrived, self._arrived = self._arrived, []
        events, self._events = self._events, []
        if arrived:
            self._write_ticks()
        while arrived:
            size = count = 0
            while count < len(arrived) and size < _BATCH_BYTES:
                size, count = size + 8 + len(arrived[count][1] or ""), count + 1
            batch, arrived = arrived[:count], arrived[count:]
            self._write(Step(Call("server", 0, 0, "arrive", batch, {}), [], [], None, len(events), events))
            events = []
        self._events = events

    def _write_ticks(self) -> None:
        if self._idle_ticks:
            self._write(Step(self._idle_ticks, [], [], None, len(self._events), self._events))
            self._idle_ticks, self._events = 0, []

    def _write(self, step: Step | None) -> None:
        writer = self._writer
        if writer is None:
            return
        try:
            if step is not None:
                self._budget.spend(step)
            writer.write(*([END] if step is None else step.frames()))
        except DataError as error:
            logging.getLogger("gas").error("the recording stops at %.3f s: %s", self.world.time, error)
            step = None
        if step is None:
            self._writer = self.world._runtime.tracer = None
            writer.close()


class _Nowhere:
    backlog = 0

    def send(self, data: bytes, reliable: bool) -> None:
        """What a replayed server sends, nobody hears."""


class ServerDriver:
    """Gives a new server what a recording says came to the old one."""

    def __init__(self, game: Game, settings: Mapping[str, Any], hear: Callable[[TraceEvent], object]) -> None:
        self.trace = Trace()
        self.errors: list[Exception] = []
        self._server = Server(game, seed=int(expect(settings["seed"], str)), on_error=self._note)
        self._server.world._runtime.tracer = Tracer("server", lambda: self.time, hear)
        self._players: dict[int, Player] = {}

    @property
    def time(self) -> float:
        return self._server.world.time

    def step(self) -> None:
        self._server.tick()

    def prepare(self, step: Step) -> None:
        """A server's steps have no rules or listeners to stand in for."""

    def bytes_on_the_way(self) -> int:
        return sum(len(data) for player in self._server._connections for data in player._inbox)

    def perform(self, call: Call) -> None:
        try:
            if call.target != "server":
                raise UsageError(f"a server has no {call.target}")
            for number, what in call.arguments:
                if what is None:
                    self._players[expect(number, int)] = self._server.connect(_Nowhere())
                elif type(what) is str:
                    self._players.pop(number).disconnect(what)
                else:
                    self._players[number].receive(expect(what, bytes))
        except (*MALFORMED, GasError) as error:
            raise Unplayable(f"what the server was sent cannot be given to it again: {error}") from None

    def _note(self, error: Exception) -> None:
        self.errors += [error][: 10 - len(self.errors)]
