"""The one ordered stream of all that happens."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from gas._base.errors import UsageError, suggest

Kind: TypeAlias = Literal[
    "ability.activate",
    "ability.commit",
    "ability.end",
    "ability.cancel",
    "ability.fail",
    "effect.apply",
    "effect.execute",
    "effect.stack",
    "effect.inhibit",
    "effect.resume",
    "effect.remove",
    "attribute.change",
    "field.change",
    "tag.add",
    "tag.remove",
    "cue.execute",
    "cue.add",
    "cue.remove",
    "montage.play",
    "montage.notify",
    "montage.stop",
    "move.correct",
    "missile.launch",
    "missile.hit",
    "missile.miss",
    "view.leave",
    "view.enter",
    "key.open",
    "key.confirm",
    "key.reject",
    "finding",
]
KINDS: tuple[Kind, ...] = get_args(Kind)


class TraceEvent(NamedTuple):
    """One thing that happened on one machine."""

    time: float
    """When it happened, in seconds."""
    machine: str
    """In a lab, `server` or a player's name. In a lone `World`, `world`."""
    kind: Kind
    actor: str
    """The name of the actor that it happened to."""
    name: str
    """The name of the ability, effect, attribute, tag or cue that it is about."""
    key: str | None
    """The prediction key that it carried, such as `alice:1`."""
    predicted: bool
    """Whether a client did it ahead of the server."""
    detail: Mapping[str, Any]
    """What else this kind has to say (old and new values, a reason), as plain JSON values."""
    actor_id: int = 0
    """That actor's `id`, which tells apart actors of one name. It is 0 if unknown, as for a finding."""


class Trace:
    """A log of all that happened, as `TraceEvent`s in order. Read it from `lab.trace` or `world.trace`."""

    def __init__(self) -> None:
        self.events: list[TraceEvent] = []

    def select(
        self,
        *,
        machine: str | None = None,
        kind: Kind | None = None,
        actor: str | None = None,
        name: str | None = None,
        key: str | None = None,
    ) -> list[TraceEvent]:
        """The events that match every field given. Names of tags and cues match in any letter case."""
        if kind is not None and kind not in KINDS:
            raise UsageError(f"no event is of the kind {kind!r}{suggest(kind, KINDS)}")
        return [
            event
            for event in self.events
            if (machine is None or event.machine == machine)
            and (kind is None or event.kind == kind)
            and (actor is None or event.actor == actor)
            and (name is None or is_named(event, name))
            and (key is None or event.key == key)
        ]

    def __iter__(self) -> Iterator[TraceEvent]:
        """Iterate over the events, oldest first."""
        return iter(self.events)

    def __len__(self) -> int:
        """Return the number of events."""
        return len(self.events)


def is_named(event: TraceEvent, name: str) -> bool:
    if event.kind.startswith(("tag.", "cue.")):
        return event.name.casefold() == name.casefold()
    return event.name == name
