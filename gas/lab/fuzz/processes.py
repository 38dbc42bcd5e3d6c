"""Worker processes that can hang or die without taking the fuzzer with them.

They are plain subprocesses. Those of `multiprocessing` would run the user's main script again, and a Dask
worker may not start them.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import re
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import IO, TypeVar

from gas._base.errors import GasError
from gas.lab.fuzz.plan import Plan
from gas.lab.fuzz.trial import Attempt, Attempts, Fault, Trial

T = TypeVar("T")

_START = "import sys; sys.path[:] = sys.argv[1:]; from gas.lab.fuzz.worker import serve; serve()"
_ESCAPED = re.compile(r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U000[0-9a-f]{5})")
_GRACE = 60
"""Seconds beyond its timeout after which a worker that has not stopped itself is killed."""
_AHEAD = 8
"""How many cases wait for each worker, so that one slow case leaves no worker idle."""


class WorkerLost(GasError):
    """A worker hung or died."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Worker(contextlib.AbstractContextManager["Worker"]):
    """One process, started when it is first needed and again after it is lost. Any thread may `close` it."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def __exit__(self, *exception: object) -> None:
        self.close()

    def call(self, timeout: float, function: Callable[..., T], *arguments: object) -> T:
        process = self._start()
        assert process.stdin is not None
        assert process.stdout is not None
        watchdog = threading.Timer(timeout + _GRACE, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            process.stdin.write(pickle.dumps((timeout, function, arguments)))
            process.stdin.flush()
            answer: T | GasError = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise WorkerLost(_cause(*self._stop(), timeout)) from None
        finally:
            watchdog.cancel()
        if isinstance(answer, GasError):
            raise answer
        return answer

    def attempt(self, timeout: float, function: Callable[..., Trial], *arguments: object) -> Trial:
        """As `call`, but a hang or a death is the trial's fault."""
        try:
            return self.call(timeout, function, *arguments)
        except WorkerLost as lost:
            return Trial((lost.fault,))

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise WorkerLost(Fault("death", "the worker was closed"))
            if self._running is None:
                log = tempfile.TemporaryFile()  # noqa: SIM115
                process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,
                )
                self._running = process, log
            return self._running[0]

    def _stop(self) -> tuple[int, str]:
        """End the process and any that the game started. Give its exit status and its standard error."""
        with self._lock:
            running, self._running = self._running, None
        if running is None:
            return 0, ""
        process, log = running
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            elif process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        with contextlib.suppress(OSError), process:
            process.wait()
        with log:
            log.seek(0)
            return process.returncode, log.read().decode(errors="replace")


@contextlib.contextmanager
def pool(plan: Plan, timeout: float, jobs: int, first: Worker) -> Iterator[Attempts]:
    """Try cases in several processes, of which `first` is one. They all end with the block."""
    workers = [first, *(Worker() for _ in range(jobs - 1))]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def attempt(function: Attempt, case: object) -> Trial:
        worker = idle.get()
        try:
            return worker.attempt(timeout, function, plan, case)
        finally:
            idle.put(worker)

    def attempts(function: Attempt, cases: Sequence[object]) -> Iterator[Trial]:
        waiting: deque[Future[Trial]] = deque()
        for case in cases:
            waiting.append(threads.submit(attempt, function, case))
            if len(waiting) >= jobs * _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield attempts
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.close()


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cause(status: int, stderr: str, timeout: float) -> Fault:
    """Why a worker ended, from its exit status and standard error.

    `faulthandler` lists frames with the innermost first, and writes only ASCII.
    """
    ours = (str(Path(__file__).parents[2]) + os.sep, sysconfig.get_path("stdlib") + os.sep, "<")
    unescaped = _ESCAPED.sub(lambda it: chr(int(it[1][1:], 16)), stderr)
    frames = re.findall(r'File "(.*)", line (\d+) in ', unescaped)
    file, line = next(((file, int(line)) for file, line in frames if not file.startswith(ours)), ("", 0))
    if stderr.startswith("Timeout ("):
        return Fault("hang", f"still running after {timeout:g} s", file, line)
    how = f"exited with status {status}"
    if status < 0:
        how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return Fault("death", f"its process {how}", file, line, "" if frames else stderr.strip())
