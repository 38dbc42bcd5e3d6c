"""`gas fuzz`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import attrs
import typer
from typer import Option

from gas.cli import output
from gas.cli.arguments import INTERRUPTED, AsJson, Jobs, Out, ScenarioPath, Scheduler, Timeout
from gas.lab import fuzz as fuzzer
from gas.lab.fuzz.campaign import Failure, Progress, Report
from gas.lab.wording import count


def fuzz(
    file: ScenarioPath,
    seeds: Annotated[int, Option(help="How many seeds to try.", metavar="N")] = 100,
    seed: Annotated[int, Option(help="The first seed.", metavar="FIRST")] = 0,
    random: Annotated[bool, Option("--random", help="Play at random, even if the file has steps.")] = False,
    out: Out = Path("failures"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    json: AsJson = False,
) -> None:
    """Run a scenario, or random input, under many networks, and shrink the first failure to a scenario.

    A seed passes if nothing raises, the checker is silent, the machines agree in the end, and each
    expectation that is marked `any_network` holds.

    Exits with 0 if every seed passes, 1 if one fails, and 2 on bad input.
    """
    bar = output.progress_bar()
    task, latest = bar.add_task("Trying seeds", total=seeds), Progress("search", 0)

    def show(now: Progress) -> None:
        nonlocal latest
        latest = now
        shrinking = f"Seed {seed + now.seeds} fails; shrinking it, now {count(now.steps, 'step')}"
        bar.update(task, completed=now.seeds, description=shrinking if now.stage == "shrink" else None)

    with output.reporting_errors():
        fuzzer.check_folder(out)
        try:
            with bar:
                report = fuzzer.run(
                    file,
                    seeds,
                    first=seed,
                    random=random,
                    jobs=jobs,
                    scheduler=scheduler,
                    timeout=timeout,
                    on_progress=show,
                )
        except KeyboardInterrupt:
            passed, next_seed = count(latest.seeds, "seed"), seed + latest.seeds
            failed = f" Seed {next_seed} fails." if latest.stage == "shrink" else ""
            output.say(f"Stopped after {passed} passed.{failed} Go on with --seed {next_seed}.", error=True)
            raise typer.Exit(INTERRUPTED) from None
        saved = None if report.failure is None else fuzzer.save(report.failure, out)
    if json:
        output.print_json(_report(report, seed, saved))
    elif report.failure is None:
        _print_success(report, seed)
    else:
        _print_failure(report.failure, report.seeds - 1, saved)
    raise typer.Exit(0 if report.passed else 1)


def _print_success(report: Report, first: int) -> None:
    last = first + report.seeds - 1
    which = f"Seed {first} passes" if last == first else f"Seeds {first} to {last} pass"
    how = "random input" if report.random else "the file's steps"
    output.say(f"{which}, with {how}: no exception, no finding and no disagreement.", "green")
    if report.expectations:
        output.say(f"Each has met {count(report.expectations, 'expectation')} marked `any_network`.", "green")
    if report.never_quiet:
        seeds = count(report.never_quiet, "seed")
        output.say(f"In {seeds} the network never went quiet, so some machines were not compared.", "yellow")


def _print_failure(failure: Failure, passed: int, saved: Path | None) -> None:
    output.say(f"FAIL  seed {failure.seed}, after {count(passed, 'seed')} passed", "red")
    output.say("\n".join(filter(None, [str(failure.fault), failure.fault.detail])) + "\n")
    if failure.repeats:
        steps = len(failure.scenario.step)
        how = " (it hangs, so end it with Ctrl-C)" if failure.fault.kind == "hang" else ""
        output.say(f"Shrunk from {count(failure.steps_before, 'step')} to {steps}. To see it happen{how}:")
    else:
        output.say(
            "It did not fail again in a new process, so it is not shrunk. Look for state that outlives a run, "
            "or for the real clock or unseeded random numbers; a slow seed needs a longer --timeout. Its scenario:"
        )
    path = str(saved)
    output.say(f'  gas run "{path}"' if " " in path else f"  gas run {path}", "bold")


def _report(report: Report, first: int, saved: Path | None) -> dict[str, object]:
    failure = report.failure
    return {
        "passed": report.passed,
        "first": first,
        "seeds": report.seeds,
        "random": report.random,
        "never_quiet": report.never_quiet,
        "expectations": report.expectations,
        "failure": failure
        and {
            "seed": failure.seed,
            **attrs.asdict(failure.fault),
            "repeats": failure.repeats,
            "steps_before": failure.steps_before,
            "steps": len(failure.scenario.step),
            "scenario": str(saved),
        },
    }
