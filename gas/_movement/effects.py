"""What a move sets off: the effects of volumes, and the tags that tell what the pawn is doing."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Generic, Protocol, TypeVar

import attrs

from gas._core.actor import Actor
from gas._core.effects.spec import Context
from gas._core.snapshot import State
from gas._definitions.effect import INFINITE, Effect
from gas._definitions.events import ENTERED, LEFT, Event


@attrs.frozen(kw_only=True)
class InVolume(Context):
    """The context of an effect that a volume or a zone applied."""

    volume: str
    """The name of the volume or the zone."""


class Named(Protocol):
    """A level's volume, or a map's zone or area."""

    @property
    def name(self) -> str: ...


A = TypeVar("A", bound=Named)


class MoveEffects(Generic[A]):
    """The server and the owner each act when their own copy of the pawn crosses an edge. The server's state wins."""

    def __init__(self, actor: Actor, effect_of: Callable[[A], Effect | None]) -> None:
        self.volumes: tuple[A, ...] = ()
        self.tags: Collection[str] = ()
        self._goal: tuple[tuple[A, ...], Collection[str]] = ((), ())
        self._actor, self._system = actor, actor.front
        self._effect_of = effect_of

    def publish(self, volumes: tuple[A, ...], tags: Collection[str], event: Event | None = None) -> None:
        """After a move, make any change and send any event, in a prediction window of its own."""
        if volumes == self.volumes and tags == self.tags and event is None:
            return
        runtime, peer = self._actor.runtime, self._actor.peer
        key = None if peer is None else peer.open_moment(self._actor)
        if key is not None or runtime.authority:
            with runtime.under(key):
                runtime.call("a move", self.change, volumes, tags)
                if event is not None and self._system.alive:
                    runtime.call("a move", self._actor.abilities.send, event)

    def change(self, volumes: tuple[A, ...], tags: Collection[str]) -> None:
        """Add and remove tags and effects to match. Skip any that the server's state has already brought."""
        self._goal = goal = (volumes, tags)
        steps = [partial(self._tag, it, True) for it in sorted(tags) if it not in self.tags]
        steps += [partial(self._tag, it, False) for it in sorted(self.tags) if it not in tags]
        steps += [partial(self._cross, it, False) for it in self.volumes if it not in volumes]
        steps += [partial(self._cross, it, True) for it in volumes if it not in self.volumes]
        for step in steps:
            step()
            if self._goal is not goal:
                return  # a listener took the pawn away, and that nested change undid the steps so far
        self.volumes, self.tags = goal

    def forget(self, still_in: Iterable[A] = ()) -> None:
        """Of the volumes that it is `still_in`, the next move enters again only those whose effects `omit` takes."""
        self.tags = ()
        self.volumes = tuple(
            it for it in still_in if (effect := self._effect_of(it)) is None or effect.duration != INFINITE
        )

    def omit(self, state: State) -> None:
        """Take out of a save the tags and endless effects that come from where the pawn is."""
        for key in map(self._actor.runtime.key_of, self.tags):
            state.tags.pop(key, None)
        for serial, record in tuple(state.effects.items()):
            if isinstance(record.spec._context, InVolume) and record.end is None:
                del state.effects[serial]

    def _tag(self, tag: str, held: bool) -> None:
        system = self._system
        self.tags = [it for it in self.tags if it != tag] + [tag] * held
        if held != (self._actor.runtime.key_of(tag) in self._actor.tags.loose):
            (system.add_tag if held else system.remove_tag)(tag)

    def _cross(self, volume: A, inwards: bool) -> None:
        self.volumes = tuple(it for it in self.volumes if it != volume) + (volume,) * inwards
        system, context = self._system, InVolume(volume=volume.name)
        if (effect := self._effect_of(volume)) is not None:
            lasting = system.effects(effect) if effect.duration == INFINITE else []
            own = [active for active in lasting if effect.stacking or active.spec._context == context]
            if inwards and (effect.stacking or not own):
                system.apply(effect, context=context)
                key = self._actor.runtime.key
                if key is not None and effect.duration == INFINITE and not effect.stacking:
                    key.record(self._actor, self._keep_one, effect, context)
            elif not inwards and not self._is_still_held(effect, volume):
                for active in own:
                    system.remove(active, 1)
        if system.alive:
            self._actor.abilities.send(Event(ENTERED if inwards else LEFT, volume.name, None, system))

    def _keep_one(self, effect: Effect, context: InVolume) -> None:
        """In a replay. The server's pawn may have entered first, and then its effect is there already."""
        effects = self._actor.effects
        for active in [it for it in effects.instances(effect) if it.spec._context == context][1:]:
            effects.drop(active, None)

    def _is_still_held(self, effect: Effect, left: A) -> bool:
        """Whether the volumes that the pawn is still in account for all of it. Those of one name share one effect."""
        givers = [it.name for it in self.volumes if self._effect_of(it) == effect]
        return len(givers) >= self._system.stacks(effect) if effect.stacking else left.name in givers
