"""What the framework promises of any game, read from the trace. A finding here is a fault in gas itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from gas._base.trace import Trace, TraceEvent
from gas.lab.checker.findings import OUR_FAULT, Finding, FindingKind, place_of
from gas.lab.waiting import is_quiet

if TYPE_CHECKING:
    from gas._core.catalog import Catalog
    from gas.lab.actors import LabLink
    from gas.lab.lab import Lab

_STARTS = {"cue.add": "cue", "tag.add": "tag", "effect.apply": "effect", "ability.activate": "ability"}
_ENDS = {
    "cue.remove": "cue",
    "tag.remove": "tag",
    "effect.remove": "effect",
    "ability.end": "ability",
    "ability.cancel": "ability",
}


class _Breach(NamedTuple):
    kind: FindingKind
    what: str
    event: TraceEvent


def check(lab: Lab) -> Iterator[Finding]:
    return _as_findings(_breaches(lab), lab.trace, lab.catalog)


def check_server(trace: Trace, catalog: Catalog) -> Iterator[Finding]:
    return _as_findings(_starts_and_ends(trace.events), trace, catalog)


def _as_findings(breaches: Iterable[_Breach], trace: Trace, catalog: Catalog) -> Iterator[Finding]:
    """Each is placed at the ability that opened its key."""
    for kind, what, event in breaches:
        keyed = (it.name for it in trace if it.kind == "key.open" and it.key == event.key)
        ability = catalog._named["ability"].get(next(keyed, event.name))
        yield Finding(
            kind, f"{what}. {OUR_FAULT}", *place_of(ability), event.time, event.machine, event.actor
        )


def _breaches(lab: Lab) -> Iterator[_Breach]:
    # A player who leaves and comes back has two machines under one name, and her keys start again.
    links = Counter(link.client.name for link in lab._links)
    by_machine: dict[str, list[TraceEvent]] = {"server": []} | {
        name: [] for name in links if links[name] == 1
    }
    for event in lab.trace:
        if event.machine in by_machine:
            by_machine[event.machine].append(event)
    server = by_machine["server"]
    for events in by_machine.values():
        yield from _starts_and_ends(events)
    for link in lab._links:
        if link.client.name in by_machine:
            events = by_machine[link.client.name]
            quiet = link.client.joined and link.connection.left is None and is_quiet(lab, link)
            yield from _verdicts(link.client.name, events, server, _all_answered(link))
            yield from _cues(lab, link.client.name, events, server, quiet)
            yield from _confirmations(events, server)


def _all_answered(link: LabLink) -> bool:
    """The server has run all her commands, holds no key back for its window, and she has heard all it said."""
    timeline, client = link.connection._timeline, link.client
    if timeline is None or not client.joined or link.connection.left is not None:
        return False
    return not (
        client._unacknowledged
        or timeline._windows.early
        or timeline._open
        or timeline.verdicts
        or link.down.backlog
    )


def _starts_and_ends(events: list[TraceEvent]) -> Iterator[_Breach]:
    running: Counter[tuple[str, str, str]] = Counter()
    for event in events:
        if event.kind in _STARTS:
            running[_STARTS[event.kind], event.actor, event.name] += 1
        elif event.kind in _ENDS:
            subject = (_ENDS[event.kind], event.actor, event.name)
            running[subject] -= 1
            if running[subject] < 0:
                what = f"on {event.machine}, the {subject[0]} {event.name} ended more often than it began"
                yield _Breach("outlives_holder", what, event)
                return


def _verdicts(name: str, mine: list[TraceEvent], server: list[TraceEvent], quiet: bool) -> Iterator[_Breach]:
    stories: dict[str | None, tuple[list[TraceEvent], list[TraceEvent]]] = {}
    for side, events in enumerate((mine, server)):
        for event in events:
            if event.kind.startswith("key.") and event.detail.get("reason") != "disconnected":
                stories.setdefault(event.key, ([], []))[side].append(event)
    for key, (hers, servers) in stories.items():
        heard, given = ([it.kind for it in story if it.kind != "key.open"] for story in (hers, servers))
        if hers and (len(given) > 1 or heard != given[: len(heard)] or (quiet and len(heard) != 1)):
            what = f"the key {key} had the verdicts {given} on the server, and {heard} on {name}'s client"
            yield _Breach("verdict", what, hers[-1])


def _cues(
    lab: Lab, name: str, mine: list[TraceEvent], server: list[TraceEvent], quiet: bool
) -> Iterator[_Breach]:
    """She plays each of the server's one-shots once, and beyond them only her own wrong guesses."""
    player = lab.players[name]
    joined = player._joined_at

    def one_shots(events: list[TraceEvent]) -> list[TraceEvent]:
        return [it for it in events if it.kind == "cue.execute" and not it.detail.get("local")]

    if joined is None:
        return
    since = [it for it in lab.trace.events[joined:] if it.machine == "server"]
    due = Counter(it.name.casefold() for it in one_shots(since))
    played = one_shots(mine)
    decided = {it.key for it in mine if it.kind in ("key.confirm", "key.reject")}
    guesses = Counter(cue.casefold() for it in mine for cue in it.detail.get("owner_only", ()))
    guesses += Counter(it.name.casefold() for it in played if it.predicted and it.key not in decided)
    counts = Counter(it.name.casefold() for it in played)
    if player.left is None:
        for cue in counts - due - guesses:
            event = next(it for it in reversed(played) if it.name.casefold() == cue)
            what = f"{name} played {event.name} {counts[cue]} times, and the server {due[cue]}"
            yield _Breach("cue_twice", what, event)
    for cue in due - counts if quiet else ():
        event = next(it for it in reversed(one_shots(since)) if it.name.casefold() == cue)
        yield _Breach(
            "cue_lost",
            f"the server played {event.name} {due[cue]} times, and {name} {counts[cue]}",
            event,
        )


def _confirmations(mine: list[TraceEvent], server: list[TraceEvent]) -> Iterator[_Breach]:
    """A verdict travels with its state, so what both sides did under a key stands when it is confirmed."""
    predicted: dict[str | None, list[TraceEvent]] = {}
    confirmed: list[TraceEvent] = []
    moment = None
    for event in mine:
        if event.time != moment:
            moment, confirmed = event.time, []
        if event.predicted and event.kind == "attribute.change":
            predicted.setdefault(event.key, []).append(event)
        elif event.kind == "key.confirm":
            confirmed += predicted.pop(event.key, ())
        elif event.kind == "attribute.change" and event.detail["cause"] == "server":
            for guess in confirmed:
                if _reverses(event, guess) and _stood_on_the_server(guess, event.time, server, mine):
                    what = f"{event.name} went back to {event.detail['new']:g} when {guess.key} was confirmed"
                    yield _Breach("flicker", what, guess._replace(time=event.time))


def _reverses(event: TraceEvent, guess: TraceEvent) -> bool:
    turned = (event.detail["old"], event.detail["new"]) == (guess.detail["new"], guess.detail["old"])
    return turned and (event.actor, event.name) == (guess.actor, guess.name)


def _stood_on_the_server(
    guess: TraceEvent, until: float, server: list[TraceEvent], mine: list[TraceEvent]
) -> bool:
    """Whether the server made the same change, and nothing else on either side touched the value since."""

    def changes(events: list[TraceEvent], end: float) -> list[TraceEvent]:
        same = (it for it in events if (it.kind, it.actor, it.name) == (guess.kind, guess.actor, guess.name))
        return [it for it in same if guess.time <= it.time <= end]

    servers = changes(server, until)
    instant = any(
        it.kind == "effect.execute" and (it.key, it.name) == (guess.key, guess.detail["cause"]) for it in mine
    )
    alone = len(servers) == 1 and len(changes(mine, until)) == 2
    return instant and alone and (servers[0].key, servers[0].detail) == (guess.key, guess.detail)
