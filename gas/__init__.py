"""Abilities, effects, attributes, tags and cues, with client-side prediction and a lab to test it in."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from gas._base.curves import Curve
from gas._base.errors import (
    Cancelled,
    DataError,
    DefinitionError,
    FileError,
    GasError,
    Gone,
    LoopError,
    UsageError,
)
from gas._base.trace import Trace, TraceEvent
from gas._core.abilities.ability import Ability
from gas._core.abilities.container import AbilityChange
from gas._core.abilities.grant_news import AbilityGrant, GrantChange
from gas._core.abilities.montages import Animation, Montage
from gas._core.abilities.sets import AbilitySet
from gas._core.attributes.slot import Change
from gas._core.catalog import Catalog
from gas._core.cues.cue import Cue, Vector
from gas._core.cues.handlers import PASS_TO_PARENT, CueHandler, CueHandlers
from gas._core.cues.reports import Report, SeenWith
from gas._core.effects.active import ActiveEffect
from gas._core.effects.container import EffectChange
from gas._core.effects.execute import Executed
from gas._core.effects.spec import Context, Hit, Inputs, Spec
from gas._core.keys import Rejection
from gas._core.listeners import Subscription
from gas._core.results import LEFT_TO_SERVER, Refusal, Result
from gas._core.space import Placement, Space, TargetData
from gas._core.system import AbilitySystem
from gas._core.targeting import Cone, GroundPoint, Line, Sphere, Targeting
from gas._definitions.attributes import Attribute, AttributeSet, Replicated, predictable
from gas._definitions.components import EffectComponent
from gas._definitions.effect import INFINITE, Effect, GrantedAbility, Stacking
from gas._definitions.events import Event, Trigger
from gas._definitions.formula import Contribution, Explanation, strongest_slow_only
from gas._definitions.magnitudes import Calculation, FromAttribute, SetByCaller, calculation
from gas._definitions.modifiers import Execution, Modifier, execution
from gas._definitions.relations import Relation
from gas._definitions.rules import Cost
from gas._definitions.tag import Tag
from gas._definitions.tag_query import TagQuery, all_of, any_of, none_of
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import SightChange, SightRule, Team, Visibility
from gas._world import World

if TYPE_CHECKING:
    from gas import files, lab, net, scene, unreal
    from gas._effect_files import load_effects
    from gas.lab import Lab
else:

    def __getattr__(name: str) -> object:
        """What not every game needs loads when first used, which keeps `import gas` quick."""
        if name == "Lab":
            return importlib.import_module("gas.lab").Lab
        if name == "load_effects":
            return importlib.import_module("gas._effect_files").load_effects
        if name in ("files", "lab", "net", "scene", "unreal"):
            return importlib.import_module(f"gas.{name}")
        raise AttributeError(f"module 'gas' has no attribute {name!r}")


__all__ = [
    "INFINITE",
    "LEFT_TO_SERVER",
    "PASS_TO_PARENT",
    "Ability",
    "AbilityChange",
    "AbilityGrant",
    "AbilitySet",
    "AbilitySystem",
    "ActiveEffect",
    "Animation",
    "Attribute",
    "AttributeSet",
    "Calculation",
    "Cancelled",
    "Catalog",
    "Change",
    "Cone",
    "Context",
    "Contribution",
    "Cost",
    "Cue",
    "CueHandler",
    "CueHandlers",
    "Curve",
    "DataError",
    "DefinitionError",
    "Effect",
    "EffectChange",
    "EffectComponent",
    "Event",
    "Executed",
    "Execution",
    "Explanation",
    "FileError",
    "FromAttribute",
    "GasError",
    "Gone",
    "GrantChange",
    "GrantedAbility",
    "GroundPoint",
    "Hit",
    "Inputs",
    "Lab",
    "Line",
    "LoopError",
    "Modifier",
    "Montage",
    "Placement",
    "Refusal",
    "Rejection",
    "Relation",
    "Replicated",
    "Report",
    "Result",
    "SeenWith",
    "SetByCaller",
    "SightChange",
    "SightRule",
    "Space",
    "Spec",
    "Sphere",
    "Stacking",
    "Subscription",
    "Tag",
    "TagQuery",
    "TagRegistry",
    "TargetData",
    "Targeting",
    "Team",
    "Trace",
    "TraceEvent",
    "Trigger",
    "UsageError",
    "Vector",
    "Visibility",
    "World",
    "all_of",
    "any_of",
    "calculation",
    "execution",
    "files",
    "lab",
    "load_effects",
    "net",
    "none_of",
    "predictable",
    "scene",
    "strongest_slow_only",
    "unreal",
]
