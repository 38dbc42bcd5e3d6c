"""The lab: a server and its clients over simulated networks, with scenarios and recordings."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gas.lab.actors import LabActor, LabPlayer
    from gas.lab.assertions import assert_count, assert_never, assert_order
    from gas.lab.checker.findings import Finding
    from gas.lab.lab import Lab
    from gas.lab.network import Conditions, Network
    from gas.lab.page import write_page
    from gas.lab.pipe import Message, Pipe
    from gas.lab.scripted import FuzzFailure, ScenarioResult, fuzz_scenario, run_scenario
    from gas.lab.timeline import draw_timeline
    from gas.lab.waiting import LabTimeout
else:
    _HOMES = {
        "Conditions": "network",
        "Finding": "checker.findings",
        "FuzzFailure": "scripted",
        "Lab": "lab",
        "LabActor": "actors",
        "LabPlayer": "actors",
        "LabTimeout": "waiting",
        "Message": "pipe",
        "Network": "network",
        "Pipe": "pipe",
        "ScenarioResult": "scripted",
        "assert_count": "assertions",
        "assert_never": "assertions",
        "assert_order": "assertions",
        "draw_timeline": "timeline",
        "fuzz_scenario": "scripted",
        "run_scenario": "scripted",
        "write_page": "page",
    }

    def __getattr__(name: str) -> object:
        """Names load when first used, because every pytest run imports this package for its plugin."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value


__all__ = [
    "Conditions",
    "Finding",
    "FuzzFailure",
    "Lab",
    "LabActor",
    "LabPlayer",
    "LabTimeout",
    "Message",
    "Network",
    "Pipe",
    "ScenarioResult",
    "assert_count",
    "assert_never",
    "assert_order",
    "draw_timeline",
    "fuzz_scenario",
    "run_scenario",
    "write_page",
]
