"""The ways to be in a match. Whatever plays or draws it sees only a `Session`."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator

import attrs

import gas
import gas.net
from gas.lab.recording import RecordedServer

from .game import CODE, LEVELS, game
from .match import Match, contestants
from .options import Options

_MOST_CATCH_UP = 0.25


@attrs.define
class Session:
    world: gas.World
    """This machine's."""
    poll: Callable[[], object]
    """Runs the ticks that are due, and never waits."""
    me: gas.AbilitySystem | None = None
    server: RecordedServer | None = None
    connection: gas.net.Connection | None = None
    invitation: str | None = None

    @property
    def left(self) -> str | None:
        """Why the connection ended, once it has."""
        return None if self.connection is None else self.connection.left

    @property
    def reconnecting(self) -> bool:
        return self.connection is not None and self.connection.reconnecting


@contextlib.contextmanager
def open_session(options: Options) -> Iterator[Session]:
    with contextlib.ExitStack() as stack:
        if options.join is not None:
            yield _join(stack, options, options.join)
        elif options.dedicated:
            yield _serve(stack, options, seated=False, rtt=options.rtt, loss=options.loss)
        elif options.rtt or options.loss:
            # A listen host has no network to spoil, so she is a client of a server in her own process.
            yield _join(stack, options, _serve(stack, options, seated=False))
        else:
            yield _serve(stack, options, seated=True)


def _serve(
    stack: contextlib.ExitStack, options: Options, *, seated: bool, rtt: float = 0, loss: float = 0
) -> Session:
    """`seated` makes a listen host."""
    if options.level not in LEVELS:
        raise gas.UsageError(f"there is no level {options.level!r}; choose from {', '.join(LEVELS)}")
    public = options.host or options.dedicated
    host = None
    if public or not seated:
        address, port = (options.address, options.port) if public else ("127.0.0.1", 0)
        host = stack.enter_context(gas.net.Host(game, address=address, port=port, rtt=rtt, loss=loss))

    # Only now, so that a server which cannot listen leaves an old recording alone.
    server = RecordedServer(game, options.record, [CODE], seed=options.seed, listen_host=seated)
    stack.callback(server.close)
    match = Match(
        bots=options.bots,
        host=options.name if seated else "",
        guest="" if seated or options.dedicated else options.name,
        first_level=options.level,
        cheats=not public,
        goal=options.kills or 0,
    )
    server.world.spawn("match", [match])
    server.tick()
    me = contestants(server.world)[0] if seated else None
    if host is None:
        return Session(server.world, _Metronome(server).poll, me, server)
    host.server = server
    stack.callback(host.close)  # first, so that the players' leaving is recorded
    return Session(server.world, host.poll, me, server, invitation=str(host.invitation))


def _join(stack: contextlib.ExitStack, options: Options, where: str | Session) -> Session:
    """Join by an invitation, or a server of this process, which then has to be polled too."""
    own = where if isinstance(where, Session) else None
    invitation = str(own.invitation if own else where)
    connection = gas.net.Connection(invitation, game, options.name, rtt=options.rtt, loss=options.loss)
    stack.callback(connection.close)

    def poll() -> None:
        if own is not None:
            own.poll()
        connection.poll()

    while not connection.joined and connection.left is None:
        poll()
        time.sleep(0.002)
    connection.join()  # it raises the reason, if she was turned away
    server = own.server if own else None
    return Session(connection.world, poll, connection.actor, server, connection, invitation)


class _Metronome:
    """Ticks a server that has no socket. Nobody else is waiting, so time that a stall took is let go."""

    def __init__(self, server: gas.net.Server) -> None:
        self._server = server
        self._ticked_to = time.perf_counter()

    def poll(self) -> None:
        now, tick = time.perf_counter(), 1 / self._server.tick_rate
        self._ticked_to = max(self._ticked_to, now - _MOST_CATCH_UP)
        while self._ticked_to + tick <= now:
            self._ticked_to += tick
            self._server.tick()
