"""What a move sets off: the effects of volumes, and the tags that tell what the pawn is doing."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING

import attrs

from gas._core.effects.spec import Context
from gas._definitions.effect import INFINITE, Effect
from gas._definitions.events import ENTERED, LEFT, Event
from gas.scene.level import Volume
from gas.scene.solids import around, overlap
from gas.scene.vectors import ZERO, Vec3

if TYPE_CHECKING:
    from gas._core.snapshot import State
    from gas._core.system import AbilitySystem


@attrs.frozen(kw_only=True)
class InVolume(Context):
    """The context of an effect that a volume applied."""

    volume: str


def holding(volumes: tuple[Volume, ...], start: Vec3, end: Vec3, height: float) -> tuple[Volume, ...]:
    """The volumes that the capsule's axis ends a move in, and those so thin that it went right through."""

    def meets(volume: Volume, one: Vec3, other: Vec3) -> bool:
        (x, y, z), (wide, deep, tall) = volume.at, volume.size
        centre = (x, y, z - height / 2)
        return overlap(
            around(one, other, ZERO), around(centre, centre, (wide / 2, deep / 2, (tall + height) / 2))
        )

    near = [it for it in volumes if meets(it, start, end)]
    return tuple(it for it in near if meets(it, end, end) or not meets(it, start, start))


class Consequences:
    """Each side acts when its own pawn crosses an edge. Where they differ, the server's word replaces hers."""

    def __init__(self, system: AbilitySystem, effects: Mapping[str, Effect]) -> None:
        self.volumes: tuple[Volume, ...] = ()
        self.tags: Collection[str] = ()
        self._goal: tuple[tuple[Volume, ...], Collection[str]] = ((), ())
        self._system = system
        self._effects = effects

    def change(self, volumes: tuple[Volume, ...], tags: Collection[str]) -> None:
        """It runs in a prediction window. What a server's message has already brought is not done again."""
        self._goal = goal = (volumes, tags)
        steps = [partial(self._tag, it, True) for it in sorted(tags) if it not in self.tags]
        steps += [partial(self._tag, it, False) for it in sorted(self.tags) if it not in tags]
        steps += [partial(self._cross, it, False) for it in self.volumes if it not in volumes]
        steps += [partial(self._cross, it, True) for it in volumes if it not in self.volumes]
        for step in steps:
            step()
            if self._goal is not goal:
                return  # a listener has taken her pawn away, and that walked back the steps made so far
        self.volumes, self.tags = goal

    def forget(self) -> None:
        self.volumes, self.tags = (), ()

    def omit(self, state: State) -> None:
        for key in map(self._system._actor.runtime.key_of, self.tags):
            state.tags.pop(key, None)
        for serial, record in tuple(state.effects.items()):
            if isinstance(record.spec._context, InVolume) and record.end is None:
                del state.effects[serial]

    def _tag(self, tag: str, held: bool) -> None:
        system = self._system
        self.tags = [it for it in self.tags if it != tag] + [tag] * held
        if held != (system._actor.runtime.key_of(tag) in system._actor.tags.loose):
            (system.add_tag if held else system.remove_tag)(tag)

    def _cross(self, volume: Volume, inwards: bool) -> None:
        self.volumes = tuple(it for it in self.volumes if it != volume) + (volume,) * inwards
        system, context = self._system, InVolume(volume=volume.name)
        if volume.effect is not None:
            effect = self._effects[volume.effect]
            lasting = system.effects(effect) if effect.duration == INFINITE else []
            own = [active for active in lasting if effect.stacking or active.spec._context == context]
            if inwards and (effect.stacking or not own):
                system.apply(effect, context=context)
            elif not inwards and not (effect.stacking and self._held_at_limit(effect)):
                for active in own:
                    system.remove(active, 1)
        if system.alive:
            system._actor.abilities.send(Event(ENTERED if inwards else LEFT, volume.name, None, system))

    def _held_at_limit(self, effect: Effect) -> bool:
        """Whether the volumes that she is still in account for every stack."""
        return sum(it.effect == effect.name for it in self.volumes) >= self._system.stacks(effect)
