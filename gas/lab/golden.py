"""Golden traces: a run compared with one that was saved."""

from __future__ import annotations

import difflib
import itertools
import json
from collections.abc import Iterable
from pathlib import Path

from gas.lab.wording import printable
from gas.text import read_text
from gas.trace import TraceEvent

UPDATE_FLAG = "--gas-update-golden"
_MAX_BYTES = 2**28
_MAX_DIFF_LINES = 60


def write_golden(path: Path, events: Iterable[TraceEvent]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{_line(event)}\n" for event in events), "utf-8", newline="\n")


def golden_fault(path: Path, events: Iterable[TraceEvent]) -> str | None:
    """How the events differ from the saved ones, or None if they do not."""
    if not path.exists():
        return f"there is no golden trace {path}; run pytest with {UPDATE_FLAG} to write it"
    saved, now = read_text(path, max_bytes=_MAX_BYTES).splitlines(), [_line(event) for event in events]
    if saved == now:
        return None
    diff = difflib.unified_diff(saved, now, "golden", "this run", lineterm="")
    heading = f"the trace differs from {path}; if that is meant, run pytest with {UPDATE_FLAG}"
    return "\n".join([heading, *itertools.islice(diff, _MAX_DIFF_LINES)])


def _line(event: TraceEvent) -> str:
    """One line an event, so that a review of the file shows just what changed."""
    parts = [f"{event.time:.4f} {event.machine}: {event.kind} {event.name} for {event.actor}"]
    if event.key is not None:
        parts.append(f"[{event.key}{', predicted' if event.predicted else ''}]")
    if event.detail:
        parts.append(json.dumps(dict(event.detail), sort_keys=True, ensure_ascii=False))
    return printable(" ".join(parts))
