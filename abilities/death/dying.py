"""The death ability."""

from __future__ import annotations

from pathlib import Path

import attrs

import gas
from abilities.death.harm import end_harm
from abilities.death.respawning import DEATH, Respawn, between_lives, countdown, pawn_of
from attributes import Corpse, DeathCamera, Impulse, Tags, Vitals
from effects import DamageContext
from effects.dealing import BODY_PARTS
from gas.files import check_names, load, number
from gas.scene import Pawn, Scene
from gas.scene.vectors import ZERO, scale, unit, vec3


@attrs.frozen(kw_only=True)
class DeathSettings:
    """The settings of `Death`: the respawn, the corpse and the death camera. The kit's are in `death.toml`."""

    wait: float = number(least=0, most=3600)
    """Seconds from the death to the respawn."""
    respawns: bool = True
    """Whether the player respawns after `wait`. If not, it stays dead until the game calls `restart`."""
    corpse_time: float = number(least=0, most=3600)
    """Seconds for which the body stays once its player has left it."""
    impulse: float = number(least=0, most=1e7)
    """The push of the killing hit on the ragdoll, in kg cm/s."""
    default_bone: str = "torso"
    """The body part that is pushed by a hit that names none, such as a blast."""
    camera: DeathCamera = DeathCamera()

    def __attrs_post_init__(self) -> None:
        check_names("default_bone", [self.default_bone], BODY_PARTS)


lifeless = gas.Effect("lifeless", duration=gas.INFINITE, cues=[Tags.CORPSE_CUE])


class Death(gas.Ability):
    """The ability that kills an actor with `Vitals` at zero health, leaves a corpse, and respawns the actor.

    It runs on the server alone. What clients and saves need of it is in effects. To change the numbers, subclass it
    and set `settings`.
    """

    settings: DeathSettings = load(Path(__file__).with_name("death.toml"), DeathSettings)

    net = "server"
    triggers = Tags.OUT_OF_HEALTH
    tags = DEATH
    owned_tags = Tags.DEAD
    cancels = Tags.ABILITY
    blocks = Tags.ABILITY

    _is_resuming = False

    def can_activate(self) -> bool:
        """Refuse an actor that is already dead, unless a load cut its death short."""
        owner = self.owner
        return not owner.has_tag(Tags.DEAD) or (self._is_resuming and not owner.is_active(DEATH))

    async def activate(self) -> None:
        """Cancel the owner's abilities, leave a corpse, end harmful effects, and wait for the respawn."""
        owner = self.owner
        blow = self.event.payload if self.event else None
        if not isinstance(blow, gas.Context):
            blow = gas.Context()

        is_new = not owner.effects(between_lives)
        if is_new:
            self.commit()
        try:
            if is_new:
                self._begin()
            for ability in owner.abilities:
                # Passives are left running, since one that is cancelled does not start again unless it was blocked.
                if not ability.passive and not issubclass(ability, Death):
                    owner.cancel(ability)
            if pawn := pawn_of(owner):
                self._leave_corpse(pawn, _rounded(blow))
            end_harm(owner)
            self.hold_cue(Tags.DEATH_CUE, context=_for_everyone(_rounded(blow)))
            left = owner.remaining(countdown)
            if is_new:
                owner.send_event(Tags.DIED, blow, source=blow.instigator)
            await self.wait(left)
        except gas.Cancelled:
            self._stop_countdown()
            raise
        owner.give(Respawn)
        owner.activate(Respawn)

    def after_load(self) -> None:
        """Resume a death that was saved, or replace the corpse of a player saved alive. No event is sent again."""
        owner = self.owner
        if owner.has_attributes(Vitals) and owner[Vitals.health] == 0 and not owner.effects(between_lives):
            self._begin()  # the save has health alone, as version 1 does
        if owner.effects(between_lives):
            self._is_resuming = True
            try:
                owner.activate(type(self))
            finally:
                self._is_resuming = False
        elif _has_corpse(owner):
            Scene.of(owner).replace_pawn(owner)

    def _begin(self) -> None:
        owner, settings = self.owner, self.settings
        if settings.wait or not settings.respawns:
            timer = owner.apply(countdown, set_by_caller={"seconds": settings.wait or 1})
            if not settings.respawns:
                owner.adjust(timer, remaining=gas.INFINITE)
        owner.apply(between_lives)

    def _stop_countdown(self) -> None:
        """A player in a corpse stays dead until a `restart`."""
        if _has_corpse(self.owner):
            self.owner.adjust(countdown, remaining=gas.INFINITE)
        else:
            self.owner.remove(countdown)
            for active in self.owner.effects(between_lives)[:1]:
                self.owner.remove(active)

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


def _rounded(blow: gas.Context) -> gas.Context:
    """The last digits of a hit's place depend on how far the shot had come."""
    if (hit := blow.hit) is None:
        return blow
    location, normal = (
        it and tuple(round(part, 3) + 0.0 for part in it) for it in (hit.location, hit.normal)
    )
    return attrs.evolve(blow, hit=gas.Hit(hit.actor, location or hit.location, normal, hit.surface, hit.part))


def _for_everyone(blow: gas.Context) -> gas.Context:
    """Without the distance and the direction, which would place a killer whom a client cannot see."""
    return attrs.evolve(blow, distance=0, direction=None) if isinstance(blow, DamageContext) else blow


def _has_corpse(actor: gas.AbilitySystem) -> bool:
    pawn = pawn_of(actor)
    return pawn is not None and pawn.actor.has_attributes(Corpse)
