"""An interactable's states, and the one table of the moves between them."""

from collections.abc import Mapping
from typing import Literal, Protocol, TypeAlias

import gas

State: TypeAlias = Literal[
    "awake", "attention", "active", "paused", "cooldown", "completed", "disabled", "suppressed"
]
"""The state of a target, or of one of its options."""

# `attention` is kept for a widget to show, so nothing leads to it, and nothing leads out of `completed`.
# A target that is in use can be disabled or suppressed directly: it must not look usable on the way there.
TRANSITIONS: Mapping[State, Mapping[State, str]] = {
    "awake": {"active": "a user joins", "disabled": "disable", "suppressed": "suppress"},
    "attention": {},
    "active": {
        "awake": "the last user leaves",
        "paused": "pause",
        "cooldown": "a cycle ends",
        "completed": "the last cycle ends",
        "disabled": "disable",
        "suppressed": "suppress",
    },
    "paused": {
        "active": "resume",
        "awake": "resume with no user",
        "disabled": "disable",
        "suppressed": "suppress",
    },
    "cooldown": {"awake": "time is up", "disabled": "disable", "suppressed": "suppress"},
    "completed": {},
    "disabled": {"awake": "wake"},
    "suppressed": {"awake": "wake", "disabled": "disable"},
}


def check_transition(name: str, old: State, new: State) -> None:
    if new not in TRANSITIONS[old]:
        raise gas.UsageError(f"{name} cannot go from {old} to {new}")


def diagram() -> str:
    """The table as a Mermaid diagram, as the manual shows it."""
    moves = [f"{old} --> {new}: {why}" for old, row in TRANSITIONS.items() for new, why in row.items()]
    return "\n    ".join(["stateDiagram-v2", "[*] --> awake", *moves])


class Stateful(Protocol):
    """An `Interactable`, as far as the helpers that it is built from need to know it."""

    @property
    def owner(self) -> gas.AbilitySystem: ...
    @property
    def present(self) -> bool: ...
    @property
    def state(self) -> State: ...
