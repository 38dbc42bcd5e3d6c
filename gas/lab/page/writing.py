"""Putting the page together, and writing it without overwriting any other kind of file."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import html
import json
import os
import string
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from os import PathLike
from pathlib import Path

from gas._base.errors import FileError, GasError, UsageError
from gas._base.trace import Trace
from gas.lab.lab import Lab
from gas.lab.page.content import content_of
from gas.lab.recorder.frames import MAGIC
from gas.lab.timeline import Failure
from gas.lab.wording import as_typed

_INPUT_SUFFIXES = (".py", ".toml", ".gasrec")
_SCRIPTS = ("run.js", "text.js", "view.js", "rows.js", "chart.js", "panel.js", "plans.js", "controls.js")


def write_page(
    path: str | PathLike[str],
    run: Lab | Trace,
    *,
    title: str = "",
    notes: Iterable[tuple[float, str]] = (),
    failures: Iterable[tuple[float, str, str, int]] = (),
) -> None:
    """Write a run's timeline as one HTML file. The page of a bare `Trace` has no arrows for messages.

    A note is a time and a text. A failure is a time, a message, a file and a line, with "" and 0 if unknown.
    """
    if not isinstance(run, Lab | Trace):
        raise UsageError(f"a page is drawn from a Lab or a Trace, not from a {type(run).__name__}")
    check_page_path(path)
    _write(path, _page(content_of(run, notes, failures), title))


def write_framing_page(
    path: str | PathLike[str], package: str, name: str, content: dict[str, object], title: str
) -> None:
    """Write a package's own `NAME.html` and `NAME.js`, which show timelines in a frame.

    Its script gets a timeline's page as `frame`, and puts the JSON of `content_of` in the place of `slot`.
    """
    content = content | {"frame": _page({"slot": 0}, title), "slot": _json({"slot": 0})}
    write_own_page(
        path, package, name, content, title or "Outcomes", _script()
    )  # a frame inherits the policy


def write_own_page(
    path: str | PathLike[str], package: str, name: str, content: object, title: str, *allowed: str
) -> None:
    """Write a package's own `NAME.html` and `NAME.js`. No other script may run there, except those `allowed`."""
    check_page_path(path)
    script = '"use strict";\n' + _part(f"{name}.js", package)
    page = string.Template(_part(f"{name}.html", package)).substitute(
        title=html.escape(as_typed(title)),
        content=_json(content),
        script=script,
        script_hashes=" ".join(f"'sha256-{_hash(it)}'" for it in (script, *allowed)),
    )
    _write(path, page)


def _write(path: str | PathLike[str], page: str) -> None:
    try:
        Path(path).write_bytes(page.encode())
    except OSError as error:
        raise FileError(path, f"the page cannot be written: {error.strerror}") from None


@contextlib.contextmanager
def errors_on_page(path: Path | None, inputs: Sequence[Path]) -> Iterator[None]:
    """Check a command's page, and show on it an error that stops the run, so that no earlier page is left there."""
    if path is not None:
        check_page_path(path, inputs)
    try:
        yield
    except GasError as error:
        failure = Failure(0, str(error))
        if isinstance(error, FileError):
            failure = Failure(0, error.cause, error.path, error.line or 0)
        if path is not None and failure.file != str(path):
            with contextlib.suppress(FileError):
                write_page(path, Trace(), title=inputs[0].name, failures=[failure])
        raise


def _page(content: dict[str, object], title: str) -> str:
    """A user's text reaches the page only as JSON with no `<` in it, and as the escaped title."""
    script = _script()
    return string.Template(_part("page.html")).substitute(
        title=html.escape(as_typed(title) or "Timeline"),
        style=_part("page.css"),
        content=_json(content),
        script=script,
        script_hash=_hash(script),
    )


def _script() -> str:
    return '"use strict";\n' + "\n".join(map(_part, _SCRIPTS))


def _json(content: object) -> str:
    return json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _part(name: str, package: str = __package__) -> str:
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")


def check_page_path(path: str | PathLike[str], inputs: Iterable[str | PathLike[str]] = ()) -> None:
    """Raise `FileError` if a page cannot go here, or would replace one of `inputs` or anything but a page.

    `write_page` checks too. A command calls this first, so that a mistake does not cost a whole run.
    """
    try:
        real = Path(os.path.realpath(path))
        if real.is_dir():
            raise FileError(path, "the page cannot be written: this is a folder")
        if not real.parent.is_dir():
            raise FileError(path, "the page cannot be written: its folder does not exist")
        if any(_same(real, it) for it in inputs) or not _is_for_a_page(real):
            raise FileError(path, "the page would write over this file; choose a name such as run.html")
    except FileError:
        raise
    except (OSError, ValueError) as error:
        raise FileError(path, f"the page cannot be written: {getattr(error, 'strerror', error)}") from None


def _same(real: Path, other: str | PathLike[str]) -> bool:
    if real.exists() and os.path.exists(other):
        return real.samefile(other)
    return str(real) == os.path.realpath(other)


def _is_for_a_page(real: Path) -> bool:
    suffix = real.suffix.lower()
    if suffix in _INPUT_SUFFIXES:
        return False
    if not real.is_file():
        return True
    with real.open("rb") as file:
        start = file.read(64)
    if suffix in (".html", ".htm"):
        return not start.startswith(MAGIC)
    return not start or start.lower().startswith(b"<!doctype html")
