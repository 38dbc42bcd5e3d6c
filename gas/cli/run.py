"""`gas run`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gas.cli.arguments import ScenarioPath


def run(
    file: ScenarioPath,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")] = False,
    seed: Annotated[
        int | None, typer.Option(help="Use this seed instead of the file's.", metavar="N")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="Record the run, for `gas replay`.", metavar="FILE")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(help="Write the timeline as a web page.", metavar="PAGE")
    ] = None,
) -> None:
    """Run a scenario, and print its timeline, each expectation's verdict and the checker's findings.

    Exits with 0 if all is as expected, 1 if not or if the game raises, and 2 on a bad file.
    """
    from gas.cli.running import run_file

    raise typer.Exit(run_file(file, json=json, seed=seed, record=record, html=html))
