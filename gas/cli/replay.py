"""`gas replay`: run a recording again."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gas._base.errors import FileError
from gas._base.trace import TraceEvent
from gas.cli import output
from gas.lab.blame import game_frames, summary
from gas.lab.checker.findings import finding_as_data
from gas.lab.lives import notes_in
from gas.lab.loading import load_code
from gas.lab.page.writing import check_page_path, errors_on_page, write_page
from gas.lab.recorder import trust
from gas.lab.recorder.steps import Recording
from gas.lab.recording import Difference, Replay
from gas.lab.recording.driver import Unplayable
from gas.lab.recording.playback import EVENTS_KEPT, open_recording, play
from gas.lab.timeline import Note, Timeline
from gas.lab.unseen import unseen_in
from gas.lab.wording import as_data, spelt_out

MAX_PRINTED = 1000
"""How many events are printed, from the end. A replay stops at a difference, so that is among them."""


def replay(
    file: Annotated[Path, Argument(help="A recording, as `gas run --record` writes.", readable=False)],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    load: Annotated[
        list[str] | None,
        Option(
            metavar="FILE_OR_MODULE",
            help="The game's code, in place of what the recording lists. Repeatable.",
        ),
    ] = None,
    timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="Give up after this long; 300 s and more for a long recording if not given.",
        ),
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="PAGE", help="Also write the timeline as a page.", readable=False)
    ] = None,
    check: Annotated[bool, Option("--check", help="Also run the checker.")] = False,
) -> None:
    """Run a recording again, and report the first event that differs.

    Exits with 0 if the trace is the same, 1 if it differs or has a finding, and 2 if the file cannot be replayed.
    """
    with output.reporting_errors(), output.game_output_to_stderr(), errors_on_page(html, [file]):
        recording = open_recording(file)
        entries = trust.entries_of(load) if load else _named_code(recording, file)
        if html is not None:
            check_page_path(html, [entry for entry in entries if isinstance(entry, Path)])
        result = play(
            recording,
            load_code(entries),
            timeout=timeout,
            check=check,
            for_a_page=html is not None,
            keep=EVENTS_KEPT if as_json else MAX_PRINTED,
        )
        error = result.difference and result.difference.error
        if isinstance(error, Unplayable) and not entries:
            raise FileError(file, f"{error}\nThe recording lists no code. Name the game's with --load.")
        if html is not None:
            run = result.lab or result.trace
            write_page(html, run, title=file.name, notes=result.notes, failures=result.failures)
    if as_json:
        output.print_json(_report(result))
    else:
        _print(result)
    if not result.same or result.findings:
        raise typer.Exit(1)


def _named_code(recording: Recording, file: Path) -> list[trust.Entry]:
    entries = trust.from_listed(recording.opening.files_and_modules if recording.opening else (), file)
    missing = [entry for entry in entries if isinstance(entry, Path) and not os.path.isfile(entry)]
    if missing:
        raise FileError(file, f"its code is not where it was:{_list(missing)}\nSay where it is with --load.")
    if unnamed := trust.unnamed(entries):
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        command = join(["gas", "replay", str(file), *(f"--load={entry}" for entry in entries)])
        raise FileError(
            file,
            f"it needs code that you have not named on this machine, so nothing was run:{_list(unnamed)}\n"
            f"If you trust that code, pass --load:\n  {command}",
        )
    return entries


def _list(entries: list[Path] | list[trust.Entry]) -> str:
    return "".join(f"\n  {entry}" for entry in entries)


def _events(result: Replay) -> list[TraceEvent]:
    """Findings are reported on their own."""
    return [event for event in result.trace if event.kind != "finding"]


def _report(result: Replay) -> dict[str, object]:
    difference = result.difference
    return {
        "same": result.same,
        "cut_at": result.cut_at,
        "time": round(result.time, 6),
        "difference": difference
        and {
            "index": difference.index,
            "recorded": difference.recorded and as_data(difference.recorded),
            "now": difference.now and as_data(difference.now),
            "error": difference.error and _blamed(difference.error),
        },
        "errors": [_blamed(error) for error in result.errors],
        "findings": [finding_as_data(finding) for finding in result.findings],
        "left_out": result.left_out,
        "events": [as_data(it) for it in _events(result)],
    }


def _print(result: Replay) -> None:
    players = result.lab.players.values() if result.lab else ()
    machines = ["server", *(player.machine for player in players)]
    events = _events(result)
    count = result.left_out + len(events)
    if (earlier := count - MAX_PRINTED) > 0:
        output.say(f"The first {earlier:,} events are left out; --html and --json give more.\n", "dim")
    since = events[-MAX_PRINTED:][0].time if earlier > 0 and events else 0
    notes = [Note(*it) for it in notes_in(result.trace) if it[0] >= since]
    output.show(
        Timeline(events[-MAX_PRINTED:], machines=machines, notes=notes, unseen=unseen_in(result.trace))
    )
    output.say()
    for error in result.errors:
        output.say(f"Raised, as in the recording: {_blamed(error)}", "yellow")
    for finding in result.findings:
        output.say(f"FOUND at {finding.time:.3f} s on {finding.machine}\n      {finding}", "red")
    if result.cut_at is not None:
        reached = f", and was replayed up to {result.time:.3f} s" if result.same else ""
        output.say(f"The recording is cut short at byte {result.cut_at}{reached}.", "yellow")
    if result.difference is None:
        output.say(f"Same as recorded: {count} event{'s' * (count != 1)}.", "bold green")
    else:
        _print_difference(result.difference)


def _print_difference(difference: Difference) -> None:
    output.say(f"Event {difference.index + 1} differs from the recording:", "bold red")
    output.say(f"  recorded  {spelt_out(difference.recorded)}")
    output.say(f"  now       {spelt_out(difference.now)}")
    if difference.error is not None:
        output.say(f"  raised    {_blamed(difference.error)}")


def _blamed(error: Exception) -> str:
    frames = [frame for frame in game_frames(error) if "site-packages" not in frame.filename]
    return f"{frames[-1].filename}:{frames[-1].lineno}: {summary(error)}" if frames else summary(error)
