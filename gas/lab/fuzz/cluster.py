"""Trying cases on a Dask cluster.

A task brings all that it needs and leaves nothing behind, so Dask can run it again anywhere. It runs the game
in a process of its own, so that a hang or a death never reaches Dask's worker.
"""

from __future__ import annotations

import contextlib
import importlib.util
import pickle
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from gas._base.errors import GasError, UsageError
from gas.lab.fuzz.processes import Worker
from gas.lab.fuzz.source_bundle import SourceBundle
from gas.lab.fuzz.trial import Attempt, Attempts, Fault, Trial

CONNECT_SECONDS = 10.0
EMPTY_SECONDS = 60.0
"""How long a cluster may have no worker."""
MIN_BATCH, MAX_BATCH = 10, 100
"""Cases in one task. Each task pays for starting a process."""


def check_installed() -> None:
    if importlib.util.find_spec("distributed") is None:
        raise UsageError(
            "running on a cluster needs the extra `cluster`: in the folder that gas came from, run "
            'pip install ".[cluster]"'
        )


@contextlib.contextmanager
def pool(bundle: SourceBundle, timeout: float, address: str) -> Iterator[Attempts]:
    """Try cases on a cluster. The end of the block cancels those that are left."""
    dask = importlib.import_module("distributed")
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        with _blaming(address):
            search = _Search(dask, client, bundle, timeout)

        def attempts(function: Attempt, cases: Sequence[object]) -> Iterator[Trial]:
            with _blaming(address):
                yield from search.trials(function, cases)

        yield attempts


@contextlib.contextmanager
def _blaming(address: str) -> Iterator[None]:
    try:
        yield
    except GasError:
        raise
    except Exception as error:
        raise UsageError(
            f"the cluster at {address} failed: {type(error).__name__}: {error}\n"
            "Its scheduler and workers must stay up, and have the same gas as this machine."
        ) from None


class _Search:
    def __init__(self, dask: Any, client: Any, bundle: SourceBundle, timeout: float) -> None:
        self._dask, self._client, self._timeout = dask, client, timeout
        # Sent as a task's result, since Dask can compute that again if a worker is lost, unlike scattered data.
        self._bundle = client.submit(bytes, pickle.dumps(bundle), pure=False)
        self._threads = self._count_threads()

    def trials(self, function: Attempt, cases: Sequence[object]) -> Iterator[Trial]:
        def submit(batch: Sequence[object]) -> tuple[Sequence[object], Any]:
            arguments = (self._bundle, pickle.dumps((function, batch)), self._timeout)
            return batch, self._client.submit(_try_batch, *arguments, pure=False)

        size = max(MIN_BATCH, min(MAX_BATCH, len(cases) // (4 * max(1, self._threads))))
        waiting: deque[tuple[Sequence[object], Any]] = deque()
        while cases or waiting:
            while cases and len(waiting) < 4 * max(1, self._threads):
                waiting.append(submit(cases[:size]))
                cases = cases[size:]
            batch, future = waiting.popleft()
            try:
                yield from self._result(future)
            except self._dask.KilledWorker:
                if len(batch) == 1:
                    yield Trial((Fault("death", "every Dask worker that ran it died"),))
                else:
                    half = len(batch) // 2
                    waiting.extendleft([submit(batch[half:]), submit(batch[:half])])

    def _result(self, future: Any) -> list[Trial]:
        last_had_workers = time.monotonic()
        while True:
            try:
                trials: list[Trial] = future.result(timeout=1)
                return trials
            except TimeoutError:
                if future.status == "error":
                    raise
            self._threads = self._count_threads()
            if self._threads:
                last_had_workers = time.monotonic()
            elif time.monotonic() - last_had_workers > EMPTY_SECONDS:
                raise UsageError(f"the cluster has had no worker for {EMPTY_SECONDS:g} s")

    def _count_threads(self) -> int:
        return sum(self._client.nthreads().values())


def _try_batch(packed: bytes, work: bytes, timeout: float) -> list[Trial]:
    bundle: SourceBundle = pickle.loads(packed)
    function, cases = pickle.loads(work)
    trials = []
    with tempfile.TemporaryDirectory(prefix="gas-fuzz-") as name, Worker() as worker:
        folder = Path(name).resolve()
        plan = bundle.unpack(folder)
        for case in cases:
            trial = worker.attempt(timeout, function, plan, case)
            faults = tuple(_with_local_paths(fault, str(folder), bundle.root) for fault in trial.faults)
            trials.append(trial._replace(faults=faults, scenario=None))
            if faults and trial.observed is None:
                break
    return trials


def _with_local_paths(fault: Fault, folder: str, root: str) -> Fault:
    """The fault, with the worker's paths replaced by those on the user's machine."""
    message, file, detail = (it.replace(folder, root) for it in (fault.message, fault.file, fault.detail))
    return attrs.evolve(fault, message=message, file=file, detail=detail)
