"""The ways to be in a match. Whatever plays or draws it sees only a `PlaySession`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from gas.lab.recording import RecordedServer
from gas.net import Game, PlaySession

from .match import Match, contestants
from .options import Options


@contextlib.contextmanager
def open_session(game: Game, options: Options, code: Sequence[str] = ()) -> Iterator[PlaySession]:
    """`code` is what a recording lists."""
    play = options.play
    # A listen host has no network to spoil, so with a bad one the player is a client of a server in this process.
    is_client = play.join is not None or (not options.dedicated and bool(play.rtt or play.loss))
    is_listen_host = not (is_client or options.dedicated)

    def start_match() -> RecordedServer:
        server = RecordedServer(game, options.record, code, seed=options.seed, listen_host=is_listen_host)
        recording.callback(server.close)
        match = Match(
            bots=options.bots,
            host=play.name if is_listen_host else "",
            guest=play.name if is_client else "",
            first_level=options.level or "",
            cheats=not play.host,
            goal=options.kills or 0,
        )
        server.world.spawn("match", [match])
        server.tick()
        return server

    with (
        contextlib.ExitStack() as recording,  # it closes last, so that the players' leaving is recorded
        play.open_session(game, as_client=is_client, make_server=start_match) as session,
    ):
        if is_listen_host:
            session.me = contestants(session.world)[0]
        yield session
