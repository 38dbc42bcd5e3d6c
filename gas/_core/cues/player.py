"""The cues of one actor."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

import attrs

from gas._base.empty import EMPTY
from gas._base.errors import as_exception, finite
from gas._base.shown import show
from gas._base.trace import Kind
from gas._core.cues.cue import Cue, Phase, Vector
from gas._core.cues.handlers import CueHandlers, Function
from gas._core.cues.reports import Report
from gas._core.effects.spec import Context
from gas._core.snapshot import State

if TYPE_CHECKING:
    from gas._core.actor import Actor
    from gas._core.system import AbilitySystem


Place: TypeAlias = tuple[str, bool]
"""A tag's key, and whether the cue is local. All the holders of one place share one add and one remove."""

_KINDS: dict[str, Kind] = {"execute": "cue.execute", "remove": "cue.remove"}


class CuePlayer:
    """`holders` says which lasting cues should be playing, and `sync` makes `playing` agree."""

    __slots__ = ("_starting", "actor", "holders", "playing")

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.holders: dict[Place, list[Cue]] = {}
        self.playing: Mapping[Place, tuple[Cue, dict[str, Function]]] = EMPTY
        self._starting: tuple[Place, ...] = ()

    def execute(self, cue: Cue) -> None:
        key = self.actor.runtime.key
        if key is None or cue.local or key.first_to_play(cue):
            self.play(cue, {})

    def hold(self, cue: Cue) -> None:
        place = (cue.tag.key, cue.local)
        self.holders.setdefault(place, []).append(cue)
        self.sync(place)

    def release(self, cue: Cue) -> None:
        place = (cue.tag.key, cue.local)
        holders = [holder for holder in self.holders.get(place, ()) if holder is not cue]
        if holders:
            self.holders[place] = holders
        else:
            self.holders.pop(place, None)
        self.sync(place)

    def sync(self, place: Place) -> None:
        runtime = self.actor.runtime
        if runtime.silent:
            return
        if place not in self.holders:
            self.stop(place)
        elif place not in self.playing:
            cue = self.holders[place][0]
            if runtime.key is not None and not cue.local:
                runtime.key.first_to_play(cue)
            self.start(cue)

    def start(self, cue: Cue) -> None:
        place = (cue.tag.key, cue.local)
        if place not in self.playing:
            instances: dict[str, Function] = {}
            self.playing = {**self.playing, place: (cue, instances)}
            self._starting += (place,)
            holders = place in self.holders
            self.play(cue, instances)
            self._starting = self._starting[:-1]
            if holders and place not in self.holders:
                self.stop(place)

    def capture(self, state: State) -> None:
        """The lasting cues that the running abilities in `state` do not account for."""
        accounted = [cue for record in state.running.values() for cue in record.cues]
        for (key, local), holders in self.holders.items():
            others = [cue for cue in holders if not any(cue is each for each in accounted)]
            if others and not local:
                state.cues[key] = others[0]

    def restore(self, state: State) -> None:
        """Keep the local ones. Effects and abilities then hold theirs again."""
        self.holders = {(key, local): cues for (key, local), cues in self.holders.items() if local}
        for cue in state.cues.values():
            self.hold(cue)

    def tear_down(self) -> None:
        self.holders.clear()
        for place in tuple(self.playing):
            self.stop(place)

    def resume(self, cue: Cue) -> None:
        """Start a cue that began before this machine knew of it."""
        self.start(attrs.evolve(cue, phase="present"))

    def stop(self, place: Place) -> None:
        # Its handlers must have heard all of the start first, or one could begin a loop after its end.
        if place in self.playing and place not in self._starting:
            cue, instances = self.playing[place]
            self.playing = {other: it for other, it in self.playing.items() if other != place}
            self.play(attrs.evolve(cue, phase="remove"), instances)

    def play(self, cue: Cue, instances: dict[str, Function]) -> None:
        runtime = self.actor.runtime
        if isinstance(cue.context, Report) and cue.phase == "execute":
            if not runtime.authority:
                with runtime.under(None):
                    runtime.call(cue.tag, cue.context.receive, cue)
            elif runtime.outbox is not None and not cue.local:
                runtime.outbox.cue(cue, runtime.key)
            return
        if runtime.observers:
            detail: dict[str, object] = {
                "magnitude": cue.magnitude,
                "present": cue.phase == "present",
                "local": cue.local,
            }
            if cue.results:
                detail["results"] = ", ".join(str(show(it)) for it in cue.results)
            kind = _KINDS.get(cue.phase, "cue.add")
            runtime.emit(kind, self.actor, str(cue.tag), **{name: it for name, it in detail.items() if it})
        if runtime.outbox is not None and not cue.local:
            runtime.outbox.cue(cue, runtime.key)
        if runtime.cue_handlers is not None:
            # A dedicated server runs no handler, so nothing that one does may count as a prediction.
            with runtime.under(None):
                runtime.call(cue.tag, _show, runtime.cue_handlers, cue, instances)


def make_cue(
    source: Actor,
    tag: str,
    phase: Phase,
    local: bool,
    target: AbilitySystem | None,
    magnitude: float,
    level: float,
    location: Vector | None,
    normal: Vector | None,
    surface: str | None,
    context: Context | None,
) -> Cue:
    """Check what a game gave, while it is there to be told."""
    location, normal = (
        None if vector is None else tuple(finite("a cue's place or normal", part) for part in vector)
        for vector in (location, normal)
    )
    if not local and (context is not None or surface is not None):
        source.check_sendable((context, surface))
    if target is not None:
        source.neighbour(target)
    known, amount = source.runtime.tag(tag), finite("a cue's magnitude", magnitude)
    return Cue(
        known,
        phase,
        target or source.front,
        source.front,
        amount,
        level,
        location,
        normal,
        surface,
        context,
        local,
    )


def _show(handlers: CueHandlers, cue: Cue, instances: dict[str, Function]) -> None:
    try:
        handlers._dispatch(cue, instances)
    except BaseException as raised:
        if as_exception(raised) is None:
            raise
        import logging

        logging.getLogger("gas").exception("the handler of the cue %s raised; play goes on", cue.tag)
