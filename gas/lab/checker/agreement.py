"""Whether the machines agree, once the network is quiet."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gas._core.system import AbilitySystem
from gas.lab.checker.findings import OUR_FAULT, Finding, place_of
from gas.lab.waiting import is_quiet
from gas.lab.wording import point
from gas.net.replication import audience_of

if TYPE_CHECKING:
    from gas.lab.actors import LabLink
    from gas.lab.lab import Lab

_IMPURE = (
    "Look for a calculation or a `select` that reads more than its captures, or a value changed in place."
)


def check(lab: Lab) -> Iterator[Finding]:
    truth = lab.server.world._runtime.actors
    for link in lab._links:
        for reason in (link.connection.left, link.client.left):
            if reason and reason.startswith("a bad message") and not link.tampered:
                name = link.client.name
                message = f"{name}'s connection was ended by {reason}. {OUR_FAULT}"
                yield Finding("disagreement", message, "", 0, lab.time, name, name)
    for link in lab._linked:
        timeline = link.connection._timeline
        if timeline is None or not link.client.joined or not is_quiet(lab, link):
            continue
        machine, seen = link.client.name, link.client.world._runtime.actors
        for id in truth.keys() ^ seen.keys():
            actor, where = (truth[id], "the server") if id in truth else (seen[id], f"{machine}'s client")
            message = f"only {where} has the actor {actor.name}. {OUR_FAULT}"
            yield Finding("disagreement", message, "", 0, lab.time, machine, actor.name)
        for id in sorted(truth.keys() & seen.keys()):
            owner = seen[id].is_local
            # While anything is timed on her timeline she is rightly ahead, until the server has caught up.
            ahead = link.connection.round_trip + lab.server.limits.max_lag + 0.1
            if not (owner and link.timed and _stirred(lab, truth[id].name, lab.time - ahead)):
                yield from _compare(lab, machine, truth[id].front, seen[id].front, owner)
        if lab.server.world._runtime.geometry.scene is not None:
            yield from _places(lab, link)


def _places(lab: Lab, link: LabLink) -> Iterator[Finding]:
    from gas.lab.motion import gaps

    machine = link.client.name
    for actor, hers, servers in gaps(lab, link):
        differs = f"{actor} is at {point(hers)} on {machine}'s client and at {point(servers)} on the server"
        message = f"{differs}, though it has come to rest and the network is quiet. {OUR_FAULT}"
        yield Finding("disagreement", message, "", 0, lab.time, machine, actor)


def _stirred(lab: Lab, actor: str, since: float) -> bool:
    recent = itertools.takewhile(lambda event: event.time >= since, reversed(lab.trace.events))
    return any(event.actor == actor and event.kind != "finding" for event in recent)


def _compare(
    lab: Lab, machine: str, truth: AbilitySystem, seen: AbilitySystem, owner: bool
) -> Iterator[Finding]:
    def finding(what: str, theirs: object, ours: object, remedy: str, definition: type | None) -> Finding:
        differs = f"{what} is {theirs} on {machine}'s client and {ours} on the server"
        message = f"{truth.name}'s {differs}, though the network is quiet. {remedy}"
        return Finding("disagreement", message, *place_of(definition), lab.time, machine, truth.name)

    encode = lab.server._codec.encode
    for slot in truth._actor.attributes:
        if owner or not slot.member.owner_only:
            other = seen._slots.get(slot.member)
            theirs = "missing" if other is None else other.value
            if other is None or (other.value != slot.value and encode(other.value) != encode(slot.value)):
                if _is_comparable(slot.value):
                    yield finding(slot.member.name, theirs, slot.value, _IMPURE, type(slot.home))
    ours, hers = _summary(truth, owner), _summary(seen, owner)
    for what in ours:
        if ours[what] != hers[what]:
            yield finding(what, hers[what], ours[what], OUR_FAULT, None)


def _is_comparable(value: object) -> bool:
    """A field may name an actor that has gone, which a client that never met it knows only as gone."""
    return "<AbilitySystem" not in repr(value)


def _summary(system: AbilitySystem, owner: bool) -> dict[str, object]:
    tags, abilities = system._actor.tags, system._actor.abilities
    counts = {key: count - tags.unshared.get(key, 0) for key, count in sorted(tags.held.items())}
    summary: dict[str, object] = {
        "count of tags": {key: count for key, count in counts.items() if count},
        "list of lasting cues": sorted(key for key, local in system._actor.cues.playing if not local),
    }
    if audience_of(system.replication, owner).effects:
        summary["list of effects"] = [(it.effect.name, it.stacks, it.inhibited) for it in system.effects()]
    if owner:
        summary["list of abilities"] = sorted(ability.name for ability in system.abilities)
        summary["list of active abilities"] = sorted(it.rules.name for it in abilities.active if not it.local)
    return summary
