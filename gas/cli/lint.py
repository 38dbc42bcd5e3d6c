"""`gas lint`."""

from __future__ import annotations

import typer

from gas.cli import output
from gas.cli.arguments import AsJson, GameFiles, NoRun
from gas.graph.lint import check
from gas.graph.survey import survey
from gas.lab.wording import printable


def lint(files: GameFiles, json: AsJson = False, no_run: NoRun = False) -> None:
    """Find tags that match nothing, abilities that cannot start, cycles, and what handlers or the catalog lack.

    The files are taken together as one game. Exits with 0 if nothing is found, 1 on a finding, and 2 on bad input.
    """
    with output.reporting_errors(), output.game_output_to_stderr():
        findings, notes = check(survey(files, run=not no_run))
    if json:
        found = [
            {"rule": it.rule, "message": it.message, "file": it.line.path, "line": it.line.number}
            for it in findings
        ]
        output.print_json({"passed": not findings, "findings": found, "notes": notes})
    else:
        for finding in findings:
            output.say(printable(str(finding)))
        for note in notes:
            output.say(printable(f"note: {note}"), error=True)
    raise typer.Exit(1 if findings else 0)
