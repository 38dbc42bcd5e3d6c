"""What a player may do while sprinting or climbing: two tables of the movement file."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Final, Literal, TypeAlias

import attrs

import gas
from attributes import Tags

Rule: TypeAlias = Literal["allow", "refuse", "interrupt"]
SprintRule: TypeAlias = Literal["allow", "refuse", "interrupt", "end_sprint"]

ABILITY_TAGS: Final = {
    "fire": "Ability.Weapon.Fire",
    "aim": "Ability.Weapon.Aim",
    "reload": "Ability.Weapon.Reload",
    "swap": "Ability.Loadout.Swap",
    "drop": "Ability.Loadout.Drop",
    "kick": "Ability.Kick",
    "interact": "Ability.Interaction.Interact",
    "grab": "Ability.Tool.Grab",
    "totem": "Ability.Tool.Totem",
}
"""For each key of the tables, the tag of the abilities that it governs."""


@attrs.frozen(kw_only=True)
class WhileSprinting:
    """A swap cannot be interrupted, since the server holds fire until its end anyway."""

    fire: SprintRule = "allow"
    aim: SprintRule = "allow"
    reload: SprintRule = "allow"
    swap: Literal["allow", "refuse", "end_sprint"] = "allow"
    drop: SprintRule = "allow"
    kick: SprintRule = "allow"
    interact: SprintRule = "allow"
    grab: SprintRule = "allow"
    totem: SprintRule = "allow"

    @functools.cached_property
    def _ended_by(self) -> tuple[str, ...]:
        """The tags of the abilities that end a sprint."""
        return tuple(tag for action, tag in ABILITY_TAGS.items() if getattr(self, action) == "end_sprint")


@attrs.frozen(kw_only=True)
class WhileClimbing:
    """A vault counts too. The defaults are what the abilities' own classes say."""

    fire: Rule = "allow"
    aim: Rule = "allow"
    reload: Rule = "allow"
    swap: Literal["allow", "refuse"] = "allow"
    drop: Rule = "allow"
    kick: Rule = "refuse"
    interact: Rule = "allow"
    grab: Rule = "interrupt"
    totem: Rule = "interrupt"


_USUAL_SPRINT, _USUAL_CLIMB = WhileSprinting(), WhileClimbing()


def exceptions(
    sprinting: WhileSprinting, climbing: WhileClimbing, ability: type[gas.Ability]
) -> Mapping[str, Rule]:
    """Where the tables differ from their defaults, the rule of an ability for each tag of movement."""
    if sprinting == _USUAL_SPRINT and climbing == _USUAL_CLIMB:
        return {}
    own = [gas.Tag(it) for it in ([ability.tags] if isinstance(ability.tags, str) else ability.tags)]
    rules: dict[str, Rule] = {}
    for action in (action for action, tag in ABILITY_TAGS.items() if any(it.matches(tag) for it in own)):
        if (rule := getattr(sprinting, action)) in ("refuse", "interrupt"):
            rules[Tags.SPRINTING] = rule
        if (rule := getattr(climbing, action)) != getattr(_USUAL_CLIMB, action):
            rules[Tags.VAULTING] = rules[Tags.CLIMBING] = rule
    return rules
