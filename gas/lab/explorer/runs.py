"""Making one run under one timing, and noting what happened. For a scenario this is done in a worker."""

from __future__ import annotations

import contextlib
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import attrs

from gas._base.errors import FileError, UsageError
from gas._base.trace import TraceEvent
from gas.lab.blame import game_frames, summary
from gas.lab.checker.findings import Finding, identity
from gas.lab.choices import Choice, Choices, Ranged
from gas.lab.explorer.orders import Order, chosen_kinds, order_of
from gas.lab.explorer.timing import Timing
from gas.lab.finishing import finish, is_finished
from gas.lab.fuzz.plan import Plan
from gas.lab.fuzz.trial import Fault, Trial, fault_of, trial_of
from gas.lab.lab import Lab, follow, simulation_of
from gas.lab.page.content import content_of
from gas.lab.scenario import runner
from gas.lab.scenario.arranging import arrange, time_of
from gas.lab.scenario.model import Direction, Explore, Link, Scenario, Step
from gas.lab.schedule import Schedule, Tampering
from gas.lab.timeline import Note, Timeline
from gas.lab.waiting import LabTimeout
from gas.lab.wording import describe

NOT_DETERMINISTIC = (
    "The story is not deterministic, so its timings cannot be explored: {}. Look for state that outlives a run, "
    "the real clock, Python's `random`, or a loop over a set of objects."
)
_LONGEST_WAIT = 10


class Case(NamedTuple):
    timing: Timing
    twice: bool = False
    """Whether to run it again, and raise if the trace differs."""
    detailed: bool = False


class Details(NamedTuple):
    timeline: str
    page: dict[str, object]
    scenario: Scenario | None
    """One that makes just this run."""


class Observation(NamedTuple):
    timing: Timing
    """As it was run. A choice that the run never came to is not in it."""
    offered: tuple[Choice, ...]
    """Every choice that it came to, in order."""
    ranged: tuple[Ranged, ...]
    fixed: Counter[int]
    tamperings: tuple[Tampering, ...]
    tick_rate: int
    rtt: float
    order: Order
    details: Details | None


class _Played(NamedTuple):
    lab: Lab
    schedule: Schedule
    faults: Sequence[Fault]
    notes: Sequence[Note] = ()
    marks: Sequence[tuple[float, str, str, int]] = ()
    """The failures that are no findings, as the page takes them."""


@attrs.frozen
class Story:
    """A function of a lab, with all else that a run of it needs."""

    play: Callable[[Lab], object]
    settings: Explore
    options: Mapping[str, Any]
    """The lab's."""
    allowed: Collection[str]
    failing: tuple[type[BaseException], ...]
    """What counts as a failure of one run when the story raises it. All else ends the exploration."""

    def attempt(self, case: Case) -> Trial:
        return _attempt(self._play, case, self.settings)

    def _play(self, timing: Timing) -> _Played:
        host: dict[str, Any] = {"host": self.settings.host} if timing.listen_host else {}
        lab = Lab(rtt=timing.rtt, **self.options, **host)
        schedule = follow(lab, Choices(dict(timing.choices)), _delay(self.settings, timing))
        faults, marks = [], []
        try:
            self.play(lab)
            if schedule.has_pending:  # a range that outlasts the story is still run, for the checker to judge
                lab.settle()
            _await_verdicts(lab)
            seen = set(simulation_of(lab).reported)
            findings = _findings(lab, lambda it: identity(it) not in seen and it.kind not in self.allowed)
            faults = [Fault(it.kind, it.message, it.file, it.line) for it in findings]
        except self.failing as error:
            fault = _fault_in_story(error)
            faults, marks = [fault], [(lab.time, fault.message, fault.file, fault.line)]
        if timing.listen_host and not faults and self.settings.host not in lab.players:
            raise UsageError(f"`host` names {self.settings.host!r}, and no such player joined")
        return _Played(lab, schedule, faults, _notes_of(schedule, lab), marks)


def _await_verdicts(lab: Lab) -> bool:
    """The checker judges no prediction that has no verdict, so a run goes on for them. Say whether it did."""
    links = simulation_of(lab).open_links
    if not any(link.client.open_keys for link in links) or any(it.up.held or it.down.held for it in links):
        return False
    with contextlib.suppress(LabTimeout):
        lab.settle(_LONGEST_WAIT)
    return True


def _findings(lab: Lab, is_fault: Callable[[Finding], bool]) -> list[Finding]:
    """If something is held or still on its way, the lab runs on for it. Unless that finds a fault, it is no outcome."""
    found = list(filter(is_fault, lab.check()))
    if found or is_finished(lab):
        return found
    length = len(lab.trace)
    finish(lab)
    if not (found := list(filter(is_fault, lab.check()))):
        del lab.trace.events[length:]
    return found


def _fault_in_story(error: BaseException) -> Fault:
    frames = [it for it in game_frames(error) if "site-packages" not in it.filename]
    frames = frames or traceback.extract_tb(error.__traceback__)
    text = summary(error)
    if hasattr(error, "has_timeline"):
        text = text.rpartition("\n\n")[0]
    fault = fault_of(error, frames, "".join(traceback.format_list(frames)) + text)
    return attrs.evolve(fault, message=fault.message.partition("\n")[0])


def _notes_of(schedule: Schedule, lab: Lab) -> list[Note]:
    sim = simulation_of(lab)
    times = (
        (it.name, sim.trace_time((it.first + it.chosen) * sim.tick_length)) for it in schedule.choices.ranged
    )
    return [Note(max(0.0, time), name) for name, time in times if time <= lab.time]


def attempt_scenario(plan: Plan, case: Case) -> Trial:
    scenario = plan.scenario

    def play(timing: Timing) -> _Played:
        choices, opened = Choices(dict(timing.choices)), []
        delay = _delay(scenario.explore, timing)
        try:
            outcome = runner.run(
                _on_network(scenario, timing),
                choices=choices,
                on_open=lambda lab: opened.append(follow(lab, choices, delay)),
            )
        except FileError as error:
            if timing.choices:
                raise FileError(error.path, f"{error.cause} (at the timing {timing})", error.line) from None
            raise
        try:
            if outcome.crash is None and _await_verdicts(outcome.lab):
                outcome.findings = outcome.lab.check(fair_play=scenario.fair_play)
            if outcome.passed and not is_finished(outcome.lab):
                outcome.findings += _findings(outcome.lab, lambda it: it.kind not in scenario.findings)
        except (Exception, SystemExit) as error:
            outcome.crash = error
        faults = list(trial_of(outcome).faults)
        for place, claim, why in (it[:3] for it in outcome.skipped):
            faults.append(Fault("expectation", claim, str(place.path), place.line or 0, why or ""))
        return _Played(outcome.lab, opened[0], faults, outcome.notes, outcome.failures if faults else ())

    return _attempt(play, case, scenario.explore, scenario)


def _on_network(scenario: Scenario, timing: Timing) -> Scenario:
    network = scenario.network
    if timing.rtt is not None:
        up, down = (attrs.evolve(way, latency=None) for way in (network.up, network.down))
        network = attrs.evolve(network, rtt=timing.rtt, up=up, down=down)
    host = scenario.host
    if scenario.explore.host is not None:
        host = scenario.explore.host if timing.listen_host else None
    return attrs.evolve(scenario, network=network, host=host)


def _delay(settings: Explore, timing: Timing) -> float:
    return settings.delay if settings.faults or timing.faults else 0.0


def _attempt(
    play: Callable[[Timing], _Played], case: Case, settings: Explore, scenario: Scenario | None = None
) -> Trial:
    played = play(case.timing)
    if case.twice:
        _compare(played, play(case.timing), case.timing)
    lab, schedule = played.lab, played.schedule
    choices = schedule.choices
    offered = [*choices.made, *(schedule.faults_offered() if schedule.delay else ())]
    # What goes up in a tick can change what comes down in it, so it is chosen first.
    offered.sort(key=lambda it: (it.tick, it.is_fault, it.key.startswith("down")))
    timing = attrs.evolve(case.timing, choices=tuple((it.key, it.chosen) for it in offered if it.chosen))
    details = None
    if case.detailed:
        notes = [*played.notes, *(Note(it.time, in_words(it)) for it in schedule.tamperings)]
        machines = ["server", *(player.machine for player in lab.players.values())]
        details = Details(
            Timeline(lab.trace, machines=machines, notes=notes).text(ascii_only=True),
            content_of(lab, notes, played.marks),
            scenario and _alone(scenario, timing, schedule, lab.time),
        )
    order = order_of(lab.trace, chosen_kinds(settings.kinds))
    rtt = lab.network.up.latency + lab.network.down.latency if timing.rtt is None else timing.rtt
    facts = (tuple(choices.ranged), choices.fixed, tuple(schedule.tamperings), lab.tick_rate, rtt)
    return Trial(tuple(played.faults), observed=Observation(timing, tuple(offered), *facts, order, details))


def in_words(tampering: Tampering) -> str:
    way = "to the server" if tampering.way == "up" else "from the server"
    return f"{tampering.player}'s message {way} is {'lost' if tampering.fate == 'lose' else 'delayed'}"


def _compare(first: _Played, second: _Played, timing: Timing) -> None:
    def told(event: TraceEvent | None) -> str:
        return "nothing" if event is None else f"`{describe(event)}` at {event.time:.3f} s on {event.machine}"

    for one, other in zip_longest(first.lab.trace, second.lab.trace):
        if one != other:
            what = f"at the timing {timing}, one run had {told(one)} where the next had {told(other)}"
            causes = [f"\n{it}" for it in (*first.faults, *second.faults) if it.kind == "misprediction"]
            raise UsageError(NOT_DETERMINISTIC.format(what) + "".join(causes[:1]))
    if first.schedule.choices.made != second.schedule.choices.made or bool(first.faults) != bool(
        second.faults
    ):
        raise UsageError(NOT_DETERMINISTIC.format(f"two runs at the timing {timing} went differently"))


def _alone(scenario: Scenario, timing: Timing, schedule: Schedule, ran_until: float) -> Scenario:
    """The scenario with no range left in it, and with a step for each message that was lost or delayed."""
    steps, rate = list(arrange(scenario, Choices(dict(timing.choices))).values()), scenario.tick_rate
    end, expect = max(scenario.end, time_of(round(ran_until * rate), rate)), scenario.expect
    if end > scenario.end:  # it went on for its verdicts
        expect = tuple(attrs.evolve(it, at=scenario.end) if it.at is None else it for it in expect)
    for time, player, way, fate, latency in schedule.tamperings:
        tick = round(time * rate)
        # The latest time that falls in that tick, so that it comes after the tick's other steps.
        at, then = min(tick / rate, end), min((tick + 1) / rate, end)
        if fate == "lose":
            steps.append(Step(at=at, player=player, drop=way, reliable=way == "down"))
        else:
            for when, seconds in ((at, latency + schedule.delay), (then, latency)):
                change: dict[str, Any] = {way: Direction(latency=seconds)}
                steps.append(Step(at=when, player=player, network=Link(**change)))
    scenario = _on_network(scenario, timing)
    return attrs.evolve(scenario, step=tuple(steps), expect=expect, duration=end, explore=Explore())
