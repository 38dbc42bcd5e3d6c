"""The checker: it reads what a lab's run did, and names what is wrong with it."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from gas.lab.checker import abilities, agreement, guarantees, steadiness
from gas.lab.checker.findings import Finding, identity

if TYPE_CHECKING:
    from gas.lab.checker.witness import Witness
    from gas.lab.lab import Lab
    from gas.net import Server
    from gas.trace import Trace


def check(lab: Lab) -> list[Finding]:
    """One finding for each mistake, however often it was made, in the order in which they first were."""
    return _firsts(
        [*abilities.check(lab), *guarantees.check(lab), *steadiness.check(lab), *agreement.check(lab)]
    )


def check_server(server: Server, trace: Trace, witness: Witness) -> list[Finding]:
    """What can be told from a server alone, with no client's copy to compare. It is read as a lab with no links."""
    alone = SimpleNamespace(trace=trace, catalog=server.game.catalog, _witness=witness, _origin=0, _links=[])
    lab = cast("Lab", alone)
    return _firsts([*abilities.check(lab), *guarantees.check(lab)])


def _firsts(found: list[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in sorted(found, key=lambda finding: finding.time):
        first.setdefault(identity(finding), finding)
    return list(first.values())
