"""Whether the machines agree, once the network is quiet."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from gas._core.actor import Actor
from gas.lab.checker.findings import OUR_FAULT, Finding, fault_in_gas, place_of
from gas.lab.checker.views import wrong_views
from gas.lab.links import LabLink
from gas.lab.motion import gaps
from gas.lab.sightings import Told
from gas.lab.simulation import Simulation
from gas.lab.wording import point

_IMPURE = (
    "Look for a calculation or a `select` that reads more than its captures, or a value changed in place."
)


def check(sim: Simulation) -> Iterator[Finding]:
    for link in sim.links:
        for reason in (link.connection.left, link.client.left):
            if reason and reason.startswith("a bad message") and not link.tampered:
                name = link.client.name
                what = f"{name}'s connection was ended by {reason}"
                yield fault_in_gas("disagreement", what, sim.time, name, name)
    for link in sim.open_links:
        timeline = link.timeline
        if timeline is None or not link.client.joined or not sim.is_quiet(link):
            continue
        machine, client = link.client.name, link.client_runtime.actors
        known = sim.server._replicator.viewers[timeline].known
        views, actors = (
            {it: replica.view for it, replica in known.items()},
            list(sim.server_runtime.actors.values()),
        )
        for actor, how in wrong_views(sim.game.visibility, timeline, actors, views):
            yield fault_in_gas(
                "disagreement", f"{machine} is {how} {actor.name}", sim.time, machine, actor.name
            )
        server = {actor.id: actor for actor in known}
        for id in server.keys() ^ client.keys():
            actor, where = (server[id], "the server") if id in server else (client[id], f"{machine}'s client")
            what = f"only {where} has the actor {actor.name}"
            yield fault_in_gas("disagreement", what, sim.time, machine, actor.name)
        for id in sorted(server.keys() & client.keys()):
            owner = client[id].is_local
            if owner and link.has_run_ahead:
                continue
            # An owner with timers running is ahead of the server, so skip an actor that changed this recently.
            ahead = link.connection.round_trip + sim.server.limits.max_lag + 0.1
            if not (owner and link.has_timers and _has_events_since(sim, id, sim.time - ahead)):
                told = sim.sightings.told(server[id], link)
                assert told is not None
                yield from _compare(sim, machine, server[id], client[id], told)
        if sim.has_levels:
            yield from _positions(sim, link)


def _positions(sim: Simulation, link: LabLink) -> Iterator[Finding]:
    machine = link.client.name
    for actor, on_client, on_server in gaps(sim, link):
        differs = f"is at {point(on_client)} on {machine}'s client and at {point(on_server)} on the server"
        what = f"{actor} {differs}, though it has come to rest and the network is quiet"
        yield fault_in_gas("disagreement", what, sim.time, machine, actor)


def _has_events_since(sim: Simulation, actor_id: int, since: float) -> bool:
    recent = itertools.takewhile(lambda event: event.time >= since, reversed(sim.trace.events))
    return any(event.actor_id == actor_id for event in recent)


def _compare(sim: Simulation, machine: str, server: Actor, client: Actor, told: Told) -> Iterator[Finding]:
    def finding(what: str, on_client: object, on_server: object, remedy: str, home: type | None) -> Finding:
        differs = f"{what} is {on_client} on {machine}'s client and {on_server} on the server"
        message = f"{server.name}'s {differs}, though the network is quiet. {remedy}"
        return Finding("disagreement", message, *place_of(home), sim.time, machine, server.name)

    encode, scene = sim.server._codec.encode, server.runtime.geometry.scene
    poses = () if scene is None else scene.present(server.front)  # `_positions` compares these
    for slot in server.attributes:
        if told.audience.is_told(slot.member) and slot.member not in poses:
            other = client.attributes.slots.get(slot.member)
            on_client = "missing" if other is None else other.value
            if other is None or (other.value != slot.value and encode(other.value) != encode(slot.value)):
                if _is_comparable(slot.value):
                    yield finding(slot.member.name, on_client, slot.value, _IMPURE, type(slot.home))
    on_server, on_client = _summary(server, told), _summary(client, told)
    for what in on_server:
        if on_server[what] != on_client[what]:
            yield finding(what, on_client[what], on_server[what], OUR_FAULT, None)


def _is_comparable(value: object) -> bool:
    """Not if it refers to an actor: a client that never saw a despawned actor has only a stand-in for it."""
    return "<AbilitySystem" not in repr(value)


def _summary(actor: Actor, told: Told) -> dict[str, object]:
    """It leaves out secrets, and the effects and abilities that have some."""
    tags, abilities, audience, is_open = actor.tags, actor.abilities, told.audience, told.of_tags
    counts = {key: count - tags.unshared.get(key, 0) for key, count in sorted(tags.held.items())}
    summary: dict[str, object] = {
        "count of tags": {key: count for key, count in counts.items() if count and is_open(key)},
        "list of lasting cues": sorted(
            key for key, local in actor.cues.playing if not local and is_open(key)
        ),
    }
    if audience.effects:
        summary["list of effects"] = [
            (it.effect.name, it.stacks, it.inhibited)
            for it in actor.front.effects()
            if told.of_effect(it.effect) and is_open(*it.spec.tags, *it.spec.granted_tags)
        ]
    if audience.owner:
        running = (it.rules for it in abilities.active if not it.local)
        summary["list of abilities"] = sorted(ability.name for ability in actor.front.abilities)
        summary["list of active abilities"] = sorted(it.name for it in running if is_open(*it.owned_tags))
    return summary
