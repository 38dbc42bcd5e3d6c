"""Pulling the trigger."""

from __future__ import annotations

import functools

import gas
from abilities.ballistics import launch
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.shots import is_blocked, read_shot, take_aim, validate_shot
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import Weapon
from attributes import Tags
from gas.scene import Scene

CEASE_FIRE = None
"""Sent in place of a shot. `from_owner` also gives it to the server once the client's activation has ended."""


class Cartridge(gas.Cost):
    """One round from the magazine, if the weapon has one."""

    def can_pay(self, ability: gas.Ability) -> bool:
        loadout = Loadout.of(ability.owner)
        weapon = loadout.weapon
        return weapon is not None and (weapon.ammunition is None or loadout.rounds > 0)

    def pay(self, ability: gas.Ability) -> None:
        if Loadout.of(ability.owner).rounds:
            ability.owner.add_base(Loadout.magazine, -1)


class Trigger(gas.Ability):
    """What the modes of fire share.

    The shooter decides when each shot goes and where. The server's copy never waits for a shot to be due: it
    validates each as it comes, so both fire at the same point of the owner's timeline.
    """

    input = "fire"
    tags = WeaponTags.FIRE
    blocked_tags = Tags.NO_FIRING
    cancelled_by = (Tags.DEAD, Tags.STUNNED)
    cost = Cartridge()

    def can_activate(self) -> bool:
        return Scene.of(self.owner).pawn(self.owner) is not None

    async def fire(self, most: float) -> None:
        """Fire up to so many shots. One that the server refuses is a miss, and the rest follow."""
        weapon = Loadout.of(self.owner).weapon
        tried, first = 0, True
        while weapon is not None and tried < most:
            tried += 1
            data = await self.from_owner(object, functools.partial(self._next_shot, weapon, first))
            if data is CEASE_FIRE:
                return
            if self._shoot(data, weapon, first):
                first = False

    async def _next_shot(self, weapon: Weapon, first: bool) -> bytes | None:
        """On the owner: wait until a shot is due, and aim it."""
        owner, loadout = self.owner, Loadout.of(self.owner)
        wait = WeaponHands.of(owner).handling.cadence(weapon).early_by(self.time, first=first)
        while True:
            if wait > 0:
                await self.wait(wait)
            pawn = Scene.of(owner).pawn(owner)
            spent = weapon.ammunition is not None and not loadout.rounds
            if pawn is None or spent or owner.has_tag(Tags.NO_FIRING):
                return CEASE_FIRE
            shot = take_aim(pawn, loadout, weapon)
            if not is_blocked(shot, pawn, weapon):
                return shot.packed
            if weapon.fire.mode != "automatic":
                return CEASE_FIRE
            wait = weapon.fire.interval

    def _shoot(self, data: object, weapon: Weapon, first: bool) -> bool:
        handling = WeaponHands.of(self.owner).handling
        shot, cadence = read_shot(data), handling.cadence(weapon)
        if shot is None:
            self.reject("malformed", cancel=False)
            return False
        if self.is_authority:
            verdict = validate_shot(shot, self.owner, weapon, cadence.early_by(self.time, first=first))
            if isinstance(verdict, str):
                self.reject(verdict, cancel=False)
                return False
            shot = verdict
        # Only a real shot cancels a reload. If a pull did, a client could cut each shell short at no cost.
        self.owner.cancel(WeaponTags.RELOAD)
        self.commit()
        cadence.add_shot(self.time, first=first)
        launch(self, weapon.projectile, shot.origin, shot.directions, damage=weapon.damage)
        if self.is_local:
            handling.add_heat_and_recoil(weapon)
            if weapon.cosmetics.camera_shake:
                self.cue(WeaponTags.SHAKE_CUE, local=True, magnitude=weapon.cosmetics.camera_shake)
        return True


class Fire(Trigger):
    """One shot, or one burst, for each pull of the trigger."""

    def can_activate(self) -> bool:
        owner = self.owner
        scene, weapon = Scene.of(owner), Loadout.of(owner).weapon
        pawn = scene.pawn(owner)
        if pawn is None or weapon is None:
            return False
        if not owner.is_local:
            return True  # the server validates each shot instead
        if (
            WeaponHands.of(owner).handling.cadence(weapon).early_by(self.time, first=True)
            > weapon.fire.buffer
        ):
            return False
        muzzle, facing = weapon.muzzle, pawn.forward
        return not muzzle.is_blocked(scene, pawn, muzzle.position(pawn.eye, facing), facing)

    async def activate(self) -> None:
        if weapon := Loadout.of(self.owner).weapon:
            await self.fire(most=weapon.fire.burst)


class FireAutomatic(Trigger):
    """Shots for as long as the trigger is held. It takes up again after a reload, or when a wall is gone."""

    repeat = True

    async def activate(self) -> None:
        await self.race(self.fire(most=gas.INFINITE), self.wait_release())
