"""Scenario files: `read` one, vary it with `attrs.evolve`, `run` it, and write it back with `dumps`."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gas.lab.scenario.model import Actor, Direction, Expectation, Link, Player, Scenario, Step
    from gas.lab.scenario.outcome import Outcome, Verdict
    from gas.lab.scenario.reading import read
    from gas.lab.scenario.runner import run
    from gas.lab.scenario.writing import dumps
else:
    _HOMES = {
        "Outcome": "outcome",
        "Verdict": "outcome",
        "read": "reading",
        "run": "runner",
        "dumps": "writing",
    }

    def __getattr__(name: str) -> object:
        """A replay needs only `code`, and should not wait for the rest."""
        if name in __all__:
            return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'model')}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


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
