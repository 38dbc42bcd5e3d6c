"""A scenario's steps, checked and with their names resolved once, before the run."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from gas.files.places import Place
from gas.lab.scenario.actions import ACTIONS, Do, Planner
from gas.lab.scenario.game import Game
from gas.lab.scenario.model import Step
from gas.lab.scenario.presence import check_presence

_SUBJECT_KEYS = {
    "input": ("player", "actor", "machine"),
    "state": ("player", "actor", "machine"),
    "link": ("player",),
    "lab": (),
}
_MOVEMENT = ("move", "look", "teleport", "shift")
_UNTRACED = ("press", "release", "event", "aim", *_MOVEMENT)


class Action(NamedTuple):
    """A step that is ready to run."""

    step: Step
    place: Place
    do: Do
    words: str
    """What it does, for the timeline."""
    traced: bool
    """Whether events show it. If not, the timeline shows its words."""


def plan_steps(game: Game) -> list[Action]:
    """The steps in order of time. Those at one time keep the order of the file."""
    scenario = game.scenario
    actions = [_plan(game, step, scenario.place / "step" / at) for at, step in enumerate(scenario.step)]
    actions.sort(key=lambda action: action.step.at)
    check_presence(scenario, ((it.step, it.place) for it in actions))
    return actions


def _plan(game: Game, step: Step, place: Place) -> Action:
    given = [field.name for field in attrs.fields(Step) if getattr(step, field.name) is not None]
    given = [key for key in given if key not in ("at", "note")]
    actions = [key for key in given if key in ACTIONS]
    if not actions:
        if given or step.note is None:
            raise place.error(f"this step does nothing; give it one of {', '.join(ACTIONS)}")
        return Action(step, place, lambda roster: None, "", True)
    if len(actions) > 1:
        raise (place / actions[1]).error(f"a step does one thing, and this one has {actions[0]!r} too")
    kind = ACTIONS[actions[0]]
    allowed = (*_SUBJECT_KEYS[kind.subject], *kind.options)
    for key in given:
        if key not in (*actions, *allowed):
            takes = ", ".join(allowed) or "no other key"
            raise (place / key).error(f"this does not go with {actions[0]!r}, which takes {takes}")
    planner = Planner(game, step, place, actions[0])
    traced = kind.subject in ("input", "state") and actions[0] not in _UNTRACED
    return Action(step, place, kind.plan(planner), _words(planner), traced)


def _words(planner: Planner) -> str:
    key, value, player = planner.key, planner.value, planner.step.player
    words = f"{key} {value}" if isinstance(value, str) else key
    if key in _MOVEMENT:
        words += f" [{', '.join(f'{part:g}' for part in value)}]"
    elif key == "network":
        words += " " + _changes(attrs.asdict(value))
    elif key == "outage":
        words += f" for {value:g} s"
    match ACTIONS[key].subject:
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
