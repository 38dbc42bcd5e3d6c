"""`gas explore`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from gas._base.errors import UsageError
from gas.cli import output
from gas.cli.arguments import INTERRUPTED, AsJson, Jobs, Out, ScenarioPath, Scheduler, Timeout
from gas.lab.explorer.front import Exploration, explore_scenario
from gas.lab.explorer.search import Progress
from gas.lab.page.writing import check_page_path
from gas.lab.wording import count


def explore(
    file: ScenarioPath,
    rtt: Annotated[
        list[str] | None, Option(help="Round trips in seconds, as in 0.1,0.2.", metavar="S,...")
    ] = None,
    host: Annotated[
        str | None, Option(help="Run each timing with this listen host too.", metavar="PLAYER")
    ] = None,
    faults: Annotated[
        int | None, Option(help="Also lose or delay up to this many messages, in each way.", metavar="N")
    ] = None,
    delay: Annotated[float | None, Option(help="By how much a message is delayed.", metavar="S")] = None,
    kinds: Annotated[
        list[str] | None,
        Option(help="The events that tell outcomes apart, as in cue,key.", metavar="KIND,..."),
    ] = None,
    budget: Annotated[int | None, Option(help="Past this many runs, make a sample.", metavar="N")] = None,
    only: Annotated[str | None, Option(help="Run just this timing.", metavar="TIMING")] = None,
    golden: Annotated[
        Path | None, Option(help="Compare the outcomes with this file.", metavar="FILE")
    ] = None,
    update_golden: Annotated[bool, Option("--update-golden", help="Write that file instead.")] = False,
    html: Annotated[Path | None, Option(help="Write a map of the outcomes.", metavar="PAGE")] = None,
    out: Out = Path("failures"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    json: AsJson = False,
) -> None:
    """Run a scenario under every timing of its ranged steps, and group the runs by what happened.

    An option that is left out is as in the file's `explore` table.

    Exits with 0 if every run that was made passes, 1 if one fails, and 2 on bad input.
    """
    bar = output.progress_bar()
    task, latest = bar.add_task("Exploring", total=None), None

    def show(now: Progress) -> None:
        nonlocal latest
        if latest is None:
            sample = f", which is past the budget, so running {now.planned:,}" * (now.planned < now.timings)
            output.say(
                f"Counted {'about ' * now.is_estimate}{count(now.timings, 'timing')}{sample}.", error=True
            )
        latest = now
        bar.update(task, completed=now.runs, total=now.planned)

    with output.reporting_errors():
        if html is not None:
            check_page_path(html, [file, *filter(None, [golden])])
        try:
            with bar:
                result = explore_scenario(
                    file,
                    rtt=[_seconds(it) for it in _split(rtt)] if rtt else None,
                    host=host,
                    faults=faults,
                    delay=delay,
                    kinds=kinds and _split(kinds),
                    budget=budget,
                    golden=golden,
                    update_golden=update_golden,
                    only=only,
                    out=out,
                    jobs=jobs,
                    scheduler=scheduler,
                    timeout=timeout,
                    on_progress=show,
                )
        except KeyboardInterrupt:
            output.say(f"Stopped after {count(latest.runs if latest else 0, 'run')}.", error=True)
            raise typer.Exit(INTERRUPTED) from None
        if html is not None:
            result.write_page(html, title=file.name)
    if json:
        output.print_json(_report(result))
    else:
        for line in result._lines():
            output.say(line, "bold red" if line.startswith(("FAIL", "NOT COMPLETE")) else "")
    raise typer.Exit(0 if result.passed else 1)


def _split(given: list[str]) -> list[str]:
    return [part.strip() for text in given for part in text.split(",")]


def _seconds(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"--rtt takes seconds, as in 0.1,0.2, not {text!r}") from None


def _report(result: Exploration) -> dict[str, object]:
    def fields(value: object, *names: str) -> dict[str, object]:
        return {name: getattr(value, name) for name in names}

    return {
        **fields(result, "passed", "complete", "runs", "timings", "unpinned"),
        "outcomes": [
            fields(it, "name", "summary", "order") | {"timings": list(map(str, it.timings))}
            for it in result.outcomes
        ],
        "failures": [
            fields(it, "kind", "message", "file", "line", "when")
            | {"timings": list(map(str, it.timings)), "scenario": it.scenario and str(it.scenario)}
            for it in result.failures
        ],
    }
