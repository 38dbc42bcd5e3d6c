"""Abilities and effects that set each other off with no wait and no cooldown between."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from gas.graph import tables
from gas.graph.graph import Topic
from gas.graph.lint.evidence import Evidence, Finding
from gas.graph.model import Ask, Fact, Node, Offer

MAX_SHOWN = 8


def cycles(evidence: Evidence) -> Iterator[Finding]:
    """Tags stay nodes here, so that many senders and many triggers of one event need no edge for each pair."""
    import networkx  # late, since it is slow to load

    graph: networkx.DiGraph[Node | Topic] = networkx.DiGraph()
    for fact in evidence.graph.facts:
        if not evidence.is_waived(fact.line, "cycle"):
            graph.add_edges_from(_steps(evidence, fact), fact=fact)
    order = {node: number for number, node in enumerate(graph)}
    for group in networkx.strongly_connected_components(graph):
        start = min(group, key=lambda it: (it[0] != "ability", it[0] != "effect", order[it]))
        for second in [it for it in graph[start] if it in group][:1]:
            path = [start, *networkx.shortest_path(graph, second, start)]
            facts = [graph[cause][effect]["fact"] for cause, effect in itertools.pairwise(path)]
            for line in [it.line for it in facts if evidence.is_own(it.line)][:1]:
                yield Finding(line, "cycle", f"a cycle with no wait in it: {_told(facts)}")


def _steps(evidence: Evidence, fact: Fact) -> Iterator[tuple[Node | Topic, Node | Topic]]:
    role, subject, definitions = fact.role, fact.subject, evidence.graph.definitions
    if (
        not (fact.at_once and fact.sure)
        or fact.owner.kind in ("code", "missile")
        or fact.owner in evidence.graph.bases
    ):
        return
    if getattr(definitions.get(fact.owner), "cooldown", None) is not None:
        return
    if isinstance(role, Offer):
        yield from (
            (fact.owner, (role.namespace, key))
            for key in fact.tag.path
            if role.namespace is not tables.OF_ABILITY
        )
    elif isinstance(role, Ask):
        if role.kind == "triggers":
            yield (role.namespace, fact.tag.key), fact.owner
    elif isinstance(subject, Node):
        starts = role is tables.GIVES and getattr(definitions.get(subject), "passive", False)
        if starts or role in (tables.APPLIES, tables.ACTIVATES):
            yield fact.owner, subject


def _told(facts: list[Fact]) -> str:
    steps = [
        f"triggers {it.owner.name}"
        if isinstance(it.role, Ask)
        else f"{it.role.kind} {it.subject.name if isinstance(it.subject, Node) else repr(it.subject)}"
        for it in facts
    ]
    rest = f", and so on for {len(steps) - MAX_SHOWN:,} more steps" if len(steps) > MAX_SHOWN else ""
    return f"{facts[0].owner.name} {', which '.join(steps[:MAX_SHOWN])}{rest}"
