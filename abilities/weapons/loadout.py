"""The weapon in a character's hands, and the rounds in each magazine."""

from __future__ import annotations

from typing import ClassVar

import gas
from abilities.ballistics import Launch
from abilities.inventory import Inventory
from abilities.weapons.handling import Handling
from abilities.weapons.hands import WeaponHands
from abilities.weapons.tags import WeaponTags
from abilities.weapons.wall_avoidance import Sweep, past_lift
from abilities.weapons.weapon import WEAPONS, Weapon
from attributes import Tags
from gas.scene import Scene


class Loadout(gas.AttributeSet):
    """The attribute set that holds a character's weapon in hand and its rounds. `Loadout.of(actor)` returns it.

    A character carries whichever of `weapons` are in its inventory. Subclass this for a game's own weapons. Any
    machine can read `weapon`, `in_hand`, `zoom` and `lift`. Only the owner and the server know the rest.
    """

    weapons: ClassVar[tuple[Weapon, ...]] = tuple(WEAPONS.values())
    """Every weapon that the character could carry."""

    equipped = gas.Replicated("")
    """The name of the weapon in hand, which everyone is told."""
    magazine = gas.Attribute(0, min=0, owner_only=True)
    """The rounds in the weapon in hand. As an attribute, each predicted shot is a -1 that can be refused by itself."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not isinstance(cls.weapons, tuple) or not all(isinstance(it, Weapon) for it in cls.weapons):
            raise gas.DefinitionError(f"{cls.__name__}.weapons must be a tuple of what load_weapon gives")
        names = [weapon.name for weapon in cls.weapons]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise gas.DefinitionError(f"{cls.__name__} has two weapons named {twice!r}")

    # On any machine

    @property
    def weapon(self) -> Weapon | None:
        """The weapon in hand, or None."""
        return self._named(self.equipped)

    @property
    def in_hand(self) -> bool:
        """Whether there is a weapon to draw. A thrown one is gone from its throw until the next is loaded."""
        owner, weapon = self.owner, self.weapon
        if weapon is None or not weapon.is_thrown:
            return weapon is not None
        return self.rounds > 0 if owner.is_local or owner.is_authority else not owner[WeaponHands.is_empty]

    @property
    def raises_arms(self) -> bool:
        """Whether a weapon is in hand. The pawn's hitboxes then have their arms forward."""
        return bool(self.equipped)

    def lifts_arms(self, is_blocked: Sweep) -> tuple[float, float]:
        """Return how far a wall had lifted the arms, from 0 to 1, and their pitch at 1. The hitboxes call this."""
        wall = self.weapon and self.weapon.wall_avoidance
        return (past_lift(wall, is_blocked), wall.pitch) if wall else (0.0, 0.0)

    @property
    def zoom(self) -> float:
        """The magnification of the view, which is 1 unless aiming."""
        weapon = self.weapon
        return weapon.aim.zoom if weapon and weapon.aim and self.owner.has_tag(Tags.AIMING) else 1.0

    @property
    def lift(self) -> float:
        """How far a wall has raised the weapon, from 0 to 1."""
        return start_ticking(self).lift.weight

    # For the owner and the server

    @property
    def carried(self) -> tuple[Weapon, ...]:
        """The carried weapons, in the order in which they were acquired."""
        return tuple(filter(None, map(self._named, Inventory.of(self.owner).items)))

    @property
    def rounds(self) -> int:
        """The rounds in the magazine of the weapon in hand."""
        return int(self.magazine)

    @property
    def reserve(self) -> int:
        """The spare rounds for the weapon in hand."""
        weapon = self.weapon
        return 0 if weapon is None else Inventory.of(self.owner).count(weapon.ammo_item)

    @property
    def magazines(self) -> dict[str, int]:
        """The rounds in each carried weapon, by its name."""
        return dict(WeaponHands.of(self.owner).stowed) | (
            {self.equipped: self.rounds} if self.equipped else {}
        )

    # On the owner

    @property
    def heat(self) -> float:
        """The heat of the weapon in hand, which sets its spread: from 0 to its `spread.max_heat`."""
        owner, weapon = self.owner, self.weapon
        return 0.0 if weapon is None else WeaponHands.of(owner).handling.heat(weapon)

    @property
    def spread(self) -> float:
        """Degrees from the centre of the view to the edge of the next shot's cone."""
        weapon = self.weapon
        return 0.0 if weapon is None else weapon.spread.cone(self.heat, self.owner.has_tag)

    def select(self, name: str) -> gas.Result:
        """Swap to the carried weapon of this name, as the input `swap` does to the next."""
        if not isinstance(name, str):
            raise gas.UsageError(f"expected a weapon's name, not {name!r}")
        hands = WeaponHands.of(self.owner)
        hands.choice = name
        try:
            return self.owner.activate(WeaponTags.SWAP)
        finally:
            hands.choice = None

    def _named(self, name: str) -> Weapon | None:
        return next((weapon for weapon in self.weapons if weapon.name == name), None)


def weapon_of(cue: gas.Cue) -> Weapon | None:
    """Return the weapon behind a cue, or None.

    That of a shot is found even if its shooter has swapped or died since.
    """
    loadout = cue.target.attributes(Loadout)
    if loadout is None:
        return None
    if not isinstance(cue.context, Launch):
        return loadout.weapon
    fired = cue.context.projectile
    held = loadout.weapon
    known = (it for it in (held, *loadout.weapons) if it and it.projectile == fired)
    # A weapon's own abilities may fire other projectiles than its file's.
    return next(known, held if held and held.abilities else None)


def start_ticking(loadout: Loadout) -> Handling:
    """Advance its lift and recoil on each tick. Only a machine that controls or draws the character needs to."""
    ticking = Scene.of(loadout.owner).part(_Ticker).loadouts
    if loadout not in ticking:
        ticking[loadout] = WeaponHands.of(loadout.owner).handling
    return ticking[loadout]


class _Ticker:
    """Advances one machine's loadouts. On the owner it reloads an empty weapon, as if the key had been pressed."""

    def __init__(self, scene: Scene) -> None:
        self.loadouts: dict[Loadout, Handling] = {}
        self._scene = scene
        scene.on_tick(self._tick)

    def _tick(self) -> None:
        for loadout, handling in tuple(self.loadouts.items()):
            owner = loadout.owner
            if not owner.alive or owner.attributes(Loadout) is not loadout:
                del self.loadouts[loadout]
                handling.advance(None, self._scene)
                continue
            if owner.is_local and (loaded := owner[WeaponHands.loaded]) != handling.loaded:
                handling.restore(loaded, loadout.weapons)
            weapon = loadout.weapon
            handling.advance(weapon, self._scene)
            if owner.is_local and weapon and weapon.ammunition and weapon.ammunition.automatic_reload:
                if not loadout.rounds and owner.can_activate(WeaponTags.RELOAD):
                    owner.activate(WeaponTags.RELOAD)
