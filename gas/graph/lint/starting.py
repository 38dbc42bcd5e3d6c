"""Abilities that can never start. One that needs a tag which nothing grants is reported as that instead."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from gas._core.abilities.sets import AbilitySet
from gas._definitions.attributes import Attribute, AttributeSet
from gas._definitions.rules import Rules
from gas._definitions.tag import Tag
from gas.graph import tables
from gas.graph.graph import Topic
from gas.graph.lint.evidence import Evidence, Finding
from gas.graph.model import Ask, Fact, Node, Offer

Need: TypeAlias = Topic | Node
"""A tag that something able to run offers, or a definition that such a thing applies or activates."""


def never_starts(evidence: Evidence) -> Iterator[Finding]:
    graph, facts = evidence.graph, defaultdict[Node, list[Fact]](list)
    for fact in graph.facts:
        facts[fact.owner].append(fact)
    abilities = {it: kind._rules for it, kind in graph.definitions.items() if it.kind == "ability"}
    stuck, ranges = _stuck(evidence, abilities, facts), _ranges(evidence)
    for node, rules in abilities.items():
        reasons = [
            *_contradictions(evidence, node, rules, facts[node]),
            *_too_dear(rules, facts[node], ranges),
        ]
        if not reasons and node in stuck:
            fact = stuck[node]
            assert isinstance(fact.role, Ask)
            givers = evidence.offers.of(fact.role.namespace, fact.tag)[0].owner
            cause = "it has started" if givers == node else f"{givers.name} has, which cannot come first"
            reasons = [(fact, f"it needs {fact.tag!r}, which comes only once {cause}")]
        for fact, reason in reasons[:1] if node not in graph.bases else ():
            yield Finding(fact.line, "never_starts", f"{node.name} can never start: {reason}")


def _only_by_triggers(rules: Rules) -> bool:
    return bool(rules.triggers) and not (rules.passive or rules.client_starts)


def _contradictions(
    evidence: Evidence, node: Node, rules: Rules, facts: list[Fact]
) -> Iterator[tuple[Fact, str]]:
    """What it needs always comes with something that blocks it."""
    for fact in facts:
        if fact.via == "required_tags" and (why := _blocked_with(evidence, node, rules, fact.tag)):
            yield fact, f"it requires {fact.tag!r}, {why}"
        elif fact.via in ("source_required_tags", "target_required_tags") and _only_by_triggers(rules):
            if any(map(fact.tag.matches, getattr(rules, fact.via.replace("required", "blocked")))):
                yield fact, f"`{fact.via}` has {fact.tag!r}, which blocks it too"
    triggers = [it for it in facts if it.role in (tables.TRIGGERED_BY_TAG, tables.TRIGGERED_BY_EVENT)]
    if _only_by_triggers(rules) and all(it.role is tables.TRIGGERED_BY_TAG for it in triggers):
        # A held trigger tries again when the block lifts, but here the block lasts as long as the tag.
        if all(reasons := [_blocked_with(evidence, node, rules, it.tag) for it in triggers]):
            yield triggers[0], f"it is triggered by {triggers[0].tag!r}, {reasons[0]}"


def _blocked_with(evidence: Evidence, node: Node, rules: Rules, tag: Tag) -> str | None:
    blocked = rules.blocked_tags + (
        rules.cooldown.granted_tags if rules.cooldown and rules.charges == 1 else ()
    )
    if any(map(tag.matches, blocked)):
        return "which blocks it too"
    why = None
    for offer in evidence.offers.of(tables.HELD, tag):
        giver = evidence.graph.definitions.get(offer.owner) if offer.origin == "definition" else None
        beside = (offer.tag, *getattr(giver, "granted_tags", ()), *getattr(giver, "owned_tags", ()))
        if blocker := next((it for it in beside if any(map(it.matches, blocked))), None):
            why = f"which always comes with {blocker!r}, and that blocks it"
        elif offer.owner != node and any(it.key in rules.keys for it in getattr(giver, "blocks", ())):
            why = f"which it has only while {offer.owner.name} blocks it"
        else:
            return None
    return None if evidence.may_be_offered(tables.HELD, tag) else why


def _ranges(evidence: Evidence) -> dict[object, float]:
    """The most that each attribute can lose, by whichever set's declaration allows the most."""
    ranges: dict[object, float] = defaultdict(float)
    for kind in (it for it in evidence.contents.classes if issubclass(it, AttributeSet)):
        for member in (it for it in kind.members.values() if isinstance(it, Attribute)):
            low, high = member.min or 0.0, member.max
            span = high - low if isinstance(low, float) and isinstance(high, float) else float("inf")
            ranges[member._original] = max(ranges[member._original], span)
    return dict(ranges)


def _too_dear(rules: Rules, facts: list[Fact], ranges: dict[object, float]) -> Iterator[tuple[Fact, str]]:
    modifiers = [it for effect in rules.cost_effects for it in effect.modifiers]
    if all(it.op == "add" and isinstance(it.magnitude, float) for it in modifiers):
        costs: dict[Attribute, float] = defaultdict(float)
        for modifier in (it for it in modifiers if not (it.source_tags or it.target_tags)):
            costs[modifier.attribute] -= modifier.magnitude  # type: ignore[operator]
        for attribute, cost in costs.items():
            if cost > (most := ranges.get(attribute, cost)):
                fact = next(it for it in facts if it.via == "cost")
                yield fact, f"it costs {cost:g} {attribute}, and nobody can have more than {most:g} to spend"


def _stuck(
    evidence: Evidence, abilities: dict[Node, Rules], facts: dict[Node, list[Fact]]
) -> dict[Node, Fact]:
    """The abilities that wait on themselves or on each other, each with a need that is never met.

    All that needs nothing can run. What it offers lets more run, until nothing new does.
    """
    needs = _needs(evidence, abilities, facts)
    waiting: dict[Need, list[tuple[Node, Fact]]] = defaultdict(list)
    for node, unmet in needs.items():
        for fact, alternatives in unmet.items():
            for need in alternatives:
                waiting[need].append((node, fact))
    able = [it for it in facts if not needs.get(it)]
    for node in able:  # it grows
        for met in (it for fact in facts.get(node, ()) for it in _met_by(fact)):
            for other, fact in waiting.pop(met, ()):
                if needs[other].pop(fact, None) and not needs[other]:
                    able.append(other)
    return {node: next(iter(unmet)) for node, unmet in needs.items() if unmet and node in abilities}


def _met_by(fact: Fact) -> list[Need]:
    if isinstance(fact.role, Offer):
        return [(fact.role.namespace, key) for key in fact.tag.path]
    return [fact.subject] if fact.role in (tables.APPLIES, tables.ACTIVATES) else []  # type: ignore[list-item]


def _needs(
    evidence: Evidence, abilities: dict[Node, Rules], facts: dict[Node, list[Fact]]
) -> dict[Node, dict[Fact, list[Need]]]:
    """For each definition its conditions, and for each of those what would meet it."""

    def topic(fact: Fact) -> Topic | None:
        """None if the tag may come from out of sight."""
        assert isinstance(fact.role, Ask)
        namespace = fact.role.namespace
        is_seen = evidence.offers.of(namespace, fact.tag) and not evidence.may_be_offered(namespace, fact.tag)
        return (namespace, fact.tag.key) if is_seen else None

    needs: dict[Node, dict[Fact, list[Need]]] = defaultdict(dict)
    every = evidence.graph.facts
    activated = {it.tag.key for it in every if it.role is tables.ACTIVATES_BY_TAG}
    for node, rules in abilities.items():
        for fact in facts[node]:
            if fact.via == "required_tags" and (needed := topic(fact)):
                needs[node][fact] = [needed]
        if _only_by_triggers(rules) and activated.isdisjoint(rules.keys):
            triggers = [
                it for it in facts[node] if it.role in (tables.TRIGGERED_BY_TAG, tables.TRIGGERED_BY_EVENT)
            ]
            topics = [it for it in map(topic, triggers) if it]
            if len(topics) == len(triggers) and not evidence.may_be_unseen(tables.ACTIVATES):
                needs[node][triggers[0]] = [*topics, node]
    # An effect that nothing in sight applies is there to be applied from outside.
    in_sets = {it.name for given, _ in evidence.contents.all(AbilitySet) for it in given.effects}
    for fact in every if not evidence.may_be_unseen(tables.APPLIES) else ():
        if fact.role is tables.APPLIES and isinstance(effect := fact.subject, Node):
            if effect.name not in in_sets and not needs[effect]:
                needs[effect][fact] = [effect]
    return needs
