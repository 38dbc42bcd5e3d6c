"""Golden outcomes: the orders that were possible when they were pinned, as a text file.

Each outcome is a block of lines, `machine: event`. A line that starts with `#` is only for the reader.
"""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from gas._base.errors import FileError
from gas.lab.explorer.results import Outcome, when
from gas.lab.golden import saved_lines, write_lines
from gas.lab.wording import printable

_WHAT = "outcomes"
_MAX_SHOWN = 3


def write(path: Path, outcomes: Sequence[Outcome]) -> None:
    """In an order of their own, so that a review of the file shows just those that came or went."""
    if path.is_file() and path.stat().st_size:
        try:
            saved_lines(path, _WHAT, "")
        except FileError:
            raise FileError(
                path, "this holds no golden outcomes that this gas reads, so it is kept"
            ) from None
    blocks = sorted((_lines(it), it.summary) for it in outcomes)
    write_lines(
        path, _WHAT, (line for lines, about in blocks for line in ("", f"# {about}".rstrip(), *lines))
    )


def difference(path: Path, outcomes: Sequence[Outcome], complete: bool, update: str) -> str | None:
    """How the outcomes differ from the pinned ones, or None if they do not. A sample may lack some."""
    if not path.exists():
        return f"there are no golden outcomes in {path}; {update} to write them"
    lines = (it.strip() for it in saved_lines(path, _WHAT, update))
    blocks = itertools.groupby(
        lines, key=lambda line: bool(line) and not line.startswith("# ") and line != "#"
    )
    pinned = [tuple(block) for is_event, block in blocks if is_event]
    found = {_lines(it): it for it in outcomes}
    new = [lines for lines in found if lines not in pinned]
    gone = [lines for lines in pinned if lines not in found] if complete else []
    if not (new or gone):
        return None
    said = [
        f"the outcomes differ from {path}: {len(new)} new and {len(gone)} gone. If that is meant, {update}."
    ]
    for each in new[:_MAX_SHOWN]:
        run, about = found[each]._runs[0].observed, found[each].summary
        said += [
            "",
            f"This order is new{f' ({about})' * bool(about)}. It comes of {printable(when(run))} ({run.timing}):",
            *_beside(each, pinned),
        ]
    for each in gone[: max(0, _MAX_SHOWN - len(new))]:
        said += ["", "This order no longer happens:", *(f"  {line}" for line in each)]
    return "\n".join(said)


def _lines(outcome: Outcome) -> tuple[str, ...]:
    lines = (
        f"{printable(machine)}: {event}" for machine, events in outcome.order.items() for event in events
    )
    return tuple(line.strip().replace("#", "\\#", line.startswith("#")) for line in lines) or ("(no events)",)


def _beside(order: Sequence[str], pinned: Sequence[Sequence[str]]) -> Iterator[str]:
    """The whole order, with `+` and `-` for how it differs from the nearest that is pinned."""
    matchers = (difflib.SequenceMatcher(None, it, order, autojunk=False) for it in pinned or [()])
    nearest = max(matchers, key=lambda it: it.ratio())
    for verb, start, end, first, last in nearest.get_opcodes():
        yield from (f"- {line}" for line in nearest.a[start:end] if verb != "equal")  # type: ignore[attr-defined]
        yield from (f"{' ' if verb == 'equal' else '+'} {line}" for line in order[first:last])
