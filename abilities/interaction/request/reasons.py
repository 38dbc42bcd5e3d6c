"""How a request can end, and why."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

Outcome: TypeAlias = Literal["completed", "cancelled", "rejected"]
"""How a request ended."""
Reason: TypeAlias = Literal[
    "none",
    "released",
    "timeout",
    "stale serial",
    "throttled",
    "request pending",
    "not replicated",
    "invalid target",
    "target lost",
    "interactor lost",
    "out of range",
    "no line of sight",
    "not usable",
    "on cooldown",
    "occupied",
    "sibling active",
    "tag gated",
    "arbiter denied",
    "no behavior",
    "behavior refused",
    "interrupted",
]
"""Why a request was cancelled or rejected, or `none`."""
GaugeStop: TypeAlias = Literal[
    "server resolved", "locally resolved", "released", "retracted", "predicted cancel"
]
"""Why a gauge stopped showing. It says nothing of the outcome, which can come later."""

_BEFORE: tuple[Outcome, ...] = ("rejected",)
_DURING: tuple[Outcome, ...] = ("cancelled",)
_EITHER: tuple[Outcome, ...] = ("cancelled", "rejected")

# A request that never began is rejected, and one that began and did not finish is cancelled. So what is only
# checked on the way in can only reject, and what is checked again during a hold can do either.
OUTCOMES: Mapping[Reason, tuple[Outcome, ...]] = {
    "none": ("completed", "rejected"),
    "released": _DURING,
    "timeout": _EITHER,
    "stale serial": _BEFORE,
    "throttled": _BEFORE,
    "request pending": _BEFORE,
    "not replicated": _BEFORE,
    "invalid target": _BEFORE,
    "target lost": _DURING,
    "interactor lost": _EITHER,
    "out of range": _EITHER,
    "no line of sight": _EITHER,
    "not usable": _EITHER,
    "on cooldown": _BEFORE,
    "occupied": _BEFORE,
    "sibling active": _BEFORE,
    "tag gated": _EITHER,
    "arbiter denied": _BEFORE,
    "no behavior": _BEFORE,
    "behavior refused": _EITHER,
    "interrupted": _EITHER,
}
"""The outcomes that each reason can come with."""


def legal(outcome: Outcome, reason: Reason) -> Reason:
    """The reason, if it can go with that outcome. A game's own code may give one that cannot."""
    return reason if outcome in OUTCOMES.get(reason, ()) else "not usable"
