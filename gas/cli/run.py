"""`gas run`."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import attrs
import typer
from typer import Option

from gas._base.errors import UsageError
from gas.cli import output
from gas.cli.arguments import AsJson, ScenarioPath
from gas.lab import scenario as scenarios
from gas.lab.checker.findings import finding_as_data
from gas.lab.scenario.outcome import Outcome, Verdict
from gas.lab.wording import as_data


def run(
    file: ScenarioPath,
    json: AsJson = False,
    seed: Annotated[int | None, Option(help="Use this seed instead of the file's.", metavar="N")] = None,
    record: Annotated[Path | None, Option(help="Record the run, for `gas replay`.", metavar="FILE")] = None,
    html: Annotated[Path | None, Option(help="Write the timeline as a web page.", metavar="PAGE")] = None,
    watch: Annotated[bool, Option("--watch", help="Run again at each save of its code or data.")] = False,
) -> None:
    """Run a scenario, and print its timeline, each expectation's verdict and the checker's findings.

    Exits with 0 if all is as expected, 1 if not or if the game raises, and 2 on a bad file.
    """
    with output.reporting_errors():
        if seed is not None and not -(2**63) <= seed < 2**63:
            raise UsageError("--seed must fit in 64 bits")
        if record is not None and (record.suffix in (".py", ".toml") or record.resolve() == file.resolve()):
            raise UsageError(f"--record would write over {record}; choose a name such as run.gasrec")
        if watch:
            return _watch(file, json, seed=seed, record=record, html=html)
    with output.reporting_errors(), output.game_output_to_stderr(), ExitStack() as stack:
        if html is not None:
            from gas.lab.page import writing as page  # late, since a plain run does not need it

            stack.enter_context(page.errors_on_page(html, [file, *filter(None, [record])]))
        scenario = scenarios.read(file)
        if seed is not None:
            scenario = attrs.evolve(scenario, seed=seed)
        outcome = scenarios.judge(scenario, record=record)
        if html is not None:
            page.write_page(
                html, outcome.lab, title=file.name, notes=outcome.notes, failures=outcome.failures
            )
    if json:
        output.print_json(_report(outcome))
    else:
        _print(outcome)
    raise typer.Exit(0 if outcome.passed else 1)


def _watch(file: Path, json: bool, **options: object) -> None:
    from gas.cli.watch import watch  # late, since a plain run does not need it

    if not os.path.isfile(file):
        scenarios.read(file)  # which says why not
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    watch(file, ["run", *flags, *["--json"] * json, "--", str(file)])


def _print(outcome: Outcome) -> None:
    if outcome.scenario.note:
        output.paragraphs(outcome.scenario.note)
    output.show(outcome.timeline)
    output.say()
    for good, text in outcome.report():
        output.say(text, "green" if good else "red")
    held, total = sum(it.fault is None for it in outcome.verdicts), len(outcome.verdicts)
    if outcome.crash is None:
        tally = f"{held} of {total} expectations hold" if total else "The file has no [[expect]]"
        caveats = ", but not every step was taken" if outcome.skipped else ""
        count = len(outcome.unexpected)
        caveats += f"; the checker found {count} mistake{'s' * (count > 1)}" if count else ""
        output.say(f"{tally}{caveats} (seed {outcome.scenario.seed}).", "bold")


def _report(outcome: Outcome) -> dict[str, object]:
    def verdict(it: Verdict) -> dict[str, object]:
        return {"place": str(it.place), "claim": it.claim, "passed": it.fault is None, "instead": it.fault}

    return {
        "passed": outcome.passed,
        "seed": outcome.scenario.seed,
        "expectations": [verdict(it) for it in outcome.verdicts],
        "skipped": [verdict(it) for it in outcome.skipped],
        "findings": [
            finding_as_data(it) | {"expected": it not in outcome.unexpected} for it in outcome.findings
        ],
        "error": outcome.traceback,
        "notes": [{"time": round(note.time, 6), "text": note.text} for note in outcome.notes],
        "events": [as_data(event) for event in outcome.lab.trace],
    }
