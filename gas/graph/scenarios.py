"""What a scenario adds to a graph: its steps, and what its abilities were seen to do."""

from __future__ import annotations

from pathlib import Path

from gas._core.effects.spec import Spec
from gas.files.places import Place
from gas.graph import tables
from gas.graph.building import Builder
from gas.graph.model import Line, Link, Node, Offer
from gas.lab import scenario as scenarios
from gas.lab.blame import summary
from gas.lab.lab import simulation_of
from gas.lab.scenario.game import Game

_METHODS = {"local_cue": "cue", "local_hold_cue": "hold_cue"}
"""The verbs of the lab that are no method's name."""


def line_of(place: Place) -> Line:
    return Line(str(place.path.resolve()), place.line or 1)


def add_steps(builder: Builder, game: Game) -> None:
    scenario, node = game.scenario, _node_of(game)
    for tag in scenario.sendable:
        builder.add(
            Node("code", "a client"), tables.SENDS, tag, line_of(scenario.place / "sendable"), "sendable"
        )
    for number, step in enumerate(scenario.step):
        for key, role in tables.STEPS.items():
            if (subject := getattr(step, key)) is not None:
                place = scenario.place / "step" / number / key
                if key == "apply":
                    subject = game.find("effect", subject, place)
                elif key == "activate" and isinstance(subject := game.ability_or_tag(subject, place), str):
                    role = tables.ACTIVATES_BY_TAG
                builder.add(node, role, subject, line_of(place), key)


def add_run(builder: Builder, game: Game) -> str | None:
    """Run the scenario. If the game raises, what happened until then counts, and the result says so."""
    outcome = scenarios.run(game.scenario)
    for run in simulation_of(outcome.lab).calls.runs.values():
        owner = Node("ability", run.name)
        for call in run.calls:
            method, subject = _METHODS.get(call.verb, call.verb), call.subject
            if call.sites and method in tables.METHODS:
                parameter, site = tables.METHODS[method][0], call.sites[0]
                role = parameter.tag if isinstance(subject, str) else parameter.definition
                if isinstance(role, Link | Offer):
                    subject = subject.effect if isinstance(subject, Spec) else subject
                    builder.add(owner, role, subject, Line(site.file, site.line), method, origin="run")
    graph = builder.finish()
    granted = {
        it.tag.key for it in graph.facts if isinstance(it.role, Offer) and it.role.namespace is tables.HELD
    }
    for event in outcome.lab.trace.select(kind="tag.add"):
        if event.name.casefold() not in granted:
            line = line_of(game.scenario.place)
            builder.add(_node_of(game), tables.GRANTS, event.name, line, "run", origin="run")
    if outcome.crash is None:
        return None
    return (
        f"the run of {game.scenario.place.path} stopped at {outcome.lab.time:.3f} s: {summary(outcome.crash)}"
    )


def _node_of(game: Game) -> Node:
    return Node("code", Path(game.scenario.place.path).name)
