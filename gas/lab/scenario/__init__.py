"""Scenario files: `read` one, vary it with `attrs.evolve`, `run` it, and write it back with `dumps`."""

from gas.lab.scenario.model import Actor, Direction, Expectation, Link, Player, Scenario, Step
from gas.lab.scenario.outcome import Outcome, Verdict
from gas.lab.scenario.reading import read
from gas.lab.scenario.runner import run
from gas.lab.scenario.writing import dumps

__all__ = [
    "Actor",
    "Direction",
    "Expectation",
    "Link",
    "Outcome",
    "Player",
    "Scenario",
    "Step",
    "Verdict",
    "dumps",
    "read",
    "run",
]
