"""What a move sets off: the effects of volumes, and the tags that tell what the pawn is doing."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import attrs

from gas.abilities.events import ENTERED, LEFT, Event
from gas.effects.effect import INFINITE, Effect
from gas.effects.spec import Context
from gas.scene.level import Volume
from gas.scene.vectors import Vec3

if TYPE_CHECKING:
    from gas.state.records import State
    from gas.system import AbilitySystem


@attrs.frozen(kw_only=True)
class InVolume(Context):
    """The context of an effect that a volume applied."""

    volume: str


def holding(volumes: tuple[Volume, ...], feet: Vec3, height: float) -> tuple[Volume, ...]:
    """The volumes that the capsule's axis passes through."""
    x, y, z = feet
    return tuple(
        it
        for it in volumes
        if abs(x - it.at[0]) * 2 <= it.size[0]
        and abs(y - it.at[1]) * 2 <= it.size[1]
        and abs(z + height / 2 - it.at[2]) * 2 <= it.size[2] + height
    )


class Consequences:
    """Each side acts when its own pawn crosses an edge. Where they differ, the server's word replaces hers."""

    def __init__(self, system: AbilitySystem, effects: Mapping[str, Effect]) -> None:
        self.volumes: tuple[Volume, ...] = ()
        self.tags: Collection[str] = ()
        self._system = system
        self._effects = effects

    def change(self, volumes: tuple[Volume, ...], tags: Collection[str]) -> None:
        """It runs in a prediction window. What a server's message has already brought is not done again."""
        system, (were_in, had) = self._system, (self.volumes, self.tags)
        self.volumes, self.tags = volumes, tags
        loose, key_of = system._tags.loose, system._runtime.key_of
        for tag in sorted(tags):
            if tag not in had and key_of(tag) not in loose:
                system.add_tag(tag)
        for tag in sorted(had):
            if tag not in tags and key_of(tag) in loose:
                system.remove_tag(tag)
        for volume in were_in:
            if volume not in volumes:
                self._cross(volume, inwards=False)
        for volume in volumes:
            if volume not in were_in:
                self._cross(volume, inwards=True)

    def forget(self) -> None:
        self.volumes, self.tags = (), ()

    def omit(self, state: State) -> None:
        for key in map(self._system._runtime.key_of, self.tags):
            state.tags.pop(key, None)
        for serial, record in tuple(state.effects.items()):
            if isinstance(record.spec._context, InVolume) and record.end is None:
                del state.effects[serial]

    def _cross(self, volume: Volume, inwards: bool) -> None:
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
            system._abilities.send(Event(ENTERED if inwards else LEFT, volume.name, None, system))

    def _held_at_limit(self, effect: Effect) -> bool:
        """Whether the volumes that she is still in account for every stack."""
        return sum(it.effect == effect.name for it in self.volumes) >= self._system.stacks(effect)
