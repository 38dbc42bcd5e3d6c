"""`gas run` and `gas fuzz`, for a test or a script to call."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

import attrs

from gas._base.errors import UsageError
from gas.lab import scenario as scenarios
from gas.lab.checker.findings import Finding
from gas.lab.lab import Lab
from gas.lab.network import Network, Preset, as_network


@attrs.frozen(kw_only=True)
class ScenarioResult:
    """The result of `run_scenario`."""

    passed: bool
    """Whether `gas run` would exit with 0."""
    report: str
    """Each verdict and finding in words, and the traceback if the game raised."""
    findings: tuple[Finding, ...]
    lab: Lab = attrs.field(repr=False)
    """The lab, as the run left it."""


@attrs.frozen(kw_only=True)
class FuzzFailure:
    """A seed on which `fuzz_scenario` failed, with the cause and a scenario file that repeats it."""

    seed: int
    kind: str
    """A finding's kind, or `expectation`, `exception`, `error`, `hang` or `death`."""
    message: str
    file: str
    line: int
    """0 if no line is to blame."""
    scenario: Path
    """The file that was written, on which `gas run` fails."""


def run_scenario(
    path: str | PathLike[str],
    *,
    seed: int | None = None,
    network: Network | Preset | None = None,
    record: str | PathLike[str] | None = None,
) -> ScenarioResult:
    """Run a scenario file. `seed` and `network` replace the file's. A bad file raises `FileError`."""
    scenario = scenarios.read(path)
    if seed is not None:
        if type(seed) is not int:
            raise UsageError(f"a seed is a whole number, not {seed!r}")
        scenario = attrs.evolve(scenario, seed=seed)
    if network is not None:
        scenario = attrs.evolve(scenario, network=scenarios.Link.of(as_network(network)))
    outcome = scenarios.judge(scenario, record=record)
    report = "\n".join(text for _, text in outcome.report())
    return ScenarioResult(
        passed=outcome.passed, report=report, findings=tuple(outcome.findings), lab=outcome.lab
    )


def fuzz_scenario(
    path: str | PathLike[str],
    *,
    seeds: int = 100,
    seed: int = 0,
    random: bool = False,
    out: str | PathLike[str] = "failures",
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> FuzzFailure | None:
    """Fuzz a scenario file, with the options of `gas fuzz`. Give the lowest seed's failure, or None if all pass."""
    from gas.lab import fuzz

    fuzz.check_folder(Path(out))
    report = fuzz.run(path, seeds, first=seed, random=random, jobs=jobs, scheduler=scheduler, timeout=timeout)
    if report.failure is None:
        return None
    fault = attrs.asdict(report.failure.fault, filter=attrs.filters.exclude("detail"))
    return FuzzFailure(seed=report.failure.seed, scenario=fuzz.save(report.failure, out), **fault)
