"""The whole shooter: every feature of the kit, put together into players, levels and a game."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Final, TypedDict

import attrs

import attributes
import effects
import gas
from abilities import ballistics, classes, death, interaction, inventory, kick, locomotion, tools, weapons
from abilities.classes import Classes, PlayerClass, TakeClass
from abilities.weapons import Loadout
from attributes import Mobility, Vitals
from gas.files import FieldError, load, number
from gas.net import Game
from gas.scene import Level, Levels, load_level

__all__ = [
    "CLASSES",
    "PLACEABLES",
    "Outfit",
    "catalog",
    "game",
    "levels",
    "load_classes",
    "outfit",
    "shooter",
]


@attrs.frozen(kw_only=True)
class _ClassEntry:
    health: float = number(100.0, 1, 1e6)
    armor: float = number(0.0, 0, 1e6)
    armor_penetration: float = number(0.0, 0, 100)
    speed: float = number(1.0, 0, 10, above=True)
    items: dict[str, int] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        try:
            inventory.Inventory(self.items)
        except gas.GasError as error:
            raise FieldError("items", str(error)) from None

    def named(self, name: str, loadout: type[Loadout]) -> PlayerClass:
        """The numbers are an effect, so a change of class leaves her vitals, and all who watch them, in place."""
        build = gas.Effect(
            f"{name} build",
            duration=gas.INFINITE,
            modifiers=[
                gas.Modifier(Vitals.max_health, "add", self.health - Vitals.max_health.default),
                gas.Modifier(Vitals.armor, "add", self.armor),
                gas.Modifier(Vitals.armor_penetration, "add", self.armor_penetration),
                gas.Modifier(Mobility.move_speed, "compound", self.speed),
            ],
        )
        return PlayerClass(name, attrs.evolve(weapons.armed(self.items, loadout), effects=[build]))


@attrs.frozen
class _ClassFile:
    classes: dict[str, _ClassEntry]

    def __attrs_post_init__(self) -> None:
        if not self.classes or not all(0 < len(name) <= 32 and name.isprintable() for name in self.classes):
            raise FieldError(
                "classes", "this takes one or more, each named with 1 to 32 printable characters"
            )


def load_classes(path: str | PathLike[str], loadout: type[Loadout] = Loadout) -> tuple[PlayerClass, ...]:
    """Read a file of classes, each with its numbers and its starting items. `loadout` lists the weapons."""
    return tuple(entry.named(name, loadout) for name, entry in load(path, _ClassFile).classes.items())


CLASSES: Final = load_classes(Path(__file__).with_name("shooter.toml"))


class Outfit(TypedDict):
    """Keyword arguments for `spawn` or `join`. A game can append its own to either list."""

    attributes: list[gas.AttributeSet | type[gas.AttributeSet]]
    abilities: list[type[gas.Ability]]


def outfit(offered: Sequence[PlayerClass] = CLASSES, *, start: str = "") -> Outfit:
    """What a player or a bot has whatever her class: `lab.join("alice", **outfit())`."""
    return Outfit(
        attributes=[
            Vitals,
            Mobility,
            locomotion.Character(start=start),
            tools.Tools,
            interaction.Interactor,
            Classes(*offered),
        ],
        abilities=[
            *locomotion.LOCOMOTION,
            *interaction.INTERACTION_ABILITIES,
            death.Death,
            kick.Kick,
            tools.Grab,
            tools.Flashlight,
            tools.NightVision,
            tools.PlantTotem,
            TakeClass,
        ],
    )


shooter: Final = gas.AbilitySet(**outfit())
"""The same as one set, which a scenario can name."""

PLACEABLES: Final = (*interaction.PLACEABLES, kick.cage, ballistics.shield)

_FEATURES: Final = gas.Catalog(
    attributes,
    effects,
    ballistics,
    classes,
    inventory,
    kick.catalog,
    weapons.catalog,
    death.catalog,
    tools.catalog,
    locomotion.catalog,
    interaction.catalog,
    shooter,
)
"""All but the classes, since a game's own may have the names of the kit's."""

catalog: Final = gas.Catalog(_FEATURES, *(each.grants for each in CLASSES))


def levels(*files: Level | str | PathLike[str], uses: Iterable[object] = ()) -> Levels:
    """Levels that can place all of the kit's kinds of actor, and what else `uses` lists."""
    loaded = (each if isinstance(each, Level) else load_level(each) for each in files)
    return Levels(*loaded, uses=[*PLACEABLES, *uses])


def game(
    *files: Level | str | PathLike[str],
    offered: Sequence[PlayerClass] = CLASSES,
    uses: Iterable[object] = (),
    definitions: Iterable[object] = (),
    **options: Any,
) -> Game:
    """A game in which each player who joins is a shooter. Play starts in the first level.

    `definitions` go into its catalog. `options` are `Game`'s own, such as `cues`, `on_start` or `on_join`.
    """
    known = gas.Catalog(_FEATURES, *(each.grants for each in offered), *definitions)
    options.setdefault("on_join", lambda player: player.spawn(**outfit(offered)))
    return Game(known, space=levels(*files, uses=uses), **options)
