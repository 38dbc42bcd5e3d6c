"""The weapon in a character's hands, and the rounds in each of her magazines."""

from __future__ import annotations

import functools
from typing import ClassVar

import gas
from abilities.ballistics import Launch
from abilities.inventory import Inventory
from abilities.weapons.handling import Handling
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import WEAPONS, Weapon
from attributes import Tags
from gas.scene import Scene

_NO_MAGAZINES: tuple[tuple[str, int], ...] = ()


class Loadout(gas.AttributeSet):
    """She carries whichever of `weapons` are in her inventory. A game with weapons of its own subclasses this.

    Every round is in one place: the inventory, `magazine` or `stowed`.
    """

    weapons: ClassVar[tuple[Weapon, ...]] = tuple(WEAPONS.values())

    equipped = gas.Replicated("")
    """The name of the weapon in her hands, which everyone is told."""
    magazine = gas.Attribute(0, min=0, owner_only=True)
    """Its rounds. As an attribute, each predicted shot is a -1 that can be refused by itself."""
    stowed = gas.Replicated(_NO_MAGAZINES, owner_only=True)
    """The rounds in each of her other weapons."""

    choice: str | None = None
    """Where she is played, what `select` has asked the swap for."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not isinstance(cls.weapons, tuple) or not all(isinstance(it, Weapon) for it in cls.weapons):
            raise gas.DefinitionError(f"{cls.__name__}.weapons must be a tuple of what load_weapon gives")
        names = [weapon.name for weapon in cls.weapons]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise gas.DefinitionError(f"{cls.__name__} has two weapons named {twice!r}")

    @staticmethod
    def of(actor: gas.AbilitySystem) -> Loadout:
        loadout = actor.attributes(Loadout)
        if loadout is None:
            raise gas.UsageError(f"{actor.name} has no Loadout; give it the set ARMED")
        return loadout

    @classmethod
    def named(cls, name: object) -> Weapon | None:
        return next((weapon for weapon in cls.weapons if weapon.name == name), None)

    # On any machine

    @property
    def weapon(self) -> Weapon | None:
        return self.named(self.equipped)

    @property
    def zoom(self) -> float:
        weapon = self.weapon
        return weapon.aim.zoom if weapon and weapon.aim and self.owner.has_tag(Tags.AIMING) else 1.0

    @property
    def lift(self) -> float:
        """How far a wall has raised the weapon, from 0 to 1."""
        self.start_ticking()
        return self.handling.lift.weight

    @functools.cached_property
    def handling(self) -> Handling:
        return Handling(self.owner)

    def start_ticking(self) -> None:
        """Only a machine that plays or draws her needs her lift and recoil, so a dedicated server is spared."""
        Scene.of(self.owner).part(_Hands).loadouts[self] = None

    # For the owner and the server

    @property
    def carried(self) -> tuple[Weapon, ...]:
        return tuple(filter(None, map(self.named, Inventory.of(self.owner).items)))

    @property
    def rounds(self) -> int:
        return int(self.magazine)

    @property
    def reserve(self) -> int:
        weapon = self.weapon
        return 0 if weapon is None else Inventory.of(self.owner).count(weapon.ammo_item)

    @property
    def loadable(self) -> int:
        """How many rounds a reload could put in."""
        weapon = self.weapon
        if weapon is None or weapon.ammunition is None:
            return 0
        return max(0, min(weapon.ammunition.magazine - self.rounds, self.reserve))

    @property
    def magazines(self) -> dict[str, int]:
        """The rounds in each weapon that she carries."""
        return dict(self.stowed) | ({self.equipped: self.rounds} if self.equipped else {})

    # Where she is played

    @property
    def heat(self) -> float:
        weapon = self.weapon
        return 0.0 if weapon is None else self.handling.heat(weapon).at(self.owner.world.time)

    @property
    def spread(self) -> float:
        """Degrees from the centre of the view to the edge of the next shot's cone."""
        weapon = self.weapon
        return 0.0 if weapon is None else weapon.spread.cone(self.heat, self.owner.has_tag)

    def select(self, name: str) -> gas.Result:
        """Swap to a weapon, as the input `swap` does to the next."""
        self.choice = name
        try:
            return self.owner.activate(WeaponTags.SWAP)
        finally:
            self.choice = None


def weapon_of(cue: gas.Cue) -> Weapon | None:
    """The weapon behind a cue. That of a shot is found even if its shooter has swapped or died since."""
    loadout = cue.target.attributes(Loadout)
    if loadout is None:
        return None
    if not isinstance(cue.context, Launch):
        return loadout.weapon
    fired = cue.context.projectile
    return next((it for it in (loadout.weapon, *loadout.weapons) if it and it.projectile == fired), None)


class _Hands:
    """One machine's tick for its loadouts. Reloading an empty weapon is a command, as if she had pressed the key."""

    def __init__(self, scene: Scene) -> None:
        self.loadouts: dict[Loadout, None] = {}
        self._scene = scene
        scene.on_tick(self._tick)

    def _tick(self) -> None:
        for loadout in tuple(self.loadouts):
            owner = loadout.owner
            if not owner.alive or owner.attributes(Loadout) is not loadout:
                del self.loadouts[loadout]
                loadout.handling.advance(None, self._scene)
                continue
            weapon = loadout.weapon
            loadout.handling.advance(weapon, self._scene)
            if owner.is_local and weapon and weapon.ammunition and weapon.ammunition.automatic_reload:
                if not loadout.rounds and owner.can_activate(WeaponTags.RELOAD):
                    owner.activate(WeaponTags.RELOAD)
