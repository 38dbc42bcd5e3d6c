"""Trace events in groups, in words and as plain data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TypeAlias

from gas._base.trace import TraceEvent

Role: TypeAlias = Literal[
    "plain", "predicted", "confirmed", "rejected", "undone", "refused", "corrected", "finding"
]

STARTS = ("ability.activate", "effect.apply", "tag.add", "cue.add")
ENDS = ("ability.end", "ability.cancel", "effect.remove", "tag.remove", "cue.remove")
"""The kinds of event that start and end something which lasts."""
VERDICTS = ("key.confirm", "key.reject")
CHANGES = ("attribute.change", "field.change")

_VERBS = {
    "ability.fail": "refuse",
    "effect.apply": "+effect",
    "effect.remove": "-effect",
    "tag.add": "+tag",
    "tag.remove": "-tag",
    "cue.execute": "play",
    "cue.add": "start",
    "cue.remove": "stop",
    "montage.play": "+montage",
    "montage.stop": "-montage",
    "finding": "FINDING",
}
"""The verb of any other kind is its last word, such as `commit`."""
_ROLES: dict[str, Role] = {
    "key.confirm": "confirmed",
    "key.reject": "rejected",
    "ability.fail": "refused",
    "move.correct": "corrected",
    "finding": "finding",
}
_SHOWN_DETAILS = ("reason", "message", "stacks", "magnitude")
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u206f\ud800-\udfff]")
"""Control characters, line breaks, overrides of direction, and halves of a character."""


def family(kind: str) -> str:
    """What a kind of event is about: its first word, such as `ability`."""
    return kind.partition(".")[0]


def as_data(event: TraceEvent) -> dict[str, Any]:
    """An event as JSON can hold it. Its time is rounded to the microsecond."""
    return {**event._asdict(), "time": round(event.time, 6), "detail": dict(event.detail)}


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot move the cursor or start a line."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else it.encode("unicode_escape").decode() for it in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def as_typed(text: str) -> str:
    """Like `printable`, but keep what writing needs: joiners, marks of direction, and every kind of space."""
    return text if text.isprintable() else _UNSAFE.sub(lambda found: printable(found[0]), text)


def point(parts: Sequence[float]) -> str:
    """To the millimetre: a level counts in centimetres, and a map may count in metres."""
    return f"[{', '.join(_value(round(part, 1 if len(parts) == 3 else 3) + 0) for part in parts)}]"


def distance_of(correction: TraceEvent) -> str:
    return f"{_value(correction.detail.get('distance'))} {correction.detail.get('unit', 'cm')}"


def describe(event: TraceEvent) -> str:
    """What happened, in a few words that leave out when, where and to whom."""
    kind, detail = event.kind, event.detail
    if kind in CHANGES:
        return f"{event.name.rpartition('.')[2]} {_value(detail.get('old'))} -> {_value(detail.get('new'))}"
    if kind == "move.correct":
        return f"CORRECTED by {distance_of(event)}"
    if kind == "missile.hit":
        return f"{event.name} hits {detail.get('target')}"
    if kind == "missile.miss":
        return f"{event.name} misses ({detail.get('reason')})"
    if family(kind) == "view":
        return "out of view" if kind == "view.leave" else "back in view"
    if kind == "key.open":
        return f"{'predict' if event.predicted else 'check'} {event.key}"
    if kind == "key.confirm":
        return f"CONFIRMED {event.key}"
    if kind == "key.reject":
        why = ": ".join(str(detail[part]) for part in ("reason", "detail") if detail.get(part))
        return f"REJECTED {event.key}" + (f" ({why})" if why else "")
    extras = [
        str(value) if isinstance(value := detail[part], str) else f"{part} {_value(value)}"
        for part in _SHOWN_DETAILS
        if detail.get(part) and (part != "stacks" or kind == "effect.stack")
    ]
    verb = _VERBS.get(kind, kind.rpartition(".")[2])
    return f"{verb} {event.name}" + (f" ({', '.join(extras)})" if extras else "")


def spelt_out(event: TraceEvent | None) -> str:
    """An event with every field, since any of them may be the one in which a replay differs."""
    if event is None:
        return "no more events"
    notes = [f"{name}={value!r}" for name, value in event.detail.items()]
    notes += [f"key={event.key}"] * (event.key is not None) + ["predicted"] * event.predicted
    line = f"{event.time:.3f} on {event.machine}: {event.actor} {event.kind} {event.name}"
    return f"{line} ({', '.join(notes)})" if notes else line


def with_roles(events: Iterable[TraceEvent]) -> Iterator[tuple[TraceEvent, Role]]:
    """Each event with its role in prediction, such as predicted, confirmed or undone.

    A rejection's changes carry no key, as they are only the net difference. They are recognised because
    they come with the verdict and change what the key had changed.
    """
    touched: dict[tuple[str, str | None], set[object]] = {}
    undoing: dict[str, tuple[float, set[object]]] = {}
    for event in events:
        subject = (event.actor_id or event.actor, family(event.kind), event.name)
        time, subjects = undoing.get(event.machine, (None, set()))
        subjects = subjects if time == event.time else set()
        role = _ROLES.get(event.kind, "predicted" if event.predicted else "plain")
        if role == "predicted":
            touched.setdefault((event.machine, event.key), set()).add(subject)
        elif role in ("confirmed", "rejected"):
            predicted = touched.pop((event.machine, event.key), set())
            if role == "rejected":
                undoing[event.machine] = (event.time, subjects | predicted)
        elif role == "plain" and not event.kind.endswith((".execute", ".end")):
            if subject in subjects or event.detail.get("cause") == "rejection":
                role = "undone"
        yield event, role


def _value(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
