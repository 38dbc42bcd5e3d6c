"""The inside of a worker process, which is the only place where the fuzzer runs a game's code."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import signal
import sys
import traceback

from gas._base.errors import GasError
from gas.lab.blame import GAME_PREFIX


def serve() -> None:
    """Answer pickled calls from standard input until it closes. A crash or a hang is reported on standard error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    calls, answers, log = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    # The game must not read our calls or write among our answers, and nobody wants its output 1,000 times.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    faulthandler.enable(log, all_threads=False)
    # A run's trace lives until the run ends, so frequent collections would free nothing.
    gc.set_threshold(50_000, 2)
    while True:
        try:
            timeout, function, arguments = pickle.load(calls)
            # This watchdog needs no interpreter lock, so it stops any loop, even if our parent has died.
            faulthandler.dump_traceback_later(timeout, exit=True, file=log)
            try:
                answer = function(*arguments)
            except GasError as error:
                answer = error
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()
        except BaseException:
            os.write(log, traceback.format_exc().encode(errors="replace"))
            os._exit(1)  # at once, whatever threads the game has left
        _forget_games()


def _forget_games() -> None:
    """Each run loads the game under a new name, and Python would keep them all."""
    for name in [name for name in sys.modules if name.startswith(GAME_PREFIX)]:
        del sys.modules[name]
