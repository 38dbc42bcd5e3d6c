"""A scenario's steps, checked and with their names resolved once, before the run."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from gas._base.errors import suggest
from gas.files.places import Place
from gas.lab.choices import Choices
from gas.lab.scenario.actions import ACTIONS, Do, Planner, kind_of
from gas.lab.scenario.arranging import arrange
from gas.lab.scenario.game import Game
from gas.lab.scenario.model import Scenario, Step

_SUBJECT_KEYS = {
    "input": ("player", "actor", "machine"),
    "state": ("player", "actor", "machine"),
    "link": ("player",),
    "lab": (),
}
_MOVEMENT = ("move", "go_to", "look", "teleport", "shift", "push")
_UNTRACED = ("press", "release", "event", "aim", "save", "load", *_MOVEMENT)


class Action(NamedTuple):
    """A step that is ready to run."""

    step: Step
    place: Place
    do: Do
    words: str
    """What it does, for the timeline."""
    traced: bool
    """Whether events show it. If not, the timeline shows its words."""


def plan_steps(game: Game, choices: Choices) -> list[Action]:
    """The steps in order of time. Those at one time keep the order of the file."""
    scenario = game.scenario
    steps = arrange(scenario, choices)
    planned = {at: _plan(game, steps[at], scenario.place / "step" / at) for at in sorted(steps)}
    actions = [planned[at] for at in steps]
    _check_presence(scenario, actions)
    _check_drops(actions)
    _check_saves(actions)
    return actions


def late_arrivals(scenario: Scenario) -> set[str]:
    """Those that do not exist at the start: a step joins or spawns them before any step removes them."""
    first: dict[str, bool] = {}
    for step in sorted(scenario.step, key=lambda step: step.at):
        if name := step.join or step.spawn or step.disconnect or step.despawn:
            first.setdefault(name, bool(step.join or step.spawn))
    return {name for name, arrives in first.items() if arrives}


def _check_presence(scenario: Scenario, actions: list[Action]) -> None:
    """Refuse a step that names someone who is not there then. The actions come in order of time."""
    waiting = late_arrivals(scenario)
    gone: set[str] = set()
    for step, place, *_ in actions:
        for key in ("player", "actor", "machine", "source", "target"):
            if (name := getattr(step, key)) in waiting:
                raise (place / key).error(f"{name} is not there yet at {step.at:g} s")
        if (name := step.dropped_player or step.resume or step.restart) in waiting | gone:
            raise place.error(f"{name} is not there at {step.at:g} s")
        if name := step.join or step.spawn:
            if name not in waiting | gone:
                raise place.error(f"{name} is already there at {step.at:g} s")
            waiting.discard(name)
            gone.discard(name)
        elif name := step.disconnect or step.despawn:
            if name in gone:
                raise place.error(f"{name} has already gone at {step.at:g} s")
            gone.add(name)
        elif step.travel:
            gone &= scenario.all_actors.keys()  # the level places its actors afresh


def _check_drops(actions: list[Action]) -> None:
    away: set[str] = set()
    for step, place, *_ in actions:
        if (name := step.dropped_player) is not None:
            if name in away:
                raise (place / "drop").error(f"{name} is already dropped at {step.at:g} s")
            away.add(name)
        elif step.resume is not None and step.resume not in away:
            raise (place / "resume").error(f"{step.resume} has not been dropped at {step.at:g} s")
        elif name := step.resume or step.restart or step.disconnect:
            away.discard(name)


def _check_saves(actions: list[Action]) -> None:
    saved: list[str] = []
    for step, place, *_ in actions:
        if step.save is not None:
            saved.append(step.save)
        elif step.load is not None and step.load not in saved:
            raise (place / "load").error(f"no earlier step saves {step.load!r}{suggest(step.load, saved)}")


def _plan(game: Game, step: Step, place: Place) -> Action:
    keys = attrs.asdict(step, recurse=False, filter=attrs.filters.exclude("at", "note"))
    given = [key for key, value in keys.items() if value is not None]
    actions = [key for key in given if key in ACTIONS]
    if not actions:
        if given or step.note is None:
            raise place.error(f"this step does nothing; give it one of {', '.join(ACTIONS)}")
        return Action(step, place, lambda roster: None, "", True)
    if len(actions) > 1:
        raise (place / actions[1]).error(f"a step does one thing, and this one has {actions[0]!r} too")
    kind = kind_of(step, actions[0])
    allowed = (*_SUBJECT_KEYS[kind.subject], *kind.options)
    for key in given:
        if key not in (*actions, *allowed):
            takes = ", ".join(allowed) or "no other key"
            raise (place / key).error(f"this does not go with {actions[0]!r}, which takes {takes}")
    planner = Planner(game, step, place, actions[0])
    traced = kind.subject in ("input", "state") and actions[0] not in _UNTRACED
    traced |= bool(step.dropped_player or step.resume or step.restart)  # the lab notes these itself
    return Action(step, place, kind.plan(planner), _words(planner), traced)


def _words(planner: Planner) -> str:
    key, value, player = planner.key, planner.value, planner.step.player
    words = f"{key} {value}" if isinstance(value, str) else key
    if key in _MOVEMENT and not isinstance(value, str):
        words += f" [{', '.join(f'{part:g}' for part in value)}]"
    elif key == "network":
        words += " " + _changes(attrs.asdict(value))
    elif key == "outage":
        words += f" for {value:g} s"
    match planner.kind.subject:
        case "input" | "state":
            where = "" if planner.machine == planner.actor else f" on {planner.machine}"
            return f"{planner.actor}{where}: {words}"
        case "link":
            return f"{player}'s link: {words}" if player else f"every link: {words}"
        case "lab":
            return words


def _changes(table: dict[str, Any], prefix: str = "") -> str:
    parts = (
        _changes(value, f"{key} ") if isinstance(value, dict) else f"{prefix}{key} {value}"
        for key, value in table.items()
        if value is not None
    )
    return ", ".join(filter(None, parts))
