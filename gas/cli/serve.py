"""`gas serve`: run a game on a real network."""

from __future__ import annotations

import contextlib
import logging
import math
import secrets
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gas.net
from gas._base.errors import Cancelled, FileError, UsageError
from gas.cli import output
from gas.cli.watchdog import Watchdog
from gas.lab.loading import load_code, source_of
from gas.lab.recorder import trust
from gas.lab.recorder.frames import reserve_path
from gas.lab.recording.served import RecordedServer
from gas.net import Game, Server

_REPORT_EVERY = 10.0
_CLOSING_PATIENCE = 5.0
"""The seconds for which the players' `on_leave` may run before one is interrupted."""

_log = logging.getLogger("gas")


def serve(
    game: Annotated[str, Argument(help="A Python file or module that holds one gas.net.Game.")],
    address: Annotated[str, Option(help="Where to listen. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(help="The UDP port. 0 takes a free one.")] = 7777,
    token: Annotated[
        str | None, Option(envvar="GAS_TOKEN", help="The join token; a new one if not given, '' for none.")
    ] = None,
    max_players: Annotated[int, Option(min=1)] = 16,
    certificate: Annotated[Path | None, Option(help="A PEM certificate; a new one if not given.")] = None,
    key: Annotated[Path | None, Option(help="Its PEM private key, if that is a file of its own.")] = None,
    state: Annotated[
        Path | None, Option(help="Keep the players in this file, with the certificate and the token.")
    ] = None,
    seed: Annotated[int | None, Option(help="The world's seed; a secret one if not given.")] = None,
    record: Annotated[
        Path | None, Option(help="Write the run to this file, or the next free name, for `gas replay`.")
    ] = None,
    seconds: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None,
    timeout: Annotated[float, Option(help="Seconds of silence after which a connection is lost.")] = 5,
    rtt: Annotated[float, Option(help="Seconds of round trip to add for every player.")] = 0,
    jitter: Annotated[float, Option(help="Seconds by which each packet's delay may vary.")] = 0,
    loss: Annotated[float, Option(help="The chance, from 0 to 1, that a packet is lost.")] = 0,
) -> None:
    """Serve a game at a fixed tick, until Ctrl-C. It prints the invitation, and logs to standard error."""
    with output.reporting_errors(), contextlib.ExitStack() as stack:
        stack.enter_context(output.logging_to_stderr(logging.INFO, with_time=True))
        entries = trust.entries_of([_in_this_folder(game) or game])
        with output.game_output_to_stderr():
            found = _find_game(game, entries)
        seed = secrets.randbits(63) if seed is None else seed
        kept = None if state is None else stack.enter_context(gas.net.StateFile(state))
        host = gas.net.Host(
            Server(found, seed=seed),
            address=address,
            port=port,
            token=token,
            max_players=max_players,
            certificate=certificate,
            key=key,
            state=kept,
            timeout=timeout,
            rtt=rtt,
            jitter=jitter,
            loss=loss,
        )
        stack.callback(host.close)
        if record is not None:  # only now, so that a server which cannot start leaves no recording
            record = reserve_path(record)
            _log.info("recording to %s", record)
            host.server = recorded = RecordedServer(found, record, entries, seed=seed)
            stack.callback(recorded.close)
            stack.callback(host.close)  # first, so that the players' leaving is recorded
            if kept is not None:
                kept.keep(recorded)
        if kept is not None:
            _log.info("keeping players in %s, which has %d", state, len(kept.names))
        _run(host, kept, math.inf if seconds is None else seconds)


def _in_this_folder(module: str) -> Path | None:
    """A module's file in the current folder, where an installed command, unlike `python -m`, does not look."""
    parts = module.split(".")
    if module.endswith(".py") or not all(part.isidentifier() for part in parts):
        return None
    return source_of(Path(*parts[:-1]), parts[-1])


def _find_game(name: str, entries: list[trust.Entry]) -> Game:
    (module,) = load_code(entries)
    games = list({id(value): value for value in vars(module).values() if isinstance(value, Game)}.values())
    if len(games) != 1:
        raise FileError(name, f"it must hold one gas.net.Game at its top level, and has {len(games)}")
    return games[0]


def _run(host: gas.net.Host, state: gas.net.StateFile | None, seconds: float) -> None:
    if math.isnan(seconds):
        raise UsageError("--seconds must be a number")
    server = host.server
    watchdog = Watchdog(server._abandon_step if isinstance(server, RecordedServer) else lambda: None)

    def should_stop() -> bool:
        watchdog.beat()
        return watchdog.stopping

    with watchdog.watching():
        output.say(str(host.invitation))
        rate = server.tick_rate
        _log.info("serving at %d ticks a second; the line that starts gas:// is the invitation", rate)
        end = time.monotonic() + seconds
        watchdog.stop_at = end
        with contextlib.suppress(Cancelled):  # the watchdog's, if the runtime has let it pass
            while not should_stop() and (left := end - time.monotonic()) > 0:
                host.run(min(left, _REPORT_EVERY), until=should_stop)
                _report(len(server.players), host._tick_times)
        _log.info("stopping")
        watchdog.beat(_CLOSING_PATIENCE)
        host.close()
        if state is not None:  # here, where a repeated signal cannot cut the last write short
            state.close()
        if isinstance(server, RecordedServer):
            server.close()


def _report(players: int, tick_times: Sequence[float]) -> None:
    if tick_times:
        mean, longest = statistics.fmean(tick_times) * 1000, max(tick_times) * 1000
        _log.info("players: %d; tick time: mean %.2f ms, longest %.2f ms", players, mean, longest)
