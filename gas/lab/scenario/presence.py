"""Which players and actors exist at each moment of a scenario."""

from __future__ import annotations

from collections.abc import Iterable

from gas.files.places import Place
from gas.lab.scenario.model import Scenario, Step


def late_arrivals(scenario: Scenario) -> set[str]:
    """Those that do not exist at the start: a step joins or spawns them before any step removes them."""
    first: dict[str, bool] = {}
    for step in sorted(scenario.step, key=lambda step: step.at):
        if name := step.join or step.spawn or step.disconnect or step.despawn:
            first.setdefault(name, bool(step.join or step.spawn))
    return {name for name, arrives in first.items() if arrives}


def check_presence(scenario: Scenario, steps: Iterable[tuple[Step, Place]]) -> None:
    """Refuse a step that names someone who is not there then. The steps come in order of time."""
    waiting = late_arrivals(scenario)
    gone: set[str] = set()
    for step, place in steps:
        for key in ("player", "actor", "machine", "source", "target"):
            if (name := getattr(step, key)) in waiting:
                raise (place / key).error(f"{name} is not there yet at {step.at:g} s")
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
