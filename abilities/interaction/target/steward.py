"""The standing work that a target needs, whoever is or is not using it."""

from __future__ import annotations

import gas
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target import news
from abilities.interaction.target.interactable import Interactable, named
from gas.scene import Scene


class Steward:
    """One for each machine. It takes on every interactable as it spawns."""

    def __init__(self, scene: Scene) -> None:
        for actor in scene.world.actors:
            self._adopt(actor)
        scene.world.on_spawn(self._adopt)

    def _adopt(self, actor: gas.AbilitySystem) -> None:
        target = actor.attributes(Interactable)
        if target is not None:
            (_keep if actor.is_authority else _relay)(target)


def _keep(target: Interactable) -> None:
    def wake_if_unused() -> None:
        """A save that was made during a use brings back the state, and not the request."""
        if target.state == "active" and not target.slots:
            target._move("awake")

    wake_if_unused()
    target.owner.watch(
        Interactable.state, lambda change: wake_if_unused() if change.cause == "load" else None
    )
    if target.rules.depends_on:
        target.owner.give(DependOnTarget)


def _relay(target: Interactable) -> None:
    def hear(old: news.News, new: news.News) -> None:
        for event, user, payload in news.since(old, new):
            target.owner.send_event(event, payload, source=user)

    target.owner.on_change(Interactable.news, hear)


class DependOnTarget(gas.Ability):
    """Keeps its owner suppressed while the interactable that `depends_on` names is not done."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        await self.wait(0)  # until the rest of the level is there
        target = Interactable.of(self.owner)
        actor = named(self.owner.world, target.rules.depends_on)
        if actor is None or actor is self.owner or not actor.has_attributes(Interactable):
            raise gas.UsageError(
                f"{self.owner.name} depends on {target.rules.depends_on!r}, which is no other interactable"
            )
        other = Interactable.of(actor)

        def follow(*_: object) -> None:
            if other.done and target.state == "suppressed":
                target.wake()
            elif not other.done and target.state in (
                "awake",
                "active",
                "paused",
            ):  # a cooldown runs out first
                target.suppress()

        follow()
        actor.on_change(Interactable.cycles, follow)
        actor.on_change(Interactable.on, follow)
        self.owner.on_event(TargetEvents.STATE_CHANGED, follow)
        await self.wait(gas.INFINITE)
