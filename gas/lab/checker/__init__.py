"""The checker: it reads what a lab's run did, and names what is wrong with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas.lab.checker import abilities, agreement, guarantees, steadiness
from gas.lab.checker.findings import KINDS, Finding

if TYPE_CHECKING:
    from gas.lab.lab import Lab

__all__ = ["KINDS", "Finding", "check"]


def check(lab: Lab) -> list[Finding]:
    """One finding for each mistake, however often it was made, in the order in which they first were."""
    found = [*abilities.check(lab), *guarantees.check(lab), *steadiness.check(lab), *agreement.check(lab)]
    first: dict[object, Finding] = {}
    for finding in sorted(found, key=lambda finding: finding.time):
        first.setdefault(finding.identity, finding)
    return list(first.values())
