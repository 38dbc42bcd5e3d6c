"""The death ability."""

from __future__ import annotations

from pathlib import Path

import attrs

import gas
from abilities.death.respawning import DEATH, Respawn, pawn_of
from attributes import Corpse, DeathCamera, Impulse, Tags
from effects import DamageContext
from effects.dealing import BODY_PARTS
from gas.files import check_names, load, number
from gas.scene import Pawn
from gas.scene.vectors import ZERO, scale, unit, vec3


@attrs.frozen(kw_only=True)
class DeathSettings:
    """The keys of `death.toml`."""

    wait: float = number(least=0, most=3600)
    """Seconds from the death to the respawn."""
    respawns: bool = True
    """If not, the player stays dead until the game calls `restart`."""
    corpse_time: float = number(least=0, most=3600)
    """Seconds for which the body stays once its player has left it."""
    impulse: float = number(least=0, most=1e7)
    """The push of the killing hit on the ragdoll, in kg cm/s."""
    default_bone: str = "torso"
    """Where a hit that names no body part pushes, such as a blast."""
    camera: DeathCamera = DeathCamera()

    def __attrs_post_init__(self) -> None:
        check_names("default_bone", [self.default_bone], BODY_PARTS)


lifeless = gas.Effect("lifeless", duration=gas.INFINITE, cues=[Tags.CORPSE_CUE])


class Death(gas.Ability):
    """Runs on the server from zero health to the respawn. All that others need of it replicates."""

    settings: DeathSettings = load(Path(__file__).with_name("death.toml"), DeathSettings)

    net = "server"
    triggers = Tags.OUT_OF_HEALTH
    tags = DEATH
    owned_tags = Tags.DEAD
    blocked_tags = Tags.DEAD
    cancels = Tags.ABILITY
    blocks = Tags.ABILITY

    async def activate(self) -> None:
        owner, settings = self.owner, self.settings
        blow = self.event.payload if self.event else None
        if not isinstance(blow, gas.Context):
            blow = gas.Context()

        self.commit()
        for ability in owner.abilities:
            # Passives are left running, since one that is cancelled does not start again unless it was blocked.
            if not ability.passive and not issubclass(ability, Death):
                owner.cancel(ability)
        if pawn := pawn_of(owner):
            self._leave_corpse(pawn, blow)
        self.hold_cue(Tags.DEATH_CUE, context=blow)
        owner.send_event(Tags.DIED, blow, source=blow.instigator)

        await self.wait(settings.wait if settings.respawns else gas.INFINITE)
        owner.give(Respawn)
        owner.activate(Respawn)

    def _leave_corpse(self, pawn: Pawn, blow: gas.Context) -> None:
        body = pawn.actor
        if not body.has_attributes(Corpse):
            pawn.set_blocks(())
            impulse, camera, lifetime = self._impulse(blow), self.settings.camera, self.settings.corpse_time
            body.add_attributes(Corpse(ragdoll=True, impulse=impulse, camera=camera, lifetime=lifetime))
            body.apply(lifeless, source=self.owner)

    def _impulse(self, blow: gas.Context) -> Impulse | None:
        hit = blow.hit
        if hit is None:
            return None
        heading = blow.direction if isinstance(blow, DamageContext) else None
        push = scale(unit(heading or scale(vec3(hit.normal or ZERO), -1)), self.settings.impulse)
        return Impulse(hit.part or self.settings.default_bone, vec3(hit.location), push)
