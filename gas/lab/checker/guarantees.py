"""What the framework promises of any game, read from the trace. A finding here is a fault in gas itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gas._base.trace import Trace, TraceEvent
from gas._core.catalog import Catalog
from gas.lab.checker.findings import Finding, FindingKind, ability_named, fault_in_gas
from gas.lab.links import LabLink
from gas.lab.sightings import is_one_shot
from gas.lab.simulation import Simulation
from gas.lab.wording import ENDS, STARTS, VERDICTS, family


class _Violation(NamedTuple):
    kind: FindingKind
    what: str
    event: TraceEvent


def check(sim: Simulation) -> Iterator[Finding]:
    return _as_findings(_violations(sim), sim.trace, sim.game.catalog)


def check_server(trace: Trace, catalog: Catalog) -> Iterator[Finding]:
    return _as_findings(_starts_and_ends(trace.events), trace, catalog)


def _as_findings(violations: Iterable[_Violation], trace: Trace, catalog: Catalog) -> Iterator[Finding]:
    """Each finding points at the ability that opened the event's key."""
    for kind, what, event in violations:
        keyed = (it.name for it in trace if it.kind == "key.open" and it.key == event.key)
        ability = ability_named(catalog, next(keyed, event.name))
        yield fault_in_gas(kind, what, event.time, event.machine, event.actor, ability)


def _violations(sim: Simulation) -> Iterator[_Violation]:
    server = sim.trace.select(machine="server")
    yield from _starts_and_ends(server)
    mixed = {link.client.name for link in sim.links if link.overlaps}
    for number, link in enumerate(sim.links):
        # A player who joins again has a new machine under the same name, and may use the same keys again.
        if (name := link.client.name) not in mixed:
            end = next((it.opened_at for it in sim.links[number + 1 :] if it.client.name == name), None)
            during = sim.trace.events[link.opened_at : end]
            events, server = ([it for it in during if it.machine == machine] for machine in (name, "server"))
            quiet = link.client.joined and link.connection.left is None and sim.is_quiet(link)
            yield from _starts_and_ends(events)
            yield from _verdicts(name, events, server, link.all_keys_answered())
            yield from _cues(sim, link, events, quiet) if end is None else ()
            until = sim.first_rebased(link)
            yield from _confirmations([it for it in events if it.time < until], server)


def _starts_and_ends(events: list[TraceEvent]) -> Iterator[_Violation]:
    """No cue, tag, effect or ability ends more often than it began."""
    running: Counter[tuple[str, int, str]] = Counter()
    for event in events:
        subject = (family(event.kind), event.actor_id, event.name)
        if event.kind in STARTS:
            running[subject] += 1
        elif event.kind in ENDS:
            running[subject] -= 1
            if running[subject] < 0:
                what = f"on {event.machine}, the {subject[0]} {event.name} ended more often than it began"
                yield _Violation("outlives_holder", what, event)
                return


def _verdicts(
    name: str, client: list[TraceEvent], server: list[TraceEvent], quiet: bool
) -> Iterator[_Violation]:
    """A key gets at most one verdict, the same on both sides, and exactly one once the link is quiet."""
    by_key: dict[str | None, tuple[list[TraceEvent], list[TraceEvent]]] = {}
    for side, events in enumerate((client, server)):
        for event in events:
            if event.kind.startswith("key.") and event.detail.get("reason") != "disconnected":
                by_key.setdefault(event.key, ([], []))[side].append(event)
    for key, (on_client, on_server) in by_key.items():
        heard, given = ([it.kind for it in side if it.kind != "key.open"] for side in (on_client, on_server))
        if on_client and (len(given) > 1 or heard != given[: len(heard)] or (quiet and len(heard) != 1)):
            what = f"the key {key} had the verdicts {given} on the server, and {heard} on {name}'s client"
            yield _Violation("verdict", what, on_client[-1])


def _cues(sim: Simulation, link: LabLink, client: list[TraceEvent], quiet: bool) -> Iterator[_Violation]:
    """A client plays once each one-shot cue that the server played in its view, and otherwise only mispredictions."""
    name, joined, events = link.client.name, link.joined_at, sim.trace.events
    if joined is None:
        return
    on_server = [
        (position, event, sim.sightings.owed(position, link))
        for position, event in enumerate(events[joined:], joined)
        if event.machine == "server" and is_one_shot(event)
    ]
    # A client may predict a cue that the server does not send it: on an actor that has just left its view, or a secret.
    allowed = _by_tag(
        it for _, it, owed in on_server if owed is not False or it.actor == name or _is_keyed_by(name, it)
    )
    played = list(filter(is_one_shot, client))
    decided = {it.key for it in client if it.kind in VERDICTS}
    mispredicted = Counter(cue.casefold() for it in client for cue in it.detail.get("owner_only", ()))
    mispredicted += _by_tag(it for it in played if it.predicted and it.key not in decided)
    counts, in_view = _by_tag(played), "" if sim.game.visibility is None else f" in {name}'s view"
    if sim.players[name].left is None:
        for cue in counts - allowed - mispredicted:
            event = next(it for it in reversed(played) if it.name.casefold() == cue)
            what = f"{name} played {event.name} {counts[cue]} times, and the server {allowed[cue]}{in_view}"
            yield _Violation("cue_twice", what, event)
    since = joined
    if link.absences:  # what was played while it was away, or was then on its way, never comes
        since = link.absences[-1].resumed_at
        heard = [it for it in events[since:] if it.machine == name and is_one_shot(it) and not it.predicted]
        counts = _by_tag((*heard, *(it for it in played if it.predicted)))
    sent = [it for position, it, owed in on_server if owed and position >= since]
    due = _by_tag(sent)
    for cue in due - counts if quiet else ():
        event = next(it for it in reversed(sent) if it.name.casefold() == cue)
        what = f"the server played {event.name} {due[cue]} times{in_view}, and {name} {counts[cue]}"
        yield _Violation("cue_lost", what, event)


def _by_tag(cues: Iterable[TraceEvent]) -> Counter[str]:
    return Counter(it.name.casefold() for it in cues)


def _is_keyed_by(client: str, event: TraceEvent) -> bool:
    return (event.key or "").startswith(f"{client}:")


def _confirmations(client: list[TraceEvent], server: list[TraceEvent]) -> Iterator[_Violation]:
    """A confirmation must not undo a change that both sides made under its key: their state arrives with it."""
    predicted: dict[str | None, list[TraceEvent]] = {}
    confirmed: list[TraceEvent] = []
    moment = None
    for event in client:
        if event.time != moment:
            moment, confirmed = event.time, []
        if event.predicted and event.kind == "attribute.change":
            predicted.setdefault(event.key, []).append(event)
        elif event.kind == "key.confirm":
            confirmed += predicted.pop(event.key, ())
        elif event.kind == "attribute.change" and event.detail["cause"] == "server":
            for change in confirmed:
                if _reverses(event, change) and _server_made_same_change(change, event.time, server, client):
                    value = event.detail["new"]
                    what = f"{event.name} went back to {value:g} when {change.key} was confirmed"
                    yield _Violation("flicker", what, change._replace(time=event.time))


def _reverses(event: TraceEvent, change: TraceEvent) -> bool:
    turned = (event.detail["old"], event.detail["new"]) == (change.detail["new"], change.detail["old"])
    return turned and (event.actor_id, event.name) == (change.actor_id, change.name)


def _server_made_same_change(
    change: TraceEvent, until: float, server: list[TraceEvent], client: list[TraceEvent]
) -> bool:
    """Whether the server made the same change, and nothing else on either side touched the value since."""
    subject = (change.kind, change.actor_id, change.name)

    def changes(events: list[TraceEvent]) -> list[TraceEvent]:
        return [
            it
            for it in events
            if (it.kind, it.actor_id, it.name) == subject and change.time <= it.time <= until
        ]

    on_server = changes(server)
    instant = any(
        it.kind == "effect.execute" and (it.key, it.name) == (change.key, change.detail["cause"])
        for it in client
    )
    alone = len(on_server) == 1 and len(changes(client)) == 2
    return instant and alone and (on_server[0].key, on_server[0].detail) == (change.key, change.detail)
