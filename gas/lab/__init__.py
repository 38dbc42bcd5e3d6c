"""The lab: a server and its clients over simulated networks, with scenarios and recordings."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gas.lab.actors import LabActor, LabPlayer
    from gas.lab.assertions import assert_count, assert_never, assert_order
    from gas.lab.checker.findings import Finding
    from gas.lab.explorer.front import Exploration, explore, explore_scenario
    from gas.lab.lab import Lab
    from gas.lab.network import Conditions, Network
    from gas.lab.page import write_page
    from gas.lab.pipe import Message, Pipe
    from gas.lab.scripted import FuzzFailure, ScenarioResult, fuzz_scenario, run_scenario
    from gas.lab.secrecy import assert_no_leak
    from gas.lab.timeline import draw_timeline
    from gas.lab.waiting import LabTimeout
else:
    _NAMES = {
        "actors": ("LabActor", "LabPlayer"),
        "assertions": ("assert_count", "assert_never", "assert_order"),
        "checker.findings": ("Finding",),
        "explorer.front": ("Exploration", "explore", "explore_scenario"),
        "lab": ("Lab",),
        "network": ("Conditions", "Network"),
        "page": ("write_page",),
        "pipe": ("Message", "Pipe"),
        "scripted": ("FuzzFailure", "ScenarioResult", "fuzz_scenario", "run_scenario"),
        "secrecy": ("assert_no_leak",),
        "timeline": ("draw_timeline",),
        "waiting": ("LabTimeout",),
    }
    _HOMES = {name: module for module, names in _NAMES.items() for name in names}

    def __getattr__(name: str) -> object:
        """Names load when first used, because every pytest run imports this package for its plugin."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value


__all__ = [
    "Conditions",
    "Exploration",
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
    "assert_no_leak",
    "assert_order",
    "draw_timeline",
    "explore",
    "explore_scenario",
    "fuzz_scenario",
    "run_scenario",
    "write_page",
]
