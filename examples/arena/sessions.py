"""The ways to be in a match. Whatever plays or draws it sees only a `PlaySession`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import gas
import gas.net
from gas.lab.recording import RecordedServer
from gas.net import PlaySession

from .game import CODE, LEVELS, game
from .match import Match, contestants
from .options import Options


@contextlib.contextmanager
def open_session(options: Options) -> Iterator[PlaySession]:
    if options.level not in LEVELS:
        raise gas.UsageError(f"there is no level {options.level!r}; choose from {', '.join(LEVELS)}")
    is_own = options.join is None
    # A listen host has no network to spoil, so with a bad one the player is a client of a server in this process.
    is_client = not is_own or (not options.dedicated and bool(options.rtt or options.loss))
    is_listen_host = not (is_client or options.dedicated)
    is_public = is_own and (options.host or options.dedicated)

    def start_match() -> RecordedServer:
        server = RecordedServer(game, options.record, [CODE], seed=options.seed, listen_host=is_listen_host)
        recording.callback(server.close)
        match = Match(
            bots=options.bots,
            host=options.name if is_listen_host else "",
            guest=options.name if is_client else "",
            first_level=options.level,
            cheats=not is_public,
            goal=options.kills or 0,
        )
        server.world.spawn("match", [match])
        server.tick()
        return server

    with (
        contextlib.ExitStack() as recording,  # it closes last, so that the players' leaving is recorded
        gas.net.open_session(
            game,
            options.name if is_client else None,
            host=is_public,
            join=options.join,
            address=options.address,
            port=options.port,
            rtt=options.rtt,
            loss=options.loss,
            make_server=start_match,
        ) as session,
    ):
        if is_listen_host:
            session.me = contestants(session.world)[0]
        yield session
