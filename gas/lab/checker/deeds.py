"""A deed in words, and as the place of a finding."""

from __future__ import annotations

from gas._base.sites import Site
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.witness import Deed, Run

DOES = {
    "commit": "commits",
    "apply": "applies {}",
    "remove": "removes {}",
    "write": "changes {}",
    "add_tag": "adds the tag {}",
    "remove_tag": "removes the tag {}",
    "hold": "holds {}",
    "cue": "plays {}",
    "hold_cue": "holds the cue {}",
    "activate": "activates {}",
    "cancel": "cancels {}",
    "give": "gives {}",
    "revoke": "revokes {}",
    "cooldown": "changes the cooldown of {}",
    "send_event": "sends {}",
    "spawn": "spawns {}",
    "despawn": "despawns {}",
    "play": "plays the montage {}",
}
"""The verbs that change something."""


def does(run: Run, deed: Deed) -> str:
    return f"{run.activation.rules.name} {DOES[deed.verb].format(deed.name)}"


def blame(kind: FindingKind, message: str, run: Run, deed: Deed, site: Site | None = None) -> Finding:
    """Its time is the deed's, on the lab's clock before any restart."""
    site = site or deed.sites[0]
    return Finding(kind, message, site.file, site.line, deed.time, run.machine, run.activation.actor.name)
