"""How a run of a scenario went."""

from __future__ import annotations

from collections.abc import Iterator
from traceback import FrameSummary, extract_tb, format_list
from typing import NamedTuple

import attrs

from gas.files.places import Place
from gas.lab.blame import game_frames, summary
from gas.lab.checker.findings import Finding
from gas.lab.lab import Lab, simulation_of
from gas.lab.links import LabLink
from gas.lab.scenario.model import Scenario, Step
from gas.lab.timeline import Failure, Note, Timeline, failure_of


class Verdict(NamedTuple):
    place: Place
    claim: str
    fault: str | None
    """What happened instead, or None if the claim held."""
    time: float = 0.0
    """When it was judged."""


class Taken(NamedTuple):
    """A step that was taken."""

    step: Step
    time: float
    caused: range
    """The indices of the trace events that it caused at once."""
    link: LabLink | None
    commands: range
    """The numbers of the commands that it made its player's client send."""


@attrs.define
class Outcome:
    scenario: Scenario
    lab: Lab
    notes: list[Note] = attrs.Factory(list)
    verdicts: list[Verdict] = attrs.Factory(list)
    """In the order of the file. After a crash, only those that were due by then."""
    skipped: list[Verdict] = attrs.Factory(list)
    """Steps that could not be taken, because the network had not yet brought their actor."""
    crash: BaseException | None = None
    """What the game's code raised, which ended the run."""
    taken: list[Taken] = attrs.Factory(list)
    findings: list[Finding] = attrs.Factory(list)

    @property
    def unexpected(self) -> list[Finding]:
        return [it for it in self.findings if it.kind not in self.scenario.findings]

    @property
    def missing(self) -> list[str]:
        """The kinds of finding that the scenario expects, and that the checker did not make."""
        found = {it.kind for it in self.findings}
        return [kind for kind in self.scenario.findings if kind not in found] if self.crash is None else []

    @property
    def failures(self) -> list[Failure]:
        """All that fails the run except its findings, in the order of time."""
        listed = self.scenario.place / "findings"
        unfound = [
            Verdict(listed, f"the finding {it}", "there is none", self.lab.time) for it in self.missing
        ]
        failures = [
            Failure(time, f"{start}{claim}\n{fault}", str(place.path), place.line or 0)
            for start, verdicts in (("Skipped: ", self.skipped), ("Expected ", [*self.verdicts, *unfound]))
            for place, claim, fault, time in verdicts
            if fault is not None
        ]
        if self.crash is not None:
            failures.append(failure_of(self.crash, self.lab.time))
        return sorted(failures, key=lambda it: it.time)

    @property
    def passed(self) -> bool:
        return all(good for good, _ in self.report())

    @property
    def timeline(self) -> Timeline:
        machines = [*self.scenario.machines.values()]
        return Timeline(self.lab.trace, machines=machines, notes=self.notes)

    @property
    def crash_frames(self) -> list[FrameSummary]:
        """The game's own frames. If the crash has none, the fault is in gas, and all are given."""
        return [] if self.crash is None else game_frames(self.crash) or extract_tb(self.crash.__traceback__)

    @property
    def traceback(self) -> str | None:
        if self.crash is None:
            return None
        notes = getattr(self.crash, "__notes__", ())
        return "".join(format_list(self.crash_frames)) + "\n".join([summary(self.crash), *notes])

    def add_to_recording(self) -> None:
        """Write what a replay cannot work out, since it does not have the scenario."""
        from gas.lab.recorder.lab_recorder import LabRecorder  # most runs need not wait for it to load
        from gas.lab.recorder.steps import Report

        recorder = simulation_of(self.lab).interceptor
        if isinstance(recorder, LabRecorder):
            findings = self.lab.trace.select(kind="finding")
            recorder.add_report(Report([*self.notes], [*self.failures], findings, self.scenario.fair_play))

    def report(self) -> Iterator[tuple[bool, str]]:
        """Each verdict in words, with whether it is good."""
        for place, claim, fault, _ in [*self.skipped, *self.verdicts]:
            if fault is None:
                yield True, f"pass  {claim}"
            else:
                where = place.path if place.line is None else f"{place.path}:{place.line}"
                yield False, f"FAIL  {claim}\n{where}: {fault}".replace("\n", "\n      ")
        for finding in self.findings:
            expected = finding.kind in self.scenario.findings
            where = f"at {finding.time:.3f} s on {finding.machine}"
            yield expected, f"{'found, as expected,' if expected else 'FOUND'} {where}\n      {finding}"
        for kind in self.missing:
            yield False, f"FAIL  the checker finds {kind}\n      {self.scenario.place.path}: it did not"
        if self.crash is not None:
            yield False, f"CRASH at {self.lab.time:.3f} s, in the game's code:\n{self.traceback}"
