"""What one machine keeps for itself about a character's weapons: cadence, heat, recoil and lift."""

from __future__ import annotations

import gas
from abilities.weapons.cadence import Cadence
from abilities.weapons.recoil import NO_TURN, RecoilState, Turn
from abilities.weapons.spread import Heat
from abilities.weapons.tags import WeaponTags
from abilities.weapons.wall_avoidance import Lift
from abilities.weapons.weapon import Weapon
from attributes import Tags
from gas.scene import Scene


class Handling:
    """None of it is replicated or undone: a shot that the server refuses was a miss, and still kicked."""

    def __init__(self, actor: gas.AbilitySystem) -> None:
        self.lift = Lift()
        self.recoil = RecoilState()
        self._actor = actor
        self._cadences: dict[str, Cadence] = {}
        self._heats: dict[str, Heat] = {}
        self._holds_fire = False

    def reset(self) -> None:
        """After a load, which may have set the clock back, and brought the tag for a wall."""
        self.lift, self.recoil, self._cadences, self._heats = Lift(), RecoilState(), {}, {}
        self._holds_fire = False
        if self._actor.has_tag(WeaponTags.AT_A_WALL):
            self._actor.remove_tag(WeaponTags.AT_A_WALL)

    def cadence(self, weapon: Weapon) -> Cadence:
        if weapon.name not in self._cadences:
            self._cadences[weapon.name] = Cadence(weapon.fire)
        return self._cadences[weapon.name]

    def heat(self, weapon: Weapon) -> Heat:
        if weapon.name not in self._heats:
            self._heats[weapon.name] = Heat(weapon.spread)
        return self._heats[weapon.name]

    def add_heat_and_recoil(self, weapon: Weapon) -> None:
        """On the owner, a shot heats the weapon and turns the view."""
        world, has_tag = self._actor.world, self._actor.has_tag
        self.heat(weapon).add_shot(world.time)
        scale = weapon.recoil.scale(
            aiming=has_tag(Tags.AIMING),
            moving=has_tag(Tags.MOVING),
            crouched=has_tag(Tags.CROUCHED),
            prone=has_tag(Tags.PRONE),
            falling=has_tag(Tags.FALLING),
        )
        self._turn(self.recoil.fire(weapon.recoil, scale, world.time, world.random))

    def advance(self, weapon: Weapon | None, scene: Scene) -> None:
        """One tick."""
        actor = self._actor
        self.lift.advance(weapon.wall_avoidance if weapon else None, scene, scene.pawn(actor), scene.tick)
        if actor.is_local:
            self._hold_fire(self.lift.blocked)
            self._turn(self.recoil.recover(scene.tick))

    def _hold_fire(self, blocked: bool) -> None:
        if blocked != self._holds_fire:
            self._holds_fire = blocked
            if blocked:
                self._actor.add_tag(WeaponTags.AT_A_WALL, replicate=False)
            else:
                self._actor.remove_tag(WeaponTags.AT_A_WALL)

    def _turn(self, turn: Turn) -> None:
        if turn != NO_TURN and (pawn := Scene.of(self._actor).pawn(self._actor)) is not None:
            controls = pawn.controls
            self._actor.steer(yaw=controls.yaw + turn[0], pitch=controls.pitch + turn[1])
