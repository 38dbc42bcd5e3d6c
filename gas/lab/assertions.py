"""Assertions on a trace. A failure says what happened instead, and prints the timeline."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from gas._base.errors import UsageError, suggest
from gas._base.trace import KINDS, TraceEvent, is_named
from gas.lab.lab import Lab
from gas.lab.timeline import draw_timeline
from gas.lab.wording import family

Source: TypeAlias = Lab | Iterable[TraceEvent]

_MAX_LISTED = 6


class Pattern(NamedTuple):
    """Some events, written `[machine:] kind [name]`, as in `server: ability.commit Fireball`."""

    text: str
    kind: str
    name: str | None
    machine: str | None
    actor: str | None

    @classmethod
    def parse(cls, text: str, machine: str | None = None, actor: str | None = None) -> Pattern:
        """`machine` is used if the text names none."""
        if not isinstance(text, str):
            raise UsageError(f"an event is written as a string such as 'key.confirm', not {text!r}")
        before, colon, after = text.partition(": ")
        if colon and before.strip().partition(" ")[0] not in KINDS:
            machine = before.strip()
        else:
            after = text
        kind, _, name = after.strip().partition(" ")
        if kind not in KINDS:
            hint = suggest(kind, KINDS) or "; write a kind and then a name, as in 'ability.commit Fireball'"
            raise UsageError(f"no event is of the kind {kind!r}{hint}")
        return cls(text, kind, name.strip() or None, machine, actor)

    def matches(self, event: TraceEvent) -> bool:
        if event.kind != self.kind or not self.covers(event):
            return False
        if self.name is None or is_named(event, self.name):
            return True
        if self.kind.endswith(".change"):
            return event.name.rpartition(".")[2] == self.name
        return self.kind.startswith("key.") and event.key == self.name

    def covers(self, event: TraceEvent) -> bool:
        return self.machine in (None, event.machine) and self.actor in (None, event.actor)


def order_fault(events: Sequence[TraceEvent], patterns: Sequence[Pattern]) -> str | None:
    """Why the patterns do not match in this order, with any events between them, or None if they do."""
    rest = iter(events)
    last: TraceEvent | None = None
    for number, pattern in enumerate(patterns):
        found = next(filter(pattern.matches, rest), None)
        if found is None:
            earlier = list(filter(pattern.matches, events))
            if last is None or not earlier:
                return _never(events, pattern)
            return (
                f"{pattern.text!r} did not follow {patterns[number - 1].text!r} at {last.time:.3f}; "
                f"it came only earlier:{_listed(earlier)}"
            )
        last = found
    return None


def count_fault(events: Sequence[TraceEvent], pattern: Pattern, count: int) -> str | None:
    """Why the pattern does not match exactly so many events, or None if it does."""
    found = list(filter(pattern.matches, events))
    if len(found) == count:
        return None
    if not found:
        return _never(events, pattern)
    times = "once" if len(found) == 1 else f"{len(found)} times"
    return f"{pattern.text!r} happened {times}{f', not {count}' if count else ''}:{_listed(found)}"


def assert_order(source: Source, *order: str, machine: str | None = None, actor: str | None = None) -> None:
    """Assert that these events happened in this order, with any others between them.

    An event is written `[machine:] kind [name]`, as in `server: ability.commit Fireball`. `source` is a lab, a
    trace or a list of events. `machine` and `actor` narrow the search.
    """
    __tracebackhide__ = True
    if not order:
        raise UsageError("name the events whose order matters")
    events, patterns = _read(source, order, machine, actor)
    _check(events, order_fault(events, patterns))


def assert_count(
    source: Source, event: str, count: int, *, machine: str | None = None, actor: str | None = None
) -> None:
    """Assert that an event, written `[machine:] kind [name]`, happened exactly `count` times."""
    __tracebackhide__ = True
    events, [pattern] = _read(source, [event], machine, actor)
    _check(events, count_fault(events, pattern, count))


def assert_never(source: Source, event: str, *, machine: str | None = None, actor: str | None = None) -> None:
    """Assert that an event, written `[machine:] kind [name]`, did not happen."""
    __tracebackhide__ = True
    assert_count(source, event, 0, machine=machine, actor=actor)


def _read(
    source: Source, texts: Iterable[str], machine: str | None, actor: str | None
) -> tuple[list[TraceEvent], list[Pattern]]:
    patterns = [Pattern.parse(text, machine, actor) for text in texts]
    if isinstance(source, Iterable):
        return list(source), patterns
    # Check names, or a misspelt one would make `assert_never` pass. A host's name means the server.
    machines = {"server": "server"} | {name: player.machine for name, player in source.players.items()}
    actors = {it.name for it in source.actors} | {event.actor for event in source.trace}
    if actor is not None and actor not in actors:
        raise UsageError(f"unknown actor {actor!r}{suggest(actor, actors)}")
    for pattern in patterns:
        if pattern.machine is not None and pattern.machine not in machines:
            raise UsageError(f"unknown machine {pattern.machine!r}{suggest(pattern.machine, machines)}")
    return list(source.trace), [it._replace(machine=it.machine and machines[it.machine]) for it in patterns]


def _check(events: list[TraceEvent], fault: str | None) -> None:
    __tracebackhide__ = True
    if fault is not None:
        error = AssertionError(f"{fault}\n\n{draw_timeline(events, ascii_only=True)}")
        vars(error)["has_timeline"] = True  # so that the pytest plugin does not print it again
        raise error


def _never(events: Sequence[TraceEvent], pattern: Pattern) -> str:
    """The nearest misses: the same event elsewhere, others of its kind, or others with its prefix (`key.`)."""
    anywhere = pattern._replace(machine=None, actor=None)
    covered = list(filter(pattern.covers, events))
    instead = (
        [event for event in covered if event.kind == pattern.kind]
        or [event for event in covered if family(event.kind) == family(pattern.kind)]
        or list(filter(anywhere.matches, events))
    )
    return f"{pattern.text!r} never happened" + (f"; instead:{_listed(instead)}" if instead else "")


def _listed(events: list[TraceEvent]) -> str:
    def words(event: TraceEvent) -> str:
        reason = f" ({event.detail['reason']})" if event.detail.get("reason") else ""
        whose = "" if event.actor == event.machine else f" for {event.actor}"
        return f"\n  {event.time:.3f} {event.machine}: {event.kind} {event.name}{whose}{reason}"

    more = f"\n  and {len(events) - _MAX_LISTED} more" if len(events) > _MAX_LISTED else ""
    return "".join(map(words, events[:_MAX_LISTED])) + more
