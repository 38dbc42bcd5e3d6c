"""Abilities, effects, attributes, tags and cues, with client-side prediction and a lab to test it in."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from gas.abilities.ability import Ability
from gas.abilities.container import AbilityChange
from gas.abilities.events import Event, Trigger
from gas.abilities.rules import Cost
from gas.abilities.sets import AbilitySet
from gas.attributes.definitions import Attribute, AttributeSet, Replicated, predictable
from gas.attributes.formula import Contribution, Explanation, strongest_slow_only
from gas.attributes.slot import Change
from gas.cues.cue import Cue, Vector
from gas.cues.handlers import PASS_TO_PARENT, CueHandler, CueHandlers
from gas.curves import Curve
from gas.effects.active import ActiveEffect
from gas.effects.container import EffectChange
from gas.effects.effect import INFINITE, Effect, GrantedAbility, Stacking
from gas.effects.execute import Executed
from gas.effects.magnitudes import Calculation, FromAttribute, SetByCaller, calculation
from gas.effects.modifiers import Execution, Modifier, execution
from gas.effects.spec import Context, Hit, Inputs, Spec
from gas.errors import Cancelled, DataError, DefinitionError, FileError, GasError, Gone, LoopError, UsageError
from gas.listeners import Subscription
from gas.results import LEFT_TO_SERVER, Refusal, Result
from gas.space import Placement, Space, TargetData
from gas.system import AbilitySystem
from gas.tags.query import TagQuery, all_of, any_of, none_of
from gas.tags.registry import TagRegistry
from gas.tags.tag import Tag
from gas.trace import Trace, TraceEvent
from gas.world import World

if TYPE_CHECKING:
    from gas import files, lab, net, scene, unreal
    from gas.abilities.montages import Animation, Montage
    from gas.catalog import Catalog
    from gas.lab import Lab
    from gas.prediction.keys import Rejection
    from gas.targeting import Cone, GroundPoint, Line, Sphere, Targeting
else:
    _LATE = {
        **dict.fromkeys(("Cone", "GroundPoint", "Line", "Sphere", "Targeting"), "targeting"),
        **dict.fromkeys(("Animation", "Montage"), "abilities.montages"),
        "Catalog": "catalog",
        "Lab": "lab",
        "Rejection": "prediction.keys",
    }

    def __getattr__(name: str) -> object:
        """What not every game needs loads when first used, which keeps `import gas` quick."""
        if name in _LATE:
            found = globals()[name] = getattr(importlib.import_module(f"gas.{_LATE[name]}"), name)
            return found
        if name in ("files", "lab", "net", "scene", "unreal"):
            return importlib.import_module(f"gas.{name}")
        raise AttributeError(f"module 'gas' has no attribute {name!r}")


__all__ = [
    "INFINITE",
    "LEFT_TO_SERVER",
    "PASS_TO_PARENT",
    "Ability",
    "AbilityChange",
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
    "Event",
    "Executed",
    "Execution",
    "Explanation",
    "FileError",
    "FromAttribute",
    "GasError",
    "Gone",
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
    "Replicated",
    "Result",
    "SetByCaller",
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
    "Trace",
    "TraceEvent",
    "Trigger",
    "UsageError",
    "Vector",
    "World",
    "all_of",
    "any_of",
    "calculation",
    "execution",
    "files",
    "lab",
    "net",
    "none_of",
    "predictable",
    "scene",
    "strongest_slow_only",
    "unreal",
]
