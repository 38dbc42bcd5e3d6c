"""The whole shooter: every feature of the kit, put together into players, levels and a game."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Final, TypedDict

import attrs

import attributes
import effects
import gas
from abilities import ballistics, classes, death, interaction, inventory, kick, locomotion, tools, weapons
from abilities.class_files import load_classes
from abilities.classes import Classes, PlayerClass, TakeClass
from abilities.senses import Senses
from attributes import Mobility, Vitals
from gas.net import Game, Server
from gas.scene import Level, Levels, load_level

__all__ = [
    "CLASSES",
    "PLACEABLES",
    "Outfit",
    "Senses",
    "catalog",
    "game",
    "levels",
    "load_classes",
    "outfit",
    "shooter",
]

CLASSES: Final = load_classes(Path(__file__).with_name("shooter.toml"))
"""The kit's player classes: the soldier, the scout and the heavy."""


class Outfit(TypedDict):
    """A shooter's `attributes` and `abilities`, as keywords for `spawn` or `join`.

    A game can append its own to either.
    """

    attributes: list[gas.AttributeSet | type[gas.AttributeSet]]
    abilities: list[type[gas.Ability]]


def outfit(
    offered: Sequence[PlayerClass] = CLASSES,
    *,
    start: str = "",
    team: str = "",
    vitals: Vitals | type[Vitals] = Vitals,
) -> Outfit:
    """Return the attribute sets and abilities that every player or bot has: `lab.join("alice", **outfit())`.

    `team` is its side, if it has one. `vitals` can be a subclass of the game's own, or hold starting values.
    """
    if not issubclass(vitals if isinstance(vitals, type) else type(vitals), Vitals):
        raise gas.UsageError(
            f"`vitals` is attributes.Vitals, a subclass, or an instance of one, not {vitals!r}"
        )
    if not isinstance(team, str):
        raise gas.UsageError(f"`team` is the name of a side, not {team!r}")
    return Outfit(
        attributes=[
            vitals,
            Mobility,
            gas.Team(side=team),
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
"""The default `outfit()` as one ability set, which a scenario can name."""

PLACEABLES: Final = (*interaction.PLACEABLES, kick.cage, ballistics.shield)
"""Every kind of actor that the kit lets a level place."""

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

catalog: Final = gas.Catalog(_FEATURES, *(each.grants for each in CLASSES), templates=[Classes(*CLASSES)])
"""Every definition of the kit."""


def levels(*files: Level | str | PathLike[str], uses: Iterable[object] = ()) -> Levels:
    """Return `Levels`, from paths or loaded levels, that can place the kit's kinds of actor and those in `uses`."""
    loaded = (each if isinstance(each, Level) else load_level(each) for each in files)
    return Levels(*loaded, uses=[*PLACEABLES, *uses])


def game(
    *files: Level | str | PathLike[str],
    offered: Sequence[PlayerClass] = CLASSES,
    uses: Iterable[object] = (),
    definitions: Iterable[object] = (),
    vitals: Vitals | type[Vitals] = Vitals,
    friendly_fire: bool = True,
    **options: Any,
) -> Game:
    """Return a `Game` in which each player who joins is a shooter. Play starts in the first level.

    `definitions` go into its catalog, as do `vitals` and the abilities that the classes' weapons bring. With
    `friendly_fire` off, no actor is hurt by another of its `gas.Team`. `options` are `Game`'s own, such as
    `cues`, `on_start` or `on_join`. A `visibility` with no rule gets `Senses`, and None turns that off.
    """
    if not offered:
        raise gas.UsageError("a shooter needs a class to offer, such as those of `load_classes`")
    player, grants = outfit(offered, vitals=vitals), [each.grants for each in offered]
    loadouts = [it for each in grants for it in each.attributes if hasattr(it, "weapons")]
    brought = [ability for loadout in loadouts for weapon in loadout.weapons for ability in weapon.abilities]
    known = gas.Catalog(_FEATURES, vitals, *grants, *brought, *definitions, templates=[Classes(*offered)])
    options.setdefault("on_join", lambda joiner: joiner.spawn(**player))
    rules = options.setdefault("visibility", gas.Visibility())
    if isinstance(rules, gas.Visibility) and rules.rule is None:
        options["visibility"] = attrs.evolve(rules, rule=Senses())
    if not friendly_fire:
        options["on_start"] = _without_friendly_fire(options.get("on_start"))
    return Game(known, space=levels(*files, uses=uses), **options)


def _without_friendly_fire(on_start: Callable[[Server], object] | None) -> Callable[[Server], object]:
    """For every actor, whatever spawns or loads it."""

    def spare(gained: gas.AttributeSet) -> None:
        if isinstance(gained, Vitals):
            gained.friendly_fire = False

    def start(server: Server) -> None:
        server.world.on_attributes(spare)
        for present in (each for actor in server.world.actors for each in actor.attribute_sets):
            spare(present)
        if on_start is not None:
            on_start(server)

    return start
