"""A weapon, as its file gives it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Final, Literal

import attrs

import gas
from abilities.ballistics import Projectile
from abilities.inventory import Items
from abilities.inventory.items import ATTACHED
from abilities.weapons.cadence import Firing
from abilities.weapons.layer_rules import AnimationLayers
from abilities.weapons.muzzle import Muzzle
from abilities.weapons.recoil import Recoil
from abilities.weapons.spread import Spread
from abilities.weapons.sway_settings import SwaySettings
from abilities.weapons.wall_avoidance import WallAvoidance
from effects import Damage
from gas.files import FieldError, number

DATA: Final = Path(__file__).parent / "data"
MAX_NAME: Final = 48


@attrs.frozen(kw_only=True)
class Ammunition:
    magazine: int = number(least=1, most=100_000)
    reserve: int = number(0, 0, 1_000_000)
    """The spare rounds that a new weapon is issued with."""
    reload: Literal["magazine", "shells"] = "magazine"
    reload_time: float = number(2.0, 0.02, 600)
    """Seconds for the magazine, or for each shell."""
    rounds_in_at: float | None = number(None, 0.01, 600)
    """Seconds into that at which the rounds move. By default, at its end."""
    automatic_reload: bool = True
    """Reload by itself when it is empty."""
    thrown: bool | None = None
    """Whether it is its own round, so that all can see when it has none. By default, if its layer is `thrown`."""

    def __attrs_post_init__(self) -> None:
        if (self.rounds_in_at or 0) > self.reload_time:
            raise FieldError("rounds_in_at", f"this must be at most the reload_time, {self.reload_time:g}")


@attrs.frozen(kw_only=True)
class Sights:
    zoom: float = number(1.25, 1, 100)
    """The magnification while aiming."""


@attrs.frozen(kw_only=True)
class Cosmetics:
    """Names for a renderer. An empty one shows nothing. The tracer and the impacts are the projectile's."""

    fire_montage: str = "fire"
    fire_montage_length: float = number(0.15, 0.01, 60)
    flash: str = ""
    sound: str = ""
    camera_shake: float = number(0.0, 0, 45)
    """Degrees."""


@attrs.frozen(kw_only=True)
class Dropped:
    """The loose body that it becomes."""

    size: tuple[float, float, float] = number((60.0, 8.0, 16.0), 1, 500)
    mass: float = number(3.0, 0.01, 1000)
    distance: float = number(90.0, 0, 1000)
    """How far ahead of the eye it is let go, if there is room."""
    lifetime: float = number(120.0, 0, 1e9)
    """Seconds for which it lies there, or 0 for ever. Each life brings new weapons, so they would pile up."""


def _abilities(given: Iterable[type[gas.Ability]]) -> tuple[type[gas.Ability], ...]:
    abilities = tuple(given) if isinstance(given, Iterable) else (given,)
    for each in abilities:
        if not (isinstance(each, type) and issubclass(each, gas.Ability)):
            raise gas.DefinitionError(f"a weapon's abilities are subclasses of gas.Ability, not {each!r}")
    return abilities


@attrs.frozen(kw_only=True)
class Weapon:
    """A weapon's definition, which `load_weapon` reads.

    Its fields are its file's keys and tables: `weapon.fire.rate`.
    """

    name: str
    """Its name, which is also that of its item in an inventory."""
    equip_time: float = number(0.4, 0.01, 60)
    """The seconds that it takes to bring out."""
    fire: Firing
    projectile: Projectile
    damage: Damage
    ammunition: Ammunition | None = None
    """Its magazine, reserve and reload. With None, it never runs out."""
    muzzle: Muzzle = Muzzle()
    spread: Spread = Spread()
    recoil: Recoil = Recoil()
    aim: Sights | None = None
    """Its sights. With None, it cannot be aimed."""
    wall_avoidance: WallAvoidance | None = None
    """How it is lifted near a wall. With None, it never is."""
    sway: SwaySettings = SwaySettings()
    layers: AnimationLayers = AnimationLayers()
    cosmetics: Cosmetics = Cosmetics()
    dropped: Dropped = Dropped()
    """The loose body that it becomes when it is dropped."""
    abilities: tuple[type[gas.Ability], ...] = attrs.field(default=(), converter=_abilities)
    """Its own abilities, given in code. One with the input `fire`, `reload` or `aim` replaces the kit's."""

    def __attrs_post_init__(self) -> None:
        name = self.name
        if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
            raise FieldError(
                "name", f"this must be 1 to {MAX_NAME} printable characters, with no space around"
            )
        if name.endswith((" ammo", " spent")):
            raise FieldError("name", 'items that end in " ammo" or " spent" count a weapon\'s rounds')
        if (needed := self.muzzle.honest_error) > self.muzzle.origin_tolerance:
            raise FieldError(
                "muzzle",
                f"with this offset it needs an origin_tolerance of at least {math.ceil(needed)}, "
                "or the server would refuse honest shots",
            )
        if self.ammunition is not None:
            ATTACHED[name] = self.spent_item

    def __repr__(self) -> str:
        return f"<Weapon {self.name!r}>"

    @property
    def ammo_item(self) -> str:
        """The name of its spare rounds in an inventory."""
        return f"{self.name} ammo"

    @property
    def spent_item(self) -> str:
        """The name of the item that counts what its magazine lacks, while nobody carries it."""
        return f"{self.name} spent"

    @property
    def is_thrown(self) -> bool:
        """Whether it is its own round, so that the hand is empty whenever the magazine is."""
        if self.ammunition is None:
            return False
        thrown = self.ammunition.thrown
        return self.layers.equipped.default.casefold() == "thrown" if thrown is None else thrown

    @property
    def issue(self) -> Items:
        """The items that a new one consists of: itself, a full magazine and its reserve."""
        rounds = self.ammunition
        return {self.name: 1} | ({self.ammo_item: rounds.magazine + rounds.reserve} if rounds else {})


def load_weapon(path: str | PathLike[str], *, abilities: Iterable[type[gas.Ability]] = ()) -> Weapon:
    """Read a weapon's file. A mistake is a `gas.FileError`, with its line, field and cause.

    `abilities` are granted while it is in hand.
    """
    return attrs.evolve(gas.files.load(path, Weapon), abilities=abilities)


WEAPONS: Final[Mapping[str, Weapon]] = MappingProxyType(
    {
        name: load_weapon(DATA / f"{name.replace(' ', '_')}.toml")
        for name in ("pistol", "rifle", "shotgun", "rocket launcher", "flamethrower", "grenade", "melee")
    }
)
"""The kit's own weapons, by name."""
