"""What each interactable needs when it appears, whether or not anyone uses it."""

from __future__ import annotations

from weakref import WeakSet

import gas
from abilities.interaction.act.arbiters import QueueLock
from abilities.interaction.act.behaviors import ToggleBehavior
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.anchors import named
from abilities.interaction.target.interactable import Interactable, actions_of, tracker_of
from abilities.interaction.target.replay import EventReplay
from gas.scene import Scene


class TargetSetup:
    """Sets up every interactable of one machine, present and future. `scene.part(TargetSetup)` starts it."""

    recorded_as = "abilities.interaction.target.steward:Steward"

    def __init__(self, scene: Scene) -> None:
        self._scene, self._world = scene, scene.world
        self._ready: WeakSet[Interactable] = WeakSet()
        """If this starts during a spawn or a load, it finds sets that the world is yet to announce."""
        for actor in scene.world.actors:
            self._set_up(actor.attributes(Interactable))
        scene.world.on_attributes(self._set_up)

    def after_load(self) -> None:
        for actor in self._world.actors:
            if (target := actor.attributes(Interactable)) is not None:
                _wake_if_unused(target)

    def _set_up(self, target: gas.AttributeSet | None) -> None:
        if not isinstance(target, Interactable) or target in self._ready:
            return
        self._ready.add(target)
        if target.owner.is_authority:
            _set_up_on_server(target)
        else:
            self._scene.part(EventReplay).add(target)


def _wake_if_unused(target: Interactable) -> None:
    """A save that was made during a use has the state `active`, but no request that would end it."""
    if target.state == "active" and not target.slots:
        tracker_of(target).move("awake")


def _set_up_on_server(target: Interactable) -> None:
    _wake_if_unused(target)
    target.owner.watch(
        Interactable.state, lambda change: _wake_if_unused(target) if change.cause == "load" else None
    )
    _follow_cooldowns(target)
    _fit_queue_lock(target)
    target.owner.watch(Interactable.settings, lambda _: _fit_queue_lock(target))
    if target.settings.depends_on:
        target.owner.give(DependOnTarget)


def _fit_queue_lock(target: Interactable) -> None:
    """A load can bring other settings than those of the level's file, if that was edited since the save."""
    target.arbiters[:] = [it for it in target.arbiters if not isinstance(it, QueueLock)]
    if target.settings.queue:
        target.arbiters.append(QueueLock(target.settings.queue))


def _follow_cooldowns(target: Interactable) -> None:
    def hear(change: gas.EffectChange) -> None:
        if target.present:
            actions_of(target).follow_effects(change.effect)
        else:
            listening.cancel()

    listening = target.owner.on_effect(None, hear)
    if target.owner.effects():
        actions_of(target).follow_effects()


def _done(target: Interactable) -> bool:
    return target.on if isinstance(target.behavior, ToggleBehavior) else target.cycles > 0


class DependOnTarget(gas.Ability):
    """Keeps its owner suppressed while the interactable that `depends_on` names is not done."""

    passive = True
    net = "server"
    _loaded = False

    def after_load(self) -> None:
        self._loaded = True

    async def activate(self) -> None:
        await self.wait(0)  # until the rest of the level is there
        target = Interactable.of(self.owner)
        actor = named(self.owner.world, target.settings.depends_on)
        if actor is None and self._loaded:
            # It despawned before the save, as a pickup does, so the saved state stands.
            await self.wait(gas.INFINITE)
        if actor is None or actor is self.owner or not actor.has_attributes(Interactable):
            raise gas.UsageError(
                f"{self.owner.name} depends on {target.settings.depends_on!r}, which is no other interactable"
            )
        other = Interactable.of(actor)

        def follow(*_: object) -> None:
            """A target in cooldown is left alone. It is suppressed at the state change that ends the cooldown."""
            if _done(other) and target.state == "suppressed":
                target.wake()
            elif not _done(other) and target.state in ("awake", "active", "paused"):
                target.suppress()

        follow()
        actor.on_change(Interactable.cycles, follow)
        actor.on_change(Interactable.on, follow)
        self.owner.on_event(TargetEvents.STATE_CHANGED, follow)
        await self.wait(gas.INFINITE)
