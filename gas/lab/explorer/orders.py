"""The order of events on each machine, which is what tells one outcome from another, and that order in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple, TypeAlias

from gas._base.errors import UsageError, suggest
from gas._base.trace import KINDS, TraceEvent
from gas.lab.wording import family, printable


class Happening(NamedTuple):
    """An event without its time, its key's number or its values."""

    kind: str
    actor: str
    name: str
    predicted: bool
    reason: str

    def __str__(self) -> str:
        notes = ", ".join(filter(None, ["predicted" * self.predicted, self.reason]))
        return printable(
            " ".join(filter(None, [self.kind, self.name, "for", self.actor, notes and f"({notes})"]))
        )


Order: TypeAlias = tuple[tuple[str, tuple[Happening, ...]], ...]
"""Each machine on which anything happened, by name, with its events."""


def chosen_kinds(given: Iterable[str]) -> frozenset[str]:
    """Each name is a kind of event, or a family such as `cue`. With none, every kind counts."""
    kinds = [kind for kind in KINDS if kind != "finding"]
    names = [*dict.fromkeys(map(family, kinds)), *kinds]
    wanted = list(given)
    for name in wanted:
        if name not in names:
            raise UsageError(f"no event is of the kind {name!r}{suggest(str(name), names)}")
    return frozenset(kind for kind in kinds if not wanted or kind in wanted or family(kind) in wanted)


def order_of(events: Iterable[TraceEvent], kinds: Container[str]) -> Order:
    machines: dict[str, list[Happening]] = {}
    for _, machine, kind, actor, name, _, predicted, detail, _ in events:
        if kind in kinds:
            reason = (
                detail["reason"].partition(":")[0] if "reason" in detail else ""
            )  # the rest can hold values
            machines.setdefault(machine, []).append(Happening(kind, actor, name, predicted, reason))
    return tuple((machine, tuple(machines[machine])) for machine in sorted(machines))


def summaries(orders: Sequence[Order]) -> list[str]:
    """For each order, what became of the abilities, and then of the effects that tell like ones apart."""
    of_abilities, counts = _ability_summaries(orders), [_applied(order) for order in orders]
    alike: dict[str, list[Counter[tuple[str, str]]]] = {}
    for summary, applied in zip(of_abilities, counts, strict=True):
        alike.setdefault(summary, []).append(applied)
    telling = {
        summary: [it for it in sum(group, Counter()) if len({applied[it] for applied in group}) > 1]
        for summary, group in alike.items()
    }
    return [
        printable(
            "; ".join(filter(None, [summary, *(_so_often(*it, applied[it]) for it in telling[summary])]))
        )
        for summary, applied in zip(of_abilities, counts, strict=True)
    ]


def _applied(order: Order) -> Counter[tuple[str, str]]:
    """How often the server applied or executed each effect on each actor. If effects do not count, its cues do."""
    events = dict(order).get("server", ())
    chosen = [it for it in events if it.kind in ("effect.apply", "effect.execute")]
    return Counter((it.name, it.actor) for it in chosen or (it for it in events if it.kind == "cue.execute"))


def _so_often(name: str, actor: str, count: int) -> str:
    return f"{'no ' * (not count)}{name} on {actor}{f' {count} times' * (count > 1)}"


def _ability_summaries(orders: Sequence[Order]) -> list[str]:
    """Of the abilities whose fate is not the same in all of them, if there are such."""
    fates = [_fates(order) for order in orders]
    abilities = list(dict.fromkeys(ability for it in fates for ability in it))
    telling = [ability for ability in abilities if len({it.get(ability) for it in fates}) > 1] or abilities
    one_actor = len({actor for actor, _ in telling}) == 1
    names = {(actor, name): name if one_actor else f"{actor}'s {name}" for actor, name in telling}
    return [
        printable("; ".join(f"{names[it]}: {fate.get(it, 'not tried')}" for it in telling)) for fate in fates
    ]


def first_difference(order: Order, others: Mapping[str, Order]) -> str:
    """Where an order parts from the one that it follows furthest, of some others by name."""
    partings = (_parting(order, other, name) for name, other in others.items())
    return max(partings, key=lambda it: it[0], default=(0, ""))[1]


def _parting(order: Order, other: Order, its_name: str) -> tuple[int, str]:
    """How many events the two have in common, and the first that differs."""
    theirs, common, words = dict(other), 0, ""
    for machine, ours in (dict.fromkeys(theirs, ()) | dict(order)).items():
        for here, there in zip_longest(ours, theirs.get(machine, ()), fillvalue="nothing more"):
            if here != there:
                who = "the server" if machine == "server" else f"{printable(machine)}'s client"
                words = words or f"{who} has {here} where {its_name} has {there}"
                break
            common += 1
    return common, words


def _fates(order: Order) -> dict[tuple[str, str], str]:
    """Each ability's runs as its player saw them: on the client that predicted or refused it, or else on the server."""
    seen: dict[tuple[str, str], dict[str, list[str]]] = {}
    for machine, events in order:
        for event in events:
            if event.name and (words := _words(event, machine)):
                seen.setdefault((event.actor, event.name), {}).setdefault(machine, []).append(words)
    fates = {}
    for ability, machines in seen.items():
        steps = (
            next((it for machine, it in machines.items() if machine != "server"), None) or machines["server"]
        )
        # The server may cancel its copy after the client's has ended.
        cancels = [it for it in machines.get("server", ()) if it.startswith("cancelled")]
        if not any(it.startswith("cancelled") for it in steps):
            steps = [*steps, *(f"{it} on the server" for it in cancels)]
        # A start says nothing beside what came of it.
        steps = [it for it in steps if it != "ran"] or steps
        fates[ability] = ", then ".join(words for words, _ in groupby(steps))
    return fates


def _words(event: Happening, machine: str) -> str:
    why, on_client = f" ({event.reason})" if event.reason else "", machine != "server"
    match event.kind:
        case "ability.fail":
            return f"refused on the {'client' if on_client else 'server'}{why}"
        case "key.reject" if (
            event.reason != "not_active"
        ):  # that only follows from an earlier cancel or rejection
            return f"predicted, then rejected{why}" if on_client else f"rejected{why}"
        case "key.confirm":
            return "confirmed"
        case "ability.cancel" if event.reason != "rejected":
            return event.reason if event.reason.startswith("cancelled") else f"cancelled{why}"
        case "ability.activate":
            return "ran"
    return ""
