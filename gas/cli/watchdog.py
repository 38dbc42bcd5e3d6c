"""Stopping a server on a signal, even while the game's code is in an endless loop.

A signal only asks the server to stop, so that the tick can finish. A thread notices a tick that does not, and
logs where it is. It is left to run, since it may only be slow, until the server has been asked to stop. Then
`Cancelled` is raised in the game's code. The runtime takes that as the end of the ability or the callback, so the
tick finishes and the server closes in the usual way.
"""

from __future__ import annotations

import _thread
import contextlib
import faulthandler
import logging
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from gas._base.errors import Cancelled
from gas._core.abilities.fiber import Fiber

_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_PATIENCE = 2.0
"""The seconds for which a tick may run before it counts as stuck."""
_ATTEMPTS = 5
_LOOK_EVERY = 0.25
_REPEAT_EVERY = 60.0
_DUMP_AFTER = 5.0

_log = logging.getLogger("gas")


class Watchdog:
    """Use it on the main thread, and call `beat` between ticks."""

    def __init__(self, on_interrupt: Callable[[], object]) -> None:
        self.stop_at = math.inf
        """When the server is to stop, by `time.monotonic`."""
        self._on_interrupt = on_interrupt
        self._terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
        self._thread_id = threading.get_ident()
        self._done = threading.Event()
        self.beat()

    @property
    def stopping(self) -> bool:
        return time.monotonic() >= self.stop_at

    def beat(self, patience: float = _PATIENCE) -> None:
        self._patience, self._attempts = patience, 0
        self._beaten = time.monotonic()
        self._due = self._beaten + patience
        """When the game's code may next be interrupted."""
        self._interrupted: list[FrameType] = []

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for name in _SIGNALS:
                number = getattr(signal, name, None)
                if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # nohup
                    stack.callback(signal.signal, number, signal.signal(number, self._on_signal))
            if sys.platform != "win32":
                stack.callback(signal.signal, signal.SIGURG, signal.signal(signal.SIGURG, lambda *_: None))
            thread = threading.Thread(target=self._watch, name="gas watchdog", daemon=True)
            _postpone_dump()
            thread.start()
            stack.callback(faulthandler.cancel_dump_traceback_later)
            stack.callback(thread.join)
            stack.callback(self._done.set)
            yield

    def _watch(self) -> None:
        # Looks are counted, not seconds, so that a process which was suspended does not seem stuck.
        beaten, looks = self._beaten, 0
        while not self._done.wait(_LOOK_EVERY):
            _postpone_dump()
            beaten, looks = self._beaten, looks + 1 if beaten == self._beaten else 0
            overdue = looks * _LOOK_EVERY - self._patience
            if overdue >= 0 and overdue % _REPEAT_EVERY == 0:
                place = _describe(sys._current_frames().get(self._thread_id))
                _log.error("the server has been stuck for %.0f s in %s", looks * _LOOK_EVERY, place)
            if self.stopping and overdue >= 0 and time.monotonic() >= self._due:
                if self._attempts >= _ATTEMPTS:
                    _log.error("the game's code cannot be interrupted, so the server exits without closing")
                    os._exit(1)
                self._signal_main_thread()
            elif overdue >= 0 and sys.platform != "win32":
                # A signal that another thread took is handled only when the main one leaves its blocking call.
                signal.pthread_kill(self._thread_id, signal.SIGURG)

    def _signal_main_thread(self) -> None:
        if sys.platform == "win32":
            _thread.interrupt_main(signal.SIGTERM)
        else:
            signal.pthread_kill(self._thread_id, signal.SIGTERM)  # a real one also ends a blocking call

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        """A repeat does no harm: a terminal that closes often sends two."""
        self.stop_at = -math.inf
        self._leave_closed_terminal()
        if time.monotonic() < self._due or self._done.is_set():
            return
        self._due, self._attempts = time.monotonic() + self._patience, self._attempts + 1
        if not (frames := _game_frames(frame)):
            return
        self._on_interrupt()
        # Gas's own code is left to finish, so the game's is stopped at its next line. That also ends a loop
        # which caught the last `Cancelled`: its next line is in its `except` block.
        caught = [it for it in frames if it in self._interrupted]
        self._interrupted = frames
        if caught or frames[0] is not frame:
            (caught or frames)[0].f_trace = _cancel_at_next_line
            sys.settrace(lambda *_: None)
        if frames[0] is frame:
            raise Cancelled

    def _leave_closed_terminal(self) -> None:
        """Writing to it raises, which would cut short an `on_leave` that prints."""
        for descriptor in self._terminals:
            if not os.isatty(descriptor):
                with open(os.devnull, "w") as nowhere:
                    os.dup2(nowhere.fileno(), descriptor)


def _postpone_dump() -> None:
    """Native code that holds the interpreter's lock stops the watching thread too. Then Python prints the stack."""
    faulthandler.dump_traceback_later(_DUMP_AFTER, file=2)


def _cancel_at_next_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise Cancelled  # which also turns tracing off
    return _cancel_at_next_line


def _stack(frame: FrameType | None) -> Iterator[tuple[FrameType, str]]:
    """Each frame with its module's name, from the innermost out to the command."""
    while frame is not None and (module := frame.f_globals.get("__name__", "")) != "gas.cli.serve":
        yield frame, module
        frame = frame.f_back


def _game_frames(frame: FrameType | None) -> list[FrameType]:
    """The game's frames and those of what it has called, other than gas, from the innermost."""
    frames = [(it, module.partition(".")[0]) for it, module in _stack(frame)]
    while frames and (frames[-1][1] == "gas" or frames[-1][1] in sys.stdlib_module_names):
        frames.pop()
    return [it for it, package in frames if package != "gas"]


def _describe(frame: FrameType | None) -> str:
    stack = [it for it, _ in _stack(frame)]
    fiber = next((it.f_locals["self"] for it in stack if it.f_code is Fiber.resume.__code__), None)
    frames = _game_frames(frame)
    if fiber is not None:
        what = f"the ability {fiber.activation.rules.name} of {fiber.activation.actor.name}"
    else:
        what = "the game's code" if frames else "gas"
    places = ((it, it.f_lineno or it.f_code.co_firstlineno) for it in reversed(frames or stack))
    return f"{what}:\n{''.join(traceback.StackSummary.extract(places).format()).rstrip()}"
