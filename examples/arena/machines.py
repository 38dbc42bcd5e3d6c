"""On the server, what the levers and stations of the arena's own levels do."""

from __future__ import annotations

import gas
from abilities.interaction import Interactable, InteractionTags, Lever
from attributes import Vitals
from effects import heal
from gas.scene import Scene

from .match import Match, Score


class Machines:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._world = scene, scene.world
        self._next_level: str | None = None
        self._world.on_spawn(self._wire)
        for actor in self._world.actors:
            self._wire(actor)

    def tick(self) -> None:
        if self._next_level is not None and (match := Match.within(self._world)):
            level, self._next_level = self._next_level, None
            self._scene.travel(level, keep=[match.owner])

    def _wire(self, actor: gas.AbilitySystem) -> None:
        if actor.has_attributes(Lever):
            actor.on_change(Interactable.on, lambda old, new: self._unlock_doors())
        if actor.has_attributes(Score):
            # The stations of the level files send these to whoever uses them.
            actor.on_event("Event.Arena.Heal", lambda _: heal(actor, actor[Vitals.max_health]))
            actor.on_event("Event.Arena.Unlock", lambda _: self._unlock_doors())
            actor.on_event("Event.Arena.Travel", lambda _: self._move_on())

    def _unlock_doors(self) -> None:
        for actor in self._world.actors:
            if actor.has_tag(InteractionTags.LOCKED):
                actor.remove_tag(InteractionTags.LOCKED)

    def _move_on(self) -> None:
        """Not at once: the gate that asks for it is in the middle of being used."""
        self._next_level = "depot" if self._scene.level.name == "yard" else "yard"
