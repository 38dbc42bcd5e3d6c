"""Pulling the trigger: the one way to fire a weapon, and the kit's modes of fire on top of it."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import ClassVar

import attrs

import gas
from abilities.ballistics import Projectile, launch
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.shots import (
    QueuedShot,
    has_rounds,
    is_blocked,
    read_shot,
    spread_round,
    take_aim,
    validate_shot,
)
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import Weapon
from attributes import Tags
from effects import Damage
from gas.scene import Scene

CEASE_FIRE = None
"""Sent in place of a shot."""
_INSTANT = 1e-6


class Cartridge(gas.Cost):
    """An ability cannot start without the rounds for a shot, if its weapon has a magazine."""

    def can_pay(self, ability: gas.Ability) -> bool:
        assert isinstance(ability, WeaponAbility)
        weapon = Loadout.of(ability.owner).weapon
        return weapon is not None and has_rounds(ability.owner, weapon, ability.rounds)

    def pay(self, ability: gas.Ability) -> None:
        """`shoot` takes them, so that an ability with a `cost` of its own still spends them."""


class WeaponAbility(gas.Ability):
    """The base of abilities that fire the weapon in hand. Subclass it, and call `shoot` for each shot.

    The shooter decides when each shot goes and where. The server's copy never waits for a shot to be due: it
    validates each as it comes, so both fire at the same point of the owner's timeline.
    """

    input = "fire"
    tags: ClassVar[str | Iterable[str]] = WeaponTags.FIRE
    blocked_tags = Tags.NO_FIRING
    cancelled_by = (Tags.DEAD, Tags.STUNNED)
    cost = Cartridge()
    rounds: ClassVar[int] = 1
    """How many rounds each shot takes from the magazine."""

    def __init_subclass__(cls) -> None:
        if type(cls.rounds) is not int or cls.rounds < 0:
            raise gas.DefinitionError(f"{cls.__name__}.rounds is a whole number from 0, not {cls.rounds!r}")
        # A swap or a reload blocks fire by this tag, so a subclass's own tags are added to it.
        own = [cls.tags] if isinstance(cls.tags, str) else cls.tags
        cls.tags = tuple(dict.fromkeys([WeaponTags.FIRE, *own]))
        super().__init_subclass__()

    @property
    def weapon(self) -> Weapon:
        """The weapon in hand. Reading it raises `gas.UsageError` if there is none."""
        if (weapon := Loadout.of(self.owner).weapon) is None:
            raise gas.UsageError(f"{self.owner.name} has no weapon in hand for {self.name} to fire")
        return weapon

    def can_activate(self) -> bool:
        """Refuse an owner that has no pawn."""
        return Scene.of(self.owner).pawn(self.owner) is not None

    async def shoot(
        self,
        *,
        damage: Damage | float | None = None,
        projectile: Projectile | None = None,
        bullets: int | None = None,
        first: bool = True,
    ) -> bool:
        """Wait until the weapon's rate allows a shot, and fire it: check, commit, spend the rounds, spread and kick.

        What is not given is as in the weapon's file. A number for `damage` replaces only its base. The later shots
        of one pull are not `first`: they skip the pause after a burst, and start no second cooldown.

        It gives False if the owner could not fire. A shot that the server refuses is a miss, and gives True.
        """
        owner, weapon = self.owner, self.weapon
        if bullets is not None and not (type(bullets) is int and 1 <= bullets <= 64):
            raise gas.UsageError(f"a shot has 1 to 64 bullets, not {bullets!r}")
        if not isinstance(damage, Damage):
            damage = weapon.damage if damage is None else attrs.evolve(weapon.damage, base=damage)
        data = await self.from_owner(object, functools.partial(self._next_shot, weapon, first))
        if data is CEASE_FIRE:
            return False
        if (shot := read_shot(data, self.time, weapon)) is None:
            self.reject("malformed", cancel=False)
            return True

        (time, aim), handling = shot, WeaponHands.of(owner).handling
        cadence, late, delay = handling.cadence(weapon), time < self.time - _INSTANT, 0.0
        cone = handling.add_shot(weapon, time)
        if self.is_authority:
            if late:
                handling.note_late_shot()
            verdict = validate_shot(aim, owner, weapon, self.rounds, cadence.early_by(time, first=first))
            if isinstance(verdict, str):
                self.reject(verdict, cancel=False)
                return True
            aim, delay = verdict, handling.queue_launch(weapon, first=first, late=late)

        # Only a real shot cancels a reload. If a pull did, a client could cut each shell short at no cost.
        owner.cancel(WeaponTags.RELOAD)
        self.commit(cooldown=first or not (self.cooldown and owner.cooldown(type(self))))
        if weapon.ammunition is not None and self.rounds:
            owner.add_base(Loadout.magazine, -self.rounds)
        cadence.add_shot(time, first=first)
        directions = spread_round(
            aim.directions[0], weapon, cone, bullets or weapon.fire.bullets, self.random
        )
        # A shot that came on time is judged in the world that it was aimed at, however long it is held back.
        launch(
            self,
            projectile or weapon.projectile,
            aim.origin,
            directions,
            damage=damage,
            causer=weapon.name,
            delay=delay,
            extra_rewind=0.0 if late else delay,
            recheck=QueuedShot(aim, owner, weapon, self.rounds).recheck if delay else None,
        )
        if self.is_local and weapon.cosmetics.camera_shake:
            self.cue(WeaponTags.SHAKE_CUE, local=True, magnitude=weapon.cosmetics.camera_shake)
        return True

    async def _next_shot(self, weapon: Weapon, first: bool) -> tuple[float, bytes] | None:
        """On the owner: wait until a shot is due, and aim it."""
        owner, cadence = self.owner, WeaponHands.of(self.owner).handling.cadence(weapon)
        while True:
            # Another ability may fire during the wait, and so put this shot off again.
            while (wait := cadence.early_by(self.time, first=first)) > _INSTANT:
                await self.wait(wait)
            pawn = Scene.of(owner).pawn(owner)
            if pawn is None or not has_rounds(owner, weapon, self.rounds) or owner.has_tag(Tags.NO_FIRING):
                return CEASE_FIRE
            shot = take_aim(pawn, weapon)
            if not is_blocked(shot, pawn, weapon):
                return self.time, shot.packed
            if not self.repeat:
                return CEASE_FIRE
            await self.wait(weapon.fire.interval)


class FireMode(WeaponAbility):
    """What the kit's modes of fire share."""

    async def fire(self, most: float) -> None:
        """Fire up to so many shots. One that the server refuses is a miss, and the rest follow."""
        fired = 0
        while fired < most and await self.shoot(first=not fired):
            fired += 1


class Fire(FireMode):
    """One shot, or one burst, for each pull of the trigger."""

    def can_activate(self) -> bool:
        owner = self.owner
        scene, weapon = Scene.of(owner), Loadout.of(owner).weapon
        pawn = scene.pawn(owner)
        if pawn is None or weapon is None:
            return False
        if not owner.is_local:
            return True  # the server validates each shot instead
        cadence = WeaponHands.of(owner).handling.cadence(weapon)
        if cadence.early_by(self.time, first=True) > weapon.fire.buffer:
            return False
        muzzle, facing = weapon.muzzle, pawn.forward
        return not muzzle.is_blocked(scene, pawn, muzzle.position(pawn.eye, facing), facing)

    async def activate(self) -> None:
        await self.fire(most=self.weapon.fire.burst)


class FireAutomatic(FireMode):
    """Shots for as long as the trigger is held. It takes up again after a reload, or when a wall is gone."""

    repeat = True

    async def activate(self) -> None:
        await self.race(self.fire(most=gas.INFINITE), self.wait_release())
