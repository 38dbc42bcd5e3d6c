"""From one life to the next: leaving the corpse behind, and starting again at a spawn point."""

from __future__ import annotations

import gas
from abilities.death.harm import end_harm
from attributes import Corpse, Mobility, Tags, Vitals
from gas.scene import Avatar, Pawn, Scene

DEATH = "Death"

between_lives = gas.Effect(
    "between lives", duration=gas.INFINITE, granted_tags=Tags.DEAD, blocks=Tags.ABILITY
)
"""It lasts from a death to the next life, which is longer than `Death` runs. A save of the dead has it."""
countdown = gas.Effect("respawn countdown", duration=gas.SetByCaller("seconds"))
"""The time until the respawn. A player between lives who lacks it is due now."""


def pawn_of(actor: gas.AbilitySystem) -> Pawn | None:
    return Scene.of(actor).pawn(actor) if actor.has_attributes(Avatar) else None


def respawn_in(actor: gas.AbilitySystem) -> float:
    """Seconds to the next life, on the owner or the server: 0 if alive, and infinite if it needs a `restart`."""
    return actor.remaining(countdown)


def restart(actor: gas.AbilitySystem) -> None:
    """On the server, begin a new life now, whether the player is dead or alive: a new pawn, and full vitals."""
    if not actor.is_authority:
        raise gas.UsageError(f"only the server can restart {actor.name}")
    actor.apply(between_lives)
    actor.cancel(DEATH)
    actor.cancel(Respawn)
    _leave_corpse_behind(actor)
    _begin_life(actor)


class Respawn(gas.Ability):
    """Death hands over to this, since a player is restarted only after the death ability has ended."""

    net = "server"
    security = "server_only"

    async def activate(self) -> None:
        owner = self.owner
        self.hold(between_lives)
        await self.wait_end(DEATH)
        _leave_corpse_behind(owner)
        if owner.has_attributes(Avatar):
            await self.wait(Scene.of(owner).tick)
        _begin_life(owner)


class AwaitOwner(gas.Ability):
    """Blocks a new life's abilities until its owner's client answers that it has heard of that life.

    Commands run in order, so those that come before the answer were given in the old life. The client's copy ends as
    soon as it begins, so the player never waits.
    """

    net = "server_initiated"
    security = "server_only"
    blocks = Tags.ABILITY
    retrigger = True

    async def activate(self) -> None:
        await self.from_owner(bool, lambda: True)
        if self.is_local:
            self.owner.activate(ResumeInput)


class ResumeInput(gas.Ability):
    """On the owner's client, ask again for what is held, once `AwaitOwner` has ceased to block it."""

    net = "local"

    async def activate(self) -> None:
        await self.wait(0)
        _resume_held_input(self.owner)


def _resume_held_input(actor: gas.AbilitySystem) -> None:
    for ability in actor.pressed_abilities(Tags.WHILE_HELD):
        if actor.can_activate(ability):
            actor.activate(ability)


def _leave_corpse_behind(actor: gas.AbilitySystem) -> None:
    pawn = pawn_of(actor)
    if pawn is not None and pawn.actor.has_attributes(Corpse):
        Scene.of(actor).possess(actor, None)
        pawn.actor.despawn(after=pawn.actor[Corpse.lifetime])


def _begin_life(actor: gas.AbilitySystem) -> None:
    """The player counts as dead until the end of this, so that nothing acts on a half-restored one."""
    end_harm(actor)
    if actor.has_attributes(Avatar):
        Scene.of(actor).restart(actor)
    if actor.has_attributes(Vitals):
        actor.set_base(Vitals.health, actor[Vitals.max_health])
    if actor.has_attributes(Mobility):
        actor.set_base(Mobility.stamina, actor[Mobility.max_stamina])
    actor.remove(countdown)
    actor.remove(between_lives)
    actor.send_event(Tags.RESTARTED)
    if actor.is_local:
        _resume_held_input(actor)
    elif actor.alive:
        actor.give(ResumeInput)
        actor.give(AwaitOwner)
        actor.activate(AwaitOwner)
