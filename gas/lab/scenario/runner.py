"""Running a scenario in the lab."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

import attrs

from gas._base.errors import FileError, GasError
from gas._core.results import Refusal
from gas.files.places import Place
from gas.lab.blame import blame, game_frames
from gas.lab.checker.findings import identity
from gas.lab.choices import Choices
from gas.lab.finishing import finish, is_finished
from gas.lab.lab import Lab, simulation_of
from gas.lab.network import Network
from gas.lab.scenario import limits
from gas.lab.scenario.expectations import Check, plan_checks
from gas.lab.scenario.game import Game
from gas.lab.scenario.levels import Absent
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.outcome import Outcome, Taken, Verdict
from gas.lab.scenario.roster import Loadout, Roster, read_loadouts
from gas.lab.scenario.steps import Action, late_arrivals, plan_steps
from gas.lab.simulation import LOST
from gas.lab.timeline import Note
from gas.lab.waiting import ticks_in

RUNS_ON = "The scenario ends, and the lab runs on for what is still on its way."


def run(
    scenario: Scenario,
    *,
    record: str | PathLike[str] | None = None,
    choices: Choices | None = None,
    on_open: Callable[[Lab], object] = lambda lab: None,
    runs_on: bool = False,
) -> Outcome:
    """Load the game afresh, check the whole scenario, and run it. With no `choices`, the seed settles each range.

    A bad scenario raises `FileError`. A failed expectation or an exception in the game is in the outcome.
    With `runs_on`, the checker waits for what is on its way at the end.
    """
    game, loadouts, actions, checks = prepare(scenario, choices)
    scenario = game.scenario
    with open_lab(game, record) as lab:
        on_open(lab)
        outcome = Outcome(scenario, lab)
        playing = _Run(scenario, lab, Roster(lab, game, loadouts), outcome)
        try:
            playing.set_up()
            playing.play(actions, checks)
            outcome.findings = lab.check(fair_play=scenario.fair_play)
            if runs_on:
                outcome.notes.append(Note(lab.time, RUNS_ON))
                finish(lab)
                outcome.findings += (
                    it for it in lab.check() if identity(it) not in {*map(identity, outcome.findings)}
                )
        except (Exception, SystemExit) as error:
            if isinstance(error, FileError) and not game_frames(error):
                raise
            outcome.crash = error
        outcome.verdicts = [verdict for _, verdict in sorted(playing.verdicts.items())]
        if record is not None:
            outcome.add_to_recording()
    return outcome


def judge(scenario: Scenario, *, record: str | PathLike[str] | None = None) -> Outcome:
    """Run it. If it ends with something on its way, run it again and on, and give that run if it fails."""
    outcome = run(scenario, record=record)
    if not outcome.passed or is_finished(outcome.lab):
        return outcome
    longer = run(scenario, runs_on=True)
    if longer.passed:
        return outcome
    return longer if record is None else run(scenario, record=record, runs_on=True)


def prepare(
    scenario: Scenario, choices: Choices | None = None
) -> tuple[Game, dict[str, Loadout], list[Action], list[Check]]:
    """Load the game, and resolve every name in the scenario. A mistake raises `FileError`."""
    limits.check(scenario)
    game = Game(scenario)
    if game.scenario is not scenario:  # it has the game's tick rate now
        limits.check(game.scenario)
    loadouts, actions = read_loadouts(game), plan_steps(game, choices or Choices.seeded(scenario.seed))
    return game, loadouts, actions, plan_checks(game)


def open_lab(game: Game, record: str | PathLike[str] | None = None) -> Lab:
    """A lab for the game's scenario, with nobody in it yet."""
    scenario = game.scenario
    parts: dict[str, Any] = {"game": game.served}
    if game.served is None:
        parts = {key: getattr(game, key) for key in ("catalog", "tags", "cues", "space", "visibility")}
        parts["grace"] = scenario.grace
    try:
        return Lab(
            seed=scenario.seed,
            tick_rate=scenario.tick_rate,
            network=scenario.network.over(Network()),
            host=scenario.host,
            record=record,
            code=game.code,
            **parts,
        )
    except Exception as error:
        if not game_frames(error):
            raise
        raise blame(error, scenario.place.path) from None  # the game's code, as it filled the level


@attrs.define
class _Run:
    _scenario: Scenario
    _lab: Lab
    _roster: Roster
    _outcome: Outcome
    verdicts: dict[int, Verdict] = attrs.Factory(dict)
    """By the number of their check."""
    _left: set[object] = attrs.Factory(set)
    """The players whose leaving has been noted."""

    def set_up(self) -> None:
        late = late_arrivals(self._scenario)
        for name in self._scenario.all_actors:
            if name not in late:
                with _blaming(self._scenario.place_of(name)):
                    self._roster.add(name, wait=True)
        self._lab.restart_clock()

    def play(self, actions: list[Action], checks: list[Check]) -> None:
        """At each tick, steps come before expectations."""
        end = self._scenario.end
        agenda = [(self._tick(action.step.at), False, number) for number, action in enumerate(actions)]
        agenda += [(self._tick(end if it.at is None else it.at), True, n) for n, it in enumerate(checks)]
        for tick, is_check, number in sorted(agenda):
            self._run_to(tick)
            if is_check:
                check = checks[number]
                fault = check.fault(self._roster)
                self.verdicts[number] = Verdict(check.place, check.claim, fault, self._lab.time)
            else:
                self._take(actions[number])
        self._run_to(self._tick(end))

    def _tick(self, time: float) -> int:
        return ticks_in(time, self._scenario.tick_rate)

    def _run_to(self, tick: int) -> None:
        lab = self._lab
        with _blaming(self._scenario.place, lab):
            for _ in range(tick - round(lab.time * lab.tick_rate)):
                lab.step()
                # The trace has no event for a kicked player, so the timeline would not say why the client went quiet.
                for player in lab.players.values():
                    if player.left not in (None, "disconnected", LOST) and player not in self._left:
                        self._left.add(player)
                        self._note(f"{player.name} is disconnected: {player.left}")

    def _take(self, action: Action) -> None:
        if action.step.note or not action.traced:
            self._note(action.step.note or action.words)
        traced, player = len(self._lab.trace), action.step.player or action.step.actor
        link = next(
            (it for it in reversed(simulation_of(self._lab).open_links) if it.client.name == player), None
        )
        queued = 0 if link is None else link.commands_queued
        with _blaming(action.place):
            try:
                result = action.do(self._roster)
            except Absent as error:
                skipped = Verdict(action.place, action.words, f"not done: {error}", self._lab.time)
                self._outcome.skipped.append(skipped)
                self._note(f"{action.words} (not done: {error})")
                return
        commands = range(0) if link is None else range(queued + 1, link.commands_queued + 1)
        events = range(traced, len(self._lab.trace))
        self._outcome.taken.append(Taken(action.step, self._lab.time, events, link, commands))
        if isinstance(result, Refusal) and len(self._lab.trace) == traced:
            self._note(f"{action.words} (refused: {result})")

    def _note(self, text: str) -> None:
        self._outcome.notes.append(Note(self._lab.time, text))


@contextmanager
def _blaming(place: Place, lab: Lab | None = None) -> Iterator[None]:
    """Report an error of gas at this place in the scenario, unless the game's own code is in its traceback."""
    try:
        yield
    except GasError as error:
        if isinstance(error, FileError) or game_frames(error):
            raise
        raise place.error(str(error) if lab is None else f"at {lab.time:.3f} s: {error}") from None
