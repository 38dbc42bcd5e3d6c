"""The shooter's file of classes: each one's numbers, and the items that it starts with."""

from __future__ import annotations

from os import PathLike

import attrs

import gas
from abilities.classes import PlayerClass
from abilities.weapons import Loadout, armed
from attributes import Mobility, Vitals
from gas.files import Place, load, number

MAX_NAME = 32


@attrs.frozen(kw_only=True)
class _Entry:
    health: float = number(100.0, 1, 1e6)
    armor: float = number(0.0, 0, 1e6)
    armor_penetration: float = number(0.0, 0, 100)
    speed: float = number(1.0, 0, 10, above=True)
    items: dict[str, int] = attrs.Factory(dict)


@attrs.frozen
class _ClassFile:
    classes: dict[str, _Entry]
    place: Place = Place()


def load_classes(path: str | PathLike[str], loadout: type[Loadout] = Loadout) -> tuple[PlayerClass, ...]:
    """Read a file of classes, each with its numbers and its starting items. `loadout` lists the weapons."""
    armed({}, loadout)  # a mistake in that argument is not the file's
    file = load(path, _ClassFile)
    place = file.place / "classes"
    if not file.classes:
        raise place.error("this takes one or more, such as [classes.medic]")
    return tuple(_build(name, entry, loadout, place / name) for name, entry in file.classes.items())


def _build(name: str, entry: _Entry, loadout: type[Loadout], place: Place) -> PlayerClass:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise place.error(f"a class's name is 1 to {MAX_NAME} printable characters")
    for item, count in entry.items.items():
        with place / "items" / item:
            armed({item: count}, loadout)  # one by one, so that a mistake gets its own line
    with place / "items":
        grants = armed(entry.items, loadout)
    # The numbers are an effect, so a change of class leaves the vitals, and all who watch them, in place.
    build = gas.Effect(
        f"{name} build",
        duration=gas.INFINITE,
        modifiers=[
            gas.Modifier(Vitals.max_health, "add", entry.health - Vitals.max_health.default),
            gas.Modifier(Vitals.armor, "add", entry.armor),
            gas.Modifier(Vitals.armor_penetration, "add", entry.armor_penetration),
            gas.Modifier(Mobility.move_speed, "compound", entry.speed),
        ],
    )
    return PlayerClass(name, attrs.evolve(grants, effects=[build]))
