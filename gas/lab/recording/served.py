"""A real server's run: its seed, the bytes that each tick read, and what its program did between ticks."""

from __future__ import annotations

import functools
import itertools
import logging
import os
from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

from gas._base.errors import DataError, UsageError
from gas._core.cues.cue import Cue
from gas._core.cues.handlers import CueHandlers, Function
from gas._core.observers import Tracer
from gas._state.codec import pack, unpack
from gas.lab.interception import Address
from gas.lab.recorder import trust
from gas.lab.recorder.base import Recorder
from gas.lab.recorder.frames import FrameWriter
from gas.lab.recorder.settings import scenery_of
from gas.lab.recorder.steps import END, Call, Step
from gas.lab.recorder.values import Listener
from gas.net import Game, Link, Player, Server
from gas.net.roster import Roster
from gas.net.session import Verify
from gas.net.state.players import StoredPlayer
from gas.net.wire import Resume

_BATCH_BYTES = 2**20


class RecordedServer(Server):
    """A server that records its run: to `path` as it goes, or without one to a temporary file, for `save`.

    `code` lists the files or modules that hold the game. If the recording fails, that
    is logged and the server goes on.
    """

    def __init__(
        self,
        game: Game,
        path: str | PathLike[str] | None = None,
        code: Iterable[str | PathLike[str]] = (),
        *,
        seed: int,
        listen_host: bool = False,
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        super().__init__(game, seed=seed, listen_host=listen_host, on_error=on_error)
        self._recorder = _ServerRecorder(self, path, trust.entries_of(code))
        self._numbers = self._recorder.numbers
        self._connected = 0

    def connect(self, link: Link, verify: Verify | None = None) -> Player:
        player = super().connect(link, verify)
        self._connected = self._numbers[player] = self._connected + 1
        self._recorder.arrive(self._connected, None)
        return player

    def tick(self) -> None:
        if not self._recorder.between_steps:
            return super().tick()
        super()._shed_backlogs()  # it depends on the links, so it counts as coming from outside
        return self._recorder.tick(super().tick)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the run so far as a whole recording. The server goes on, and goes on recording."""
        self._recorder.save(path)

    def close(self) -> None:
        """Finish the recording."""
        self._recorder.close()

    def _abandon_step(self) -> None:
        """The game's code is being interrupted, which no replay could match. End the recording before this step."""
        self._recorder.abandoned = True

    def _read_message(self, player: Player, data: bytes) -> None:
        """Most input is repeats. Only what is new is kept, so that nobody can fill the file with those."""
        number, timeline = self._numbers[player], player._timeline
        received = 0 if timeline is None else player._reader.received
        horizon = timeline and timeline.pace.horizon
        super()._read_message(player, data)
        if timeline is None:
            # A hello holds secrets, and digests that a replay of changed code would refuse. `admit` keeps the rest.
            if not player.name and player.left is not None:
                self._recorder.arrive(number, player.left)
        elif player.left is not None:
            self._recorder.arrive(number, data)
        elif (received, horizon) != (player._reader.received, timeline.pace.horizon):
            kind, now, first, *commands = unpack(data)
            self._recorder.arrive(number, pack((kind, now, received, *commands[received - first :])))

    def _make_roster(self) -> Roster:
        return _RecordedRoster(self, self._seed, self._codec, self._replicator)


class _RecordedRoster(Roster):
    _server: RecordedServer

    def admit(
        self, player: Player, name: str, id: str, resume: Resume | None, stored: StoredPlayer | None
    ) -> None:
        recorder = self._server._recorder
        recorder.arrive(recorder.numbers[player], (name, id, resume, *[stored] * (stored is not None)))
        super().admit(player, name, id, resume, stored)
        if player._real is not player:
            recorder.numbers[player._real] = recorder.numbers.pop(player)

    def drop(self, player: Player, reason: str) -> None:
        drop = functools.partial(super().drop, player, reason)
        self._as_step(self._server._numbers[player], (reason, None), drop)

    def part_with(self, player: Player, has_joined: bool = True) -> None:
        part = functools.partial(super().part_with, player, has_joined)
        self._as_step(self._server._numbers.pop(player), str(player.left), part)

    def _as_step(self, number: int, what: object, action: Callable[[], None]) -> None:
        """The end of a connection causes events, so it is a step of its own."""
        recorder = self._server._recorder
        if recorder.is_outside_call:
            recorder.record(_arrival([(number, what)]), action)
        else:
            action()


def _arrival(batch: list[tuple[int, Any]]) -> Call:
    """Pairs of a connection's number and what happened to it.

    None: it opened. A name, an id and a `Resume` or None, or in version 1 a name alone: its player was accepted.
    A `StoredPlayer` follows those three if a state file had one.
    Bytes: a message came. A string: why the player left. A string and None: why its link was lost.
    """
    return Call("server", 0, 0, "arrive", batch, {})


class _ServerRecorder(Recorder):
    def __init__(self, server: Server, path: str | PathLike[str] | None, code: list[trust.Entry]) -> None:
        super().__init__(server)
        self.arguments.in_the_code = set(server.game.catalog.names("effect"))
        self._server, self._code = server, code
        self._frames = FrameWriter(path)
        self._frames.write(pack(None) if path is None else self._opening(path))  # `save` replaces this block
        self.abandoned = False
        trust.remember(code)
        self.numbers: dict[Player, int] = {}
        self._arrived: list[tuple[int, Any]] = []
        world, runtime = server.world, server.world._runtime
        runtime.observers.append(Tracer("server", lambda: world.time, lambda it: self._events.append(it)))
        self.watch(0, world)
        if runtime.cue_handlers is not None:
            runtime.cue_handlers = HostCues(functools.partial(self._react, runtime.cue_handlers._dispatch))

    def _address(self, target: str, method: Any) -> Address | None:
        """`RecordedServer` records ticks, and all that comes over a link, in its own way."""
        own = target == "server" or (target == "connection" and method.__name__ != "spawn")
        return None if own else super()._address(target, method)

    def _number_of(self, player: Player) -> int:
        return self.numbers.get(player, 0)  # one that has left can spawn nothing

    def arrive(self, connection: int, data: object) -> None:
        if self.open:
            self._arrived.append((connection, data))

    def tick(self, tick: Callable[[], None]) -> None:
        if not self.open:
            return tick()
        try:
            self.inside(tick)
        except Exception as error:  # raised by the server's `on_error`
            self.cannot_record("tick", repr(error))
            raise
        if self._arrived:  # write the messages that this tick read before the tick and its events
            outcome, self._events, self._reactions = (self._events, self._reactions), [], []
            self._catch_up()
            self._events, self._reactions = outcome
        self._idle_ticks += 1
        ends_a_second = not self._server.ticks % self._server.tick_rate
        if self._events or self._reactions or ends_a_second:
            self._put(self._end_step(self._idle_ticks, None), flush=ends_a_second)
        return None

    def save(self, path: str | PathLike[str]) -> None:
        """From inside a tick, it ends with the last step that was whole."""
        if self.between_steps:
            self._catch_up()
        own = self._frames.path
        if os.path.exists(path) and os.path.exists(own) and os.path.samefile(path, own):
            raise UsageError(f"the server is recording to {path}; save to another name")
        writer = FrameWriter(path)
        try:
            writer.write(self._opening(path))
            for block in itertools.islice(self._frames.blocks(), 1, None):
                writer.write_block(block)
            writer.write(*[END] * self.open)
        finally:
            writer.close()

    def close(self) -> None:
        if self.open and not self.between_steps:
            raise UsageError("a recording cannot be closed from inside an ability or a callback")
        self._catch_up()
        self._put(None)
        self._stop()

    def _opening(self, path: str | PathLike[str]) -> bytes:
        settings = {"seed": str(self._server._seed), **scenery_of(self._server.game, path)}
        return pack(("server", trust.as_listed(self._code, path), settings))

    def _catch_up(self) -> None:
        arrived, self._arrived = self._arrived, []
        if self._idle_ticks:
            self._write(self._idle_ticks, None)
        while arrived:
            size = count = 0
            while count < len(arrived) and size < _BATCH_BYTES:
                what = arrived[count][1] or ""
                size, count = size + 8 + len(pack(what) if type(what) is tuple else what), count + 1
            batch, arrived = arrived[:count], arrived[count:]
            self._write(_arrival(batch), None)

    def _write(self, action: Call | int, error: Exception | None) -> None:
        self._put(self._end_step(action, error))

    def _put(self, step: Step | None, *, flush: bool = False) -> None:
        """None is the end."""
        if not self.open:
            return
        try:
            if step is None or self.abandoned:
                self._frames.write(END)
                self._stop()
            else:
                self._budget.spend(step, self._frames.size)
                self._frames.add(*step.frames())
                if flush:
                    self._frames.flush()
        except DataError as error:
            self._give_up(error)

    def cannot_record(self, method: str, cause: object) -> None:
        """Stop recording and let the call go ahead: a match matters more than its recording."""
        if self.between_steps and method != "tick":
            self._catch_up()
        self._give_up(f"a call of {method} cannot be recorded: {cause}")

    def _give_up(self, cause: object) -> None:
        logging.getLogger("gas").error("the recording stops at %.3f s: %s", self._server.world.time, cause)
        self._stop()

    def _stop(self) -> None:
        self.open = False
        self._server.world._runtime.observers.clear()
        try:
            self._frames.close()
        except DataError as error:
            logging.getLogger("gas").error("the recording's last second is lost: %s", error)


class HostCues(CueHandlers):
    """A listen host's cue handlers belong to its window, which a replay lacks. They are listener 0."""

    def __init__(self, react: Callable[..., object]) -> None:
        super().__init__()
        self._listener = Listener(0, react)

    def _dispatch(self, cue: Cue, instances: dict[str, Function]) -> None:
        self._listener(cue, instances)
