"""`gas sweep`."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress
from typer import Option

from gas._base.errors import FileError, UsageError
from gas.cli import output
from gas.cli.arguments import ScenarioPath
from gas.lab import scenario as scenarios
from gas.lab.sweep import Cell, Grid
from gas.lab.sweep import sweep as run_grid
from gas.lab.sweep.table import as_csv, as_text

_NO_PLOT = 'The plot needs the extra `plot`; in the folder of gas, run: pip install ".[plot]"'


def sweep(
    file: ScenarioPath,
    rtt: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Round trips: 0.1,0.2 or 100ms,200ms. By default, five from 0 to 0.4."),
    ] = None,
    loss: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Chances of loss each way: 0,0.1 or 0,10%. By default 0,5%,20%."),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="How many runs on each network.")] = 5,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the CSV and the plot.")] = Path(),
) -> None:
    """Run a scenario over a grid of latency and loss. Print a table, and write CSV and a plot.

    The plot needs the extra `plot`.

    Exits with 0 even if expectations fail on some networks, 1 if the game raises, and 2 on a bad file or grid.
    """
    with output.reporting_errors(), output.game_output_to_stderr():
        usual = Grid()
        grid = Grid(
            rtt=_numbers("--rtt", rtt, "ms", 1000) if rtt else usual.rtt,
            loss=_numbers("--loss", loss, "%", 100) if loss else usual.loss,
            seeds=seeds,
        )
        scenario = scenarios.read(file)
        table, plot = (out / f"{file.stem}-sweep.{kind}" for kind in ("csv", "svg"))
        can_plot = importlib.util.find_spec("matplotlib") is not None
        _prepare(out, [table, plot] if can_plot else [table])
        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
            task = bar.add_task("Sweeping", total=grid.runs)
            cells = run_grid(scenario, grid, on_run=lambda: bar.advance(task))
        _write(table, as_csv(cells, file.name))
        if can_plot:
            from gas.lab.sweep.plot import as_svg

            _write(plot, as_svg(cells, file.name))
    output.say(as_text(cells) + "\n")
    _remark(scenario, cells)
    output.say(f"Wrote {table} and {plot}." if can_plot else f"Wrote {table}.\n{_NO_PLOT}")
    crashed = next((cell for cell in cells if cell.crash), None)
    if crashed is not None:
        output.say(f"CRASH in the game's code, first with {crashed.network} and {crashed.crash}", "red")
        raise typer.Exit(1)


def _numbers(option: str, lists: list[str], unit: str, scale: int) -> list[float]:
    numbers = []
    for word in (word.strip() for each in lists for word in each.split(",")):
        try:
            numbers.append(float(word.removesuffix(unit)) / (scale if word.endswith(unit) else 1))
        except ValueError:
            example = f"0,0.1 or 0,{scale // 10}{unit}"
            raise UsageError(f"{option} takes numbers such as {example}, and {word!r} is not one") from None
    return numbers


def _prepare(folder: Path, files: list[Path]) -> None:
    """Check that the output can be written, so that a mistake does not cost all the runs."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise FileError(folder, f"the results cannot be written here: {cause}") from None
    for file in files:
        if os.path.islink(file) or os.path.isdir(file):
            raise FileError(file, "a link or a folder is in the way; move it, or choose another --out")


def _write(path: Path, text: str) -> None:
    try:
        path.write_bytes(text.encode())
    except OSError as error:
        raise FileError(path, f"it cannot be written: {error.strerror}") from None


def _remark(scenario: scenarios.Scenario, cells: Sequence[Cell]) -> None:
    if not any(cell.inputs for cell in cells):
        output.say("No step is an input from a remote player, so there are no delays to measure.")
    elif any(cell.unanswered for cell in cells):
        output.say("Some inputs showed their player nothing, and have no delay. The CSV counts them.")
    if any(step.network for step in scenario.step):
        output.say("The grid sets how each link starts. The scenario's `network` steps still change it.")
    if any(cell.failed for cell in cells):
        output.say("A failed run is one that `gas run` would not pass on that network.")
