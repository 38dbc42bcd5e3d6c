"""What one machine keeps for itself about a character's weapons: cadence, heat, recoil and lift."""

from __future__ import annotations

import math
from collections.abc import Iterable

import attrs

import gas
from abilities.weapons.cadence import Cadence
from abilities.weapons.recoil import NO_TURN, RecoilState, Turn
from abilities.weapons.spread import Heat
from abilities.weapons.tags import WeaponTags
from abilities.weapons.wall_avoidance import Lift
from abilities.weapons.weapon import Weapon
from attributes import Tags
from gas.scene import Scene

_RECENT = 1.0
"""Seconds after a late shot for which the client may not know where the stall has left its pawn."""


@attrs.frozen(kw_only=True)
class SavedHandling:
    """Heat and recoil, as a save holds them. Times count from the moment of the save."""

    heats: tuple[tuple[str, float, float], ...] = ()
    """Each hot weapon, its heat, and when it cools from that."""
    shots: int = 0
    last_shot: float = 0.0
    shake: tuple[float, float] = NO_TURN
    recovery: float = 0.0
    loaded_at: float | None = None
    """The world's time at which the server loaded it. In a save it is None."""


class Handling:
    """None of it is replicated or undone: a shot that the server refuses was a miss, and still heated and kicked.

    The shooter and the server count the same shots at the same times, so they agree on the spread.
    """

    def __init__(self, actor: gas.AbilitySystem) -> None:
        self._actor = actor
        self._holds_fire = False
        self.restore(SavedHandling(), ())

    def restore(self, saved: SavedHandling, weapons: Iterable[Weapon]) -> None:
        """Start afresh from a load, which may have set the clock back."""
        self.loaded = saved
        self.lift, self.recoil = Lift(), RecoilState()
        self._cadences: dict[str, Cadence] = {}
        self._launches: dict[str, Cadence] = {}
        self._last_launch = self._last_late_shot = -math.inf
        self._origin: float | None = None
        """Shots are timed on the owner's timeline. This is its lead over the world's clock, at the first."""
        self._drift = 0.0
        """How far that lead had changed by the latest shot."""
        then, spreads, recoil = saved.loaded_at or 0.0, {it.name: it.spread for it in weapons}, self.recoil
        self._heats = {
            name: Heat(spreads[name], heat, then + cools)
            for name, heat, cools in saved.heats
            if name in spreads
        }
        recoil.index, recoil.last_shot = saved.shots, then + saved.last_shot
        recoil.shake, recoil.recovery = saved.shake, saved.recovery

    def forget_wall(self) -> None:
        """A load may have brought the tag for a wall, or taken it."""
        self._holds_fire = False
        if self._actor.has_tag(WeaponTags.AT_A_WALL):
            self._actor.remove_tag(WeaponTags.AT_A_WALL)

    def saved(self) -> SavedHandling:
        now, recoil = self._now, self.recoil
        states = ((name, *heat.state(now)) for name, heat in self._heats.items())
        return SavedHandling(
            heats=tuple(state for state in states if state[1]),
            shots=recoil.index,
            last_shot=recoil.last_shot - now if recoil.index else 0.0,
            shake=recoil.shake,
            recovery=recoil.recovery,
        )

    def cadence(self, weapon: Weapon) -> Cadence:
        """By the times at which the owner fired."""
        if weapon.name not in self._cadences:
            self._cadences[weapon.name] = Cadence(weapon.fire)
        return self._cadences[weapon.name]

    def heat(self, weapon: Weapon) -> float:
        return self._heats[weapon.name].at(self._now) if weapon.name in self._heats else 0.0

    def add_shot(self, weapon: Weapon, time: float) -> float:
        """Heat the weapon, and on the owner turn the view. Give the cone of this shot, in degrees."""
        actor, lead = self._actor, time - self._actor.world.time
        self._origin = lead if self._origin is None else self._origin
        self._drift = lead - self._origin
        now, has_tag = self._now, actor.has_tag
        heat = self._heats.setdefault(weapon.name, Heat(weapon.spread))
        cone = weapon.spread.cone(heat.at(now), has_tag)
        heat.add_shot(now)
        if not actor.is_local:
            self.recoil.count_shot(weapon.recoil, now)
            return cone
        scale = weapon.recoil.scale(
            aiming=has_tag(Tags.AIMING),
            moving=has_tag(Tags.MOVING),
            crouched=has_tag(Tags.CROUCHED),
            prone=has_tag(Tags.PRONE),
            falling=has_tag(Tags.FALLING),
        )
        self._turn(self.recoil.fire(weapon.recoil, scale, now, actor.world.random))
        return cone

    # On the server, for shots that a stall has held up

    def note_late_shot(self) -> None:
        self._last_late_shot = self._actor.world.time

    @property
    def has_stalled(self) -> bool:
        return self._actor.world.time - self._last_late_shot < _RECENT

    @property
    def backlog(self) -> float:
        """Seconds until the shots that are held back have left."""
        return max(0.0, self._last_launch - self._actor.world.time)

    def shortened(self, montage: gas.Montage, late_by: float, weapon: Weapon) -> gas.Montage:
        """What is left of a reload or a swap that began late, so that it ends when the owner's does.

        The shots that follow are held back for all of its length, so a client gains nothing by claiming to be late.
        """
        if late_by <= 0:
            return montage
        self._last_launch = self._actor.world.time + min(
            self.backlog + montage.length, weapon.fire.longest_stall
        )
        skipped = min(late_by, weapon.fire.longest_stall)
        notifies = {name: max(0.0, at - skipped) for name, at in montage.notifies.items()}
        return gas.Montage(montage.name, max(1e-12, montage.length - skipped), notifies)

    def queue_launch(self, weapon: Weapon, *, first: bool, late: bool) -> float:
        """Seconds for which to hold a shot back, so that shots which came together leave at the weapon's rate."""
        now, launches = self._actor.world.time, self._launches.setdefault(weapon.name, Cadence(weapon.fire))
        early = launches.early_by(now, first=first)
        tolerance = 0.0 if late else weapon.fire.rate_tolerance
        delay = max(early if early > tolerance + 1e-6 else 0.0, self.backlog)
        self._last_launch = now + delay
        launches.add_shot(now + delay, first=first)
        return delay

    # Each tick

    def advance(self, weapon: Weapon | None, scene: Scene) -> None:
        actor = self._actor
        self.lift.advance(weapon.wall_avoidance if weapon else None, scene, scene.pawn(actor), scene.tick)
        if actor.is_local:
            self._hold_fire(self.lift.blocked)
            self._turn(self.recoil.recover(scene.tick))

    @property
    def _now(self) -> float:
        return self._actor.world.time + self._drift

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
