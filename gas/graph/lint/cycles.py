"""Abilities and effects that set each other off with no wait and no cooldown between."""

from __future__ import annotations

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
    graph.add_edges_from(
        (cause, effect, {"fact": it}) for it in evidence.graph.facts for cause, effect in _steps(evidence, it)
    )
    order = {node: number for number, node in enumerate(graph)}
    for group in networkx.strongly_connected_components(graph):
        start = min(group, key=lambda it: (it[0] != "ability", it[0] != "effect", order[it]))
        if len(group) == 1 and not graph.has_edge(start, start):
            continue
        before, distance = networkx.predecessor(graph.subgraph(group), start, return_seen=True)
        path = [min((it for it in graph.predecessors(start) if it in group), key=lambda it: distance[it])]
        while path[-1] != start:
            path.append(min(before[path[-1]], key=lambda it: order[it]))
        path.reverse()
        facts = [graph[cause][effect]["fact"] for cause, effect in zip(path, [*path[1:], start], strict=True)]
        own = [it.line for it in facts if evidence.is_own(it.line)]
        if own and not any(evidence.is_waived(it.line, "cycle") for it in facts):
            yield Finding(own[0], "cycle", f"a cycle with no wait in it: {_told(facts)}")


def _steps(evidence: Evidence, fact: Fact) -> Iterator[tuple[Node | Topic, Node | Topic]]:
    role, subject, definitions = fact.role, fact.subject, evidence.graph.definitions
    if not (fact.at_once and fact.sure) or fact.owner.kind == "code" or fact.owner in evidence.graph.bases:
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
