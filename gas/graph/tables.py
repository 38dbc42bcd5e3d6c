"""What each field of a definition, and each call in a game's code, means for the graph.

A new field or method needs a row here and nothing else. Its edges, its place on the page and lint's check of its
tags all follow from the row.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from gas._core.catalog import HoldsDefinitions
from gas._definitions.events import ENTERED, LANDED, LEFT
from gas.graph.model import Ask, Link, Namespace, Offer, Role

HELD = Namespace("tag", "tests", "nothing grants", "never_granted")
"""The tags that an actor holds."""
OF_ABILITY = Namespace("tag", "tests", "no ability has the tag", "never_matched")
OF_EFFECT = Namespace("tag", "tests", "no effect has the tag", "never_matched")
EVENT = Namespace("event", "hears", "nothing sends", "never_sent")
CUE = Namespace("cue", "handles", "nothing plays", None)

ACTIVATES = Link("activates")
APPLIES = Link("applies")
CALLS = Link("calls")
GIVES = Link("grants")
LAUNCHES = Link("launches")
MODIFIES = Link("modifies")
REMOVES = Link("removes")
REVOKES = Link("revokes")

BY_SUBJECT: dict[tuple[Role, str], Link] = {
    (APPLIES, "ability"): GIVES,
    (GIVES, "effect"): APPLIES,
    (REMOVES, "ability"): REVOKES,
    (REVOKES, "effect"): REMOVES,
}
"""A call such as `give_all` takes both abilities and effects, and each has its own word."""

GRANTS = Offer(HELD, "grants")
SENDS = Offer(EVENT, "sends")
PLAYS = Offer(CUE, "plays")
LABELS_EFFECT = Offer(OF_EFFECT, "has")

ENABLED_BY = Ask(HELD, "enables", inward=True, negated="blocks")
BLOCKED_BY = Ask(HELD, "blocks", inward=True)
TRIGGERED_BY_EVENT = Ask(EVENT, "triggers", inward=True)
TRIGGERED_BY_TAG = Ask(HELD, "triggers", inward=True)
ACTIVATES_BY_TAG = Ask(OF_ABILITY, "activates")
HANDLES = Ask(CUE, None)
TESTS = Ask(HELD, None)
KEEPS_SECRET = Ask(HELD, None, also=(OF_EFFECT, CUE))

INTERRUPTING = ("cancels", "revokes", "sustains")
"""The kinds of edge that can cut an ability short. What sustains it does so by ending."""


class Field(NamedTuple):
    path: str
    """Attribute names with dots between. Lists are opened at each step."""
    role: Role
    only: Callable[[Any], bool] | None = None
    """Chooses among the items of the first step."""


ABILITY_FIELDS = (
    Field("tags", Offer(OF_ABILITY, "has")),
    Field("owned_tags", GRANTS),
    Field("required_tags", ENABLED_BY),
    Field("blocked_tags", BLOCKED_BY),
    Field("source_required_tags", ENABLED_BY),
    Field("source_blocked_tags", BLOCKED_BY),
    Field("target_required_tags", ENABLED_BY),
    Field("target_blocked_tags", BLOCKED_BY),
    Field("blocks", Ask(OF_ABILITY, "blocks")),
    Field("cancels", Ask(OF_ABILITY, "cancels")),
    Field("cancelled_by", Ask(HELD, "cancels", inward=True)),
    Field("cancelled_by", BLOCKED_BY),
    Field("cost", APPLIES),
    Field("cooldown", APPLIES),
    Field("cooldown.granted_tags", BLOCKED_BY),
    Field("triggers.tag", TRIGGERED_BY_EVENT, lambda it: it.when == "event"),
    Field("triggers.tag", TRIGGERED_BY_TAG, lambda it: it.when != "event"),
    Field("triggers.tag", Ask(HELD, "sustains", inward=True), lambda it: it.when == "held"),
)

EFFECT_FIELDS = (
    Field("tags", LABELS_EFFECT),
    Field("granted_tags", GRANTS),
    Field("granted_tags", Offer(OF_EFFECT, None)),
    Field("granted_abilities.ability", GIVES),
    Field("granted_abilities.ability", Link("sustains"), lambda it: it.on_removal == "cancel"),
    Field("cues", PLAYS),
    Field("modifiers.attribute", MODIFIES),
    Field("modifiers.source_tags", Ask(HELD, "enables", inward=True, negated="inhibits")),
    Field("modifiers.target_tags", Ask(HELD, "enables", inward=True, negated="inhibits")),
    Field("_captures.attribute", Link("reads")),
    Field("apply_if", ENABLED_BY),
    Field("active_if", Ask(HELD, "enables", inward=True, negated="inhibits")),
    Field("remove_if", Ask(HELD, "removes", inward=True, negated="sustains")),
    Field("removes", Ask(OF_EFFECT, "removes")),
    Field("immune_to", Ask(OF_EFFECT, "blocks")),
    Field("immune_to_source", Ask(HELD, None)),
    Field("_captures.effects", Ask(OF_EFFECT, None)),
    Field("blocks", Ask(OF_ABILITY, "blocks")),
    Field("cancels", Ask(OF_ABILITY, "cancels")),
    Field("on_immune", APPLIES),
    Field("on_apply", APPLIES),
    Field("on_expire", APPLIES),
    Field("on_remove", APPLIES),
    Field("stacking.overflow", APPLIES),
)

Missile = HoldsDefinitions
"""`gas.topdown.Missile` is the only such class, and to import it needs an extra."""

MISSILE_FIELDS = (
    Field("effect", APPLIES),
    Field("cue", PLAYS),
    Field("event", SENDS),
    Field("ignores", TESTS),
)

VISIBILITY_FIELDS = {
    "hidden_by": TESTS,
    "revealed_by": TESTS,
    "team_only": KEEPS_SECRET,
    "server_only": KEEPS_SECRET,
}

DELAYED_FIELDS = ("on_expire", "on_remove", "on_immune", "stacking")
"""What these do comes later than the application, so it closes no cycle."""

ABILITY_CODE = ("cost.can_pay", "cost.pay")
EFFECT_CODE = (
    "check",
    "executions.function",
    *(f"components.{hook}" for hook in ("can_apply", "on_apply", "on_execute", "on_remove")),
    *(f"{magnitude}.function" for magnitude in ("duration", "period", "chance", "modifiers.magnitude")),
)
"""The paths to functions whose calls count as the definition's own."""

HOOK_RESULTS = {"doing": GRANTS}
"""Methods of gas's attribute sets, and what gas does with the tags that a game's override returns."""


class Parameter(NamedTuple):
    name: str
    position: int | None
    """None if it is given only by keyword."""
    tag: Offer | Ask | None = None
    """The role of a string."""
    definition: Link | None = None
    """The role of an ability, an effect or an attribute."""


def _first(name: str, tag: Offer | Ask | None = None, definition: Link | None = None) -> tuple[Parameter]:
    return (Parameter(name, 0, tag, definition),)


_WATCHES = Link("watches")

METHODS: dict[str, tuple[Parameter, ...]] = {
    "apply": _first("effect", None, APPLIES),
    "hold": _first("held", GRANTS, APPLIES),
    "hold_on": (Parameter("effect", 1, None, APPLIES),),
    "make_spec": (
        Parameter("tags", None, LABELS_EFFECT),
        Parameter("granted_tags", None, GRANTS),
        Parameter("granted_tags", None, Offer(OF_EFFECT, None)),
    ),
    "remove": _first("effect", Ask(OF_EFFECT, "removes"), REMOVES),
    "add_tag": _first("tag", GRANTS),
    "send_event": _first("tag", SENDS),
    "allow_event": _first("tag", SENDS),
    "cue": _first("tag", PLAYS),
    "hold_cue": _first("tag", PLAYS),
    "on": _first("tag", HANDLES),
    "activate": _first("ability", ACTIVATES_BY_TAG, ACTIVATES),
    "cancel": _first("ability", Ask(OF_ABILITY, "cancels"), Link("cancels")),
    "revoke": _first("ability", Ask(OF_ABILITY, "revokes"), REVOKES),
    "give": _first("ability", None, GIVES),
    "give_all": _first("gift", None, APPLIES),
    "revoke_all": _first("gift", None, REMOVES),
    "give_set": _first("ability_set", None, GIVES),
    "set": _first("field", None, MODIFIES),
    **dict.fromkeys(("set_base", "add_base"), _first("attribute", None, MODIFIES)),
    **dict.fromkeys(("has_tag", "tag_count", "on_tag", "wait_tag", "remove_tag"), _first("tag", TESTS)),
    **dict.fromkeys(("wait_event", "on_event"), _first("tag", Ask(EVENT, "wakes", inward=True))),
    "effects": _first("which", Ask(OF_EFFECT, None), _WATCHES),
    **dict.fromkeys(
        ("wait_effect", "on_effect", "stacks", "remaining"), _first("effect", Ask(OF_EFFECT, None), _WATCHES)
    ),
    **dict.fromkeys(
        ("wait_end", "on_ability", "is_active", "can_activate"),
        _first("ability", Ask(OF_ABILITY, None), _WATCHES),
    ),
}
"""Of an actor, an ability, a catalog or cue handlers."""

COMMON_WORDS = frozenset(
    {"activate", "apply", "cancel", "cue", "effects", "give", "hold", "is_active", "on", "on_event"}
    | {"remaining", "remove", "revoke", "set", "stacks"}
)
"""Other classes have such methods too, so on an object of unknown type the name alone proves little."""

CONSTRUCTORS: dict[str, tuple[Parameter, ...]] = {
    "Event": _first("tag", SENDS),
    "Modifier": _first("attribute", None, MODIFIES),
    "CueHandlers": _first("handlers", HANDLES),
    "Catalog": (Parameter("sendable", None, SENDS),),
    "Zone": (Parameter("effect", 2, None, APPLIES),),
    "Missile": (
        Parameter("effect", 1, None, APPLIES),
        Parameter("cue", None, PLAYS),
        Parameter("event", None, SENDS),
        Parameter("ignores", None, TESTS),
    ),
}

SETTINGS = (Parameter("rooted_by", None, TESTS),)
"""Fields of gas's attribute sets. A game gives one by keyword to any subclass, or declares it again there."""

STEPS: dict[str, Role] = {"add_tag": GRANTS, "event": SENDS, "apply": APPLIES, "activate": ACTIVATES}
"""A scenario's actions."""

SENT_BY_LEVELS = (ENTERED, LEFT, LANDED)
