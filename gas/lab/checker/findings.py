"""What the checker reports."""

from __future__ import annotations

import contextlib
import inspect
from typing import Literal, TypeAlias, get_args

import attrs

from gas._core.catalog import Catalog

FindingKind: TypeAlias = Literal[
    "lost_commit",
    "client_only",
    "cue_twice",
    "cue_cut_short",
    "cue_lost",
    "both_sides",
    "outlives_holder",
    "flicker",
    "misprediction",
    "unpredicted",
    "definition_in_ability",
    "disagreement",
    "verdict",
    "lasting_lag",
    "unfair_rejection",
    "unfair_miss",
]
KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
OUR_FAULT = "No game should be able to cause this; please report it as a fault in gas."


@attrs.frozen
class Finding:
    """A mistake that the checker found in a run, with the line to look at, and when and where it first happened."""

    kind: FindingKind
    message: str
    """What is wrong, and the usual remedy."""
    file: str
    line: int
    """The line of `file` to look at, or 0 if no line is to blame."""
    time: float
    machine: str
    actor: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else ""
        return f"{place}{self.message} [{self.kind}]"


def fault_in_gas(
    kind: FindingKind, what: str, time: float, machine: str, actor: str, definition: type | None = None
) -> Finding:
    """A finding that no game should be able to cause. It points at `definition`, if one is involved."""
    return Finding(kind, f"{what}. {OUR_FAULT}", *place_of(definition), time, machine, actor)


def finding_as_data(finding: Finding) -> dict[str, object]:
    """As JSON can hold it. Its time is rounded as an event's is."""
    return {**attrs.asdict(finding), "time": round(finding.time, 6)}


def identity(finding: Finding) -> object:
    """Equal for findings of one mistake: the same kind at the same line, or with no line the same message."""
    if finding.line:
        return finding.kind, finding.file, finding.line
    return finding.kind, finding.actor, finding.message


def ability_named(catalog: Catalog, name: str) -> type | None:
    return catalog.find("ability", name) if name in catalog.names("ability") else None


def place_of(definition: type | None) -> tuple[str, int]:
    """Where a class is written, for a fault that no one line of it caused."""
    activate = getattr(definition, "activate", None)
    if activate is not None and not activate.__module__.startswith("gas."):
        return activate.__code__.co_filename, activate.__code__.co_firstlineno
    if definition is not None:
        with contextlib.suppress(OSError, TypeError):
            return inspect.getfile(definition), inspect.getsourcelines(definition)[1]
    return "", 0
