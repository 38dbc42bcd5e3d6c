"""Taking a weapon in hand, swapping it and dropping it."""

from __future__ import annotations

import gas
from abilities.inventory import Inventory, Loose
from abilities.weapons.aim import Aim
from abilities.weapons.fire import Fire, FireAutomatic
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.obstacles import first_obstacle
from abilities.weapons.reload import ReloadMagazine, ReloadShells
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import Weapon
from attributes import Tags
from gas.scene import Box, Scene
from gas.scene.vectors import direction, step


def abilities_of(weapon: Weapon | None) -> list[type[gas.Ability]]:
    if weapon is None:
        return []
    granted: list[type[gas.Ability]] = [FireAutomatic if weapon.fire.mode == "automatic" else Fire]
    if weapon.ammunition is not None:
        granted.append(ReloadShells if weapon.ammunition.reload == "shells" else ReloadMagazine)
    if weapon.aim is not None:
        granted.append(Aim)
    replaced = {ability.input for ability in weapon.abilities}
    return [*(ability for ability in granted if ability.input not in replaced), Draw, *weapon.abilities]


def equip(loadout: Loadout, weapon: Weapon | None) -> None:
    """Stow the weapon in hand with its rounds, and take out another. Losing an ability cancels it."""
    owner = loadout.owner
    for ability in abilities_of(loadout.weapon):
        owner.revoke(ability)
    magazines, name = loadout.magazines, "" if weapon is None else weapon.name
    owner.set_base(Loadout.magazine, magazines.pop(name, 0))
    owner.set(WeaponHands.stowed, tuple(magazines.items()))
    owner.set(Loadout.equipped, name)
    for ability in abilities_of(weapon):
        owner.give(ability)
    WeaponHands.of(owner).handling.recoil.restart_pattern()


async def _bring_out(ability: gas.Ability, weapon: Weapon) -> None:
    montage = gas.Montage(f"{weapon.name} equip", weapon.equip_time)
    playing = ability.play(WeaponHands.of(ability.owner).handling.shortened(montage, ability.late_by, weapon))
    ability.cue(WeaponTags.EQUIP_CUE)
    await playing


_WAIT_FOR_A_WEAPON = (WeaponTags.FIRE, WeaponTags.RELOAD, WeaponTags.AIM, WeaponTags.DROP)


class Draw(gas.Ability):
    """Bring out the weapon that has replaced one which left the inventory. It takes as long as after a swap."""

    net = "server"
    security = "server_only"
    cancelled_by = Tags.DEAD
    blocks = _WAIT_FOR_A_WEAPON

    async def activate(self) -> None:
        if weapon := Loadout.of(self.owner).weapon:
            await _bring_out(self, weapon)


class Swap(gas.Ability):
    """Take out the next weapon, or the one given to `Loadout.select`. It is ready when its montage ends."""

    input = "swap"
    tags = WeaponTags.SWAP
    blocked_tags = Tags.STUNNED  # a swap that has begun goes on: the server holds fire until its end anyway
    cancelled_by = Tags.DEAD
    blocks = _WAIT_FOR_A_WEAPON
    security = "server_only_termination"
    retrigger = True

    def can_activate(self) -> bool:
        return not self.owner.is_local or self._wanted() != ""

    async def activate(self) -> None:
        loadout = Loadout.of(self.owner)
        wanted = await self.from_owner(str, self._wanted)
        weapon = next((it for it in loadout.carried if it.name == wanted), None)
        if weapon is None:
            self.reject("not_carried")
            return
        equip(loadout, weapon)
        if not self.is_local:
            # The montage is not enough to hold a client, who can end it by asking for a swap that fails.
            ready = self.time - self.late_by + weapon.equip_time
            WeaponHands.of(self.owner).handling.cadence(weapon).hold_until(ready)
        await _bring_out(self, weapon)

    def _wanted(self) -> str:
        loadout = Loadout.of(self.owner)
        names = [weapon.name for weapon in loadout.carried]
        after = names.index(loadout.equipped) + 1 if loadout.equipped in names else 0
        others = [name for name in names[after:] + names[:after] if name != loadout.equipped]
        return next((name for name in others if WeaponHands.of(self.owner).choice in (None, name)), "")


class Drop(gas.Ability):
    """Let go of the weapon in hand, with all of its rounds. Only the server can make the thing that falls."""

    input = "drop"
    tags = WeaponTags.DROP
    cancelled_by = (Tags.DEAD, Tags.STUNNED)
    net = "server"

    async def activate(self) -> None:
        scene, inventory = Scene.of(self.owner), Inventory.of(self.owner)
        pawn, weapon = scene.pawn(self.owner), Loadout.of(self.owner).weapon
        if pawn is None or weapon is None:
            return
        self.commit()
        body, ahead = weapon.dropped, direction(pawn.view[0])
        clearance = body.size[1]
        obstacle = first_obstacle(scene, pawn, step(pawn.eye, ahead, body.distance + clearance))
        distance = body.distance if obstacle is None else max(0.0, obstacle.distance - clearance)
        thing = scene.spawn(
            f"dropped {weapon.name}",
            step(pawn.eye, ahead, distance),
            Box(body.size),
            yaw=pawn.view[0] + 90,
            surface="steel",
            blocks=("sight",),
            mass=body.mass,
            attributes=[Loose(label=weapon.name), Inventory],
        )
        thing.velocity = pawn.world_velocity
        # As the weapon leaves, `Carry` empties its magazine into the inventory.
        for item in (weapon.name, weapon.ammo_item):
            inventory.move_to(Inventory.of(thing.actor), {item: inventory.count(item)})
        if body.lifetime:
            thing.actor.despawn(after=body.lifetime)
