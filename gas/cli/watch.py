"""`gas run --watch`: running a command again whenever a file that it read is saved.

Each run is a process of its own. So all its code is fresh, installed packages included, and one that hangs or crashes
cannot end the watch. The run lists each file as it opens it, in a log that the watcher follows.

A file counts as saved when its stamp differs from the one that it had as it was read. The system's events only say
when to look, so a save is not missed if it comes before its folder is watched.
"""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from gas.cli import main, output

Stamp: TypeAlias = list[int] | None

_LOOK_EVERY_MS = 200
_GAME_SUFFIXES = (".py", ".toml", ".csv", ".json", ".ini", ".tmx", ".tmj", ".tsx", ".tsj")
"""After a run that failed, a new file of these kinds may be the one that it lacked."""
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); "
    "from gas.cli.watch import run_logged; run_logged(sys.argv.pop(1))"
)


def watch(file: Path, arguments: Sequence[str]) -> None:
    """Run `gas` with these arguments, and again at each save, until Ctrl-C."""
    file = Path(os.path.abspath(file))
    files = {file}
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        log = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gas-watch-"))) / "opened"
        while True:
            log.write_bytes(b"")
            # A run that fails early reads only some of the game, so those of earlier runs are watched too.
            stamps = {path: _stamp(path) for path in files}
            with log.open("rb") as lines, _started(log, arguments) as process:
                run = _Run(process, lines, stamps, file.parent)
                saved = run.wait_for_a_save()
            files = run.files
            for source in (it for it in saved if it.suffix == ".py"):
                # Python would trust its bytecode after an edit that keeps the size, within one second.
                with contextlib.suppress(OSError):
                    os.unlink(importlib.util.cache_from_source(str(source)))
            output.say(
                f"\n{', '.join(sorted(it.name for it in saved))} changed. Running again.\n", error=True
            )


@contextlib.contextmanager
def _started(log: Path, arguments: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """The run inherits that Ctrl-C is ignored, so it prints no traceback. The watcher ends it."""
    command = [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path))), str(log), *arguments]
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    process = subprocess.Popen(command)
    try:
        signal.signal(signal.SIGINT, handler)
        yield process
    finally:
        process.kill()
        process.wait()


class _Run:
    def __init__(
        self, process: subprocess.Popen[bytes], log: BinaryIO, stamps: dict[Path, Stamp], home: Path
    ) -> None:
        self._process, self._log, self._stamps, self._home = process, log, stamps, home
        self._unfinished_line = b""
        self._written: set[Path] = set()
        """What the run itself writes, which must not start another."""

    @property
    def files(self) -> set[Path]:
        return self._stamps.keys() - self._written

    def wait_for_a_save(self) -> set[Path]:
        """Give the files that were saved, whether or not the run has ended."""
        status, added = None, set[Path]()
        for new in self._events():
            ended = self._process.poll()
            changed = {path for path, stamp in self._stamps.items() if _stamp(path) != stamp}
            self._follow_log()  # after the stamps, since the run logs a file before it writes it
            added |= {path for path in new if path.suffix in _GAME_SUFFIXES and path.is_file()}
            if saved := (changed | (added if ended else set())) - self._written:
                return saved
            if ended != status:
                status, count = ended, len(self.files)
                verdict = {0: "Passed", 1: "Failed", 2: "Not run"}.get(ended or 0, f"The run died ({ended})")
                output.say(f"{verdict}. Watching {count} file{'s' * (count != 1)}; Ctrl-C ends.", error=True)
        raise AssertionError("events never end")

    def _events(self) -> Iterator[set[Path]]:
        """Wake after each burst of changes, and at least every 200 ms. Give the files that are new."""
        import watchfiles  # late, since the run imports this module too

        while True:
            folders = self._folders()
            with contextlib.suppress(FileNotFoundError):  # a folder has just gone
                for changes in watchfiles.watch(
                    *folders,
                    watch_filter=None,
                    recursive=False,
                    rust_timeout=_LOOK_EVERY_MS,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ):
                    yield {Path(path) for change, path in changes if change == watchfiles.Change.added}
                    if self._folders() != folders:
                        break

    def _folders(self) -> set[Path]:
        return set(filter(os.path.isdir, {*(it.parent for it in self.files), *self._home.glob("[!._]*")}))

    def _follow_log(self) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + self._log.read()).split(b"\n")
        for name, is_written, stamp in map(json.loads, lines):
            if is_written:
                self._written.add(Path(name))
            else:
                self._stamps.setdefault(Path(name), stamp)


def _stamp(path: Path | str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_mtime_ns, status.st_size, status.st_ino]


def run_logged(log: str) -> None:
    """The inside of a run: the `gas` command, with a line in the log for each file of the game that it opens."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    folders = (sysconfig.get_path("stdlib"), Path(__file__).parents[1], "/proc", "/sys")
    not_the_games = tuple(f"{folder}{os.sep}" for folder in folders)
    logged: set[tuple[str, bool]] = set()

    def note(event: str, details: tuple[Any, ...]) -> None:
        if event not in ("open", "os.rename") or isinstance(details[0], int):
            return
        is_written = event == "os.rename" or bool(details[2] & (os.O_WRONLY | os.O_RDWR))
        name = os.fsdecode(details[event == "os.rename"])
        if name.endswith(".pyc") and not is_written:
            with contextlib.suppress(ValueError):
                name = importlib.util.source_from_cache(name)
        name = os.path.abspath(name)
        is_installed = name.startswith(not_the_games) or "site-packages" in name or "dist-packages" in name
        if (name, is_written) not in logged and not is_installed and not os.path.isdir(name):
            logged.add((name, is_written))
            os.write(descriptor, json.dumps([name, is_written, _stamp(name)]).encode() + b"\n")

    sys.addaudithook(note)
    main()
