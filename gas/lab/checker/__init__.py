"""The checker: it reads what a lab's run did, and names what is wrong with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from gas._base.clock import FLICKS
from gas.lab.checker import agreement, fair_play, guarantees, holders, slips, steadiness, twins
from gas.lab.checker.findings import Finding, identity

if TYPE_CHECKING:
    from gas._base.trace import Trace
    from gas.lab.checker.witness import Witness
    from gas.lab.lab import Lab
    from gas.net import Server


def check(lab: Lab, judge_play: bool = False) -> list[Finding]:
    """One finding for each mistake, however often it was made, in the order in which they first were."""
    witness, origin = lab._witness, lab._origin / FLICKS
    at_deeds = [*twins.check(lab), *slips.check(witness), *holders.check(witness)]
    return _firsts(
        [
            *(attrs.evolve(it, time=max(0.0, it.time - origin)) for it in at_deeds),
            *guarantees.check(lab),
            *steadiness.check(lab),
            *holders.orphans(lab.server.world, witness, lab.time),
            *agreement.check(lab),
            *(fair_play.check(lab) if judge_play else ()),
        ]
    )


def check_server(server: Server, trace: Trace, witness: Witness) -> list[Finding]:
    """What can be told from a server alone, with no client's copy to compare."""
    return _firsts(
        [
            *slips.check(witness),
            *holders.check(witness),
            *guarantees.check_server(trace, server.game.catalog),
            *holders.orphans(server.world, witness, server.world.time),
        ]
    )


def _firsts(found: list[Finding]) -> list[Finding]:
    first: dict[object, Finding] = {}
    for finding in sorted(found, key=lambda finding: finding.time):
        first.setdefault(identity(finding), finding)
    return list(first.values())
