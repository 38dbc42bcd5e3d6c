"""An ability's call in words, and a finding that points at its line."""

from __future__ import annotations

from gas._base.sites import Site
from gas.lab.call_recorder import AbilityCall, Run
from gas.lab.checker.findings import Finding, FindingKind

CHANGING_VERBS = {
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
    "move": "starts a {}",
    "launch": "launches {}",
}
"""The verbs that change something, each with its wording in a message."""


def describe_call(run: Run, call: AbilityCall) -> str:
    return f"{run.name} {CHANGING_VERBS[call.verb].format(call.name)}"


def finding_at(
    kind: FindingKind, message: str, run: Run, call: AbilityCall, site: Site | None = None
) -> Finding:
    """The finding has the call's time, which `checker.check` converts to the trace's."""
    site = site or call.sites[0]
    return Finding(kind, message, site.file, site.line, call.time, run.machine, run.activation.actor.name)
