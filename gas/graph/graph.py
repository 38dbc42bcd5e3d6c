"""A game's facts, and the edges that come of joining them at their tags."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs

from gas._base.errors import UsageError, suggest
from gas._definitions.tag import Tag
from gas.graph.model import Ask, Edge, Fact, Gap, Line, Link, Namespace, Node, Offer
from gas.graph.tables import INTERRUPTING, OF_EFFECT

if TYPE_CHECKING:
    import networkx

MAX_EDGES = 500_000

Topic: TypeAlias = tuple[Namespace, str]
"""A tag's key in one namespace."""
Network: TypeAlias = "networkx.MultiDiGraph[Node]"


class Offers:
    """Who offers each tag, or a child of it."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._below: dict[Topic, list[Fact]] = defaultdict(list)
        for fact in facts:
            if isinstance(fact.role, Offer):
                for key in fact.tag.path:
                    self._below[fact.role.namespace, key].append(fact)

    def of(self, namespace: Namespace, tag: Tag) -> list[Fact]:
        return self._below.get((namespace, tag.key), [])

    def answering(self, ask: Fact) -> Iterator[Fact]:
        assert isinstance(ask.role, Ask)
        offered = (it for home in (ask.role.namespace, *ask.role.also) for it in self.of(home, ask.tag))
        return (it for it in offered if not ask.exact or it.tag.key == ask.tag.key)


@attrs.define
class Graph:
    nodes: dict[Node, Line] = attrs.Factory(dict)
    """Abilities, effects and code. Tags and attributes are in the facts."""
    definitions: dict[Node, Any] = attrs.Factory(dict)
    facts: list[Fact] = attrs.Factory(list)
    gaps: list[Gap] = attrs.Factory(list)
    bases: dict[Node, list[Node]] = attrs.Factory(dict)
    """Each ability that is there only to be derived from, with those that do."""
    results: list[tuple[Node, type]] = attrs.Factory(list)
    """Each effect, with each class of result that its executions yield."""
    unknown_effects: dict[tuple[Line, str], Iterable[str]] = attrs.Factory(dict)
    """Where code asks a file's effects for a name that they lack, with the names that they have."""
    _spellings: dict[str, Tag] = attrs.Factory(dict)

    def find(self, name: str) -> list[Node]:
        """What has this name. Letter case counts only if it has to."""
        nodes = dict.fromkeys([*self.nodes, *map(self.subject_of, self.facts)])
        found = [it for it in nodes if it.name == name] or [
            it for it in nodes if it.name.casefold() == name.casefold()
        ]
        if not found:
            raise UsageError(f"nothing is named {name!r}{suggest(name, [it.name for it in nodes])}")
        return found

    def subject_of(self, fact: Fact) -> Node:
        """A tag is one node, in its first spelling."""
        if isinstance(fact.role, Link):
            assert isinstance(fact.subject, Node)
            return fact.subject
        return Node(fact.role.namespace.node, str(self._spellings.setdefault(fact.tag.key, fact.tag)))

    def network(self, around: Iterable[Node] | None = None) -> Network:
        """Each edge is keyed by its kind and tag, and has its `Edge` under `edge`. With `around`, only theirs."""
        import networkx  # late, since it is slow to load

        network: Network = networkx.MultiDiGraph()
        chosen = None if around is None else dict.fromkeys(around)
        network.add_nodes_from(self.nodes if chosen is None else chosen)
        for count, edge in enumerate(self._edges(chosen)):
            if count == MAX_EDGES:
                raise UsageError(f"the graph has over {MAX_EDGES:,} edges; ask for part of it with --around")
            key = (edge.kind, edge.tag and edge.tag.key)
            if not network.has_edge(edge.source, edge.target, key):
                network.add_edge(edge.source, edge.target, key, edge=edge)
        return network

    def open_edges(self) -> Iterator[Edge]:
        """From each tag that nothing here offers, what it would do. A game may be meant to add it."""
        offers = Offers(self.facts)
        for fact in self.facts:
            if isinstance(fact.role, Ask) and fact.role.inward and (kind := _kind_of(fact)):
                if not any(offers.answering(fact)):
                    yield Edge(self.subject_of(fact), kind, fact.owner, None, fact)

    def interruptions(self, abilities: list[Node]) -> list[Edge]:
        joined = edges_of(self.network(abilities))
        return [
            it
            for it in (*joined, *self.open_edges())
            if it.kind in INTERRUPTING and it.target in abilities and it.source not in self.bases
        ]

    def _edges(self, chosen: dict[Node, None] | None) -> Iterator[Edge]:
        def wanted(*nodes: Node) -> bool:
            return chosen is None or any(it in chosen for it in nodes)

        offers = Offers(self.facts)
        theirs = offers if chosen is None else Offers(it for it in self.facts if it.owner in chosen)
        labels: dict[Node, list[Tag]] = {it: [] for it in self.nodes if it.kind == "effect"}
        for fact in self.facts:
            if isinstance(fact.role, Offer) and fact.role.namespace is OF_EFFECT:
                labels.setdefault(fact.owner, []).append(fact.tag)
        for fact in self.facts:
            role, subject = fact.role, self.subject_of(fact)
            is_idle = not fact.sure and isinstance(role, Ask) and not any(offers.answering(fact))
            kind = role.namespace.asking if isinstance(role, Ask) else role.kind
            if kind and not is_idle and wanted(fact.owner, subject):
                yield Edge(fact.owner, kind, subject, None, fact)
            if isinstance(role, Ask):
                joined = _joined(fact, offers if wanted(fact.owner, subject) else theirs, labels)
                yield from (it for it in joined if wanted(it.source, it.target, subject))


def edges_of(network: Network) -> list[Edge]:
    return [data["edge"] for _, _, data in network.edges(data=True)]


def _kind_of(ask: Fact) -> str | None:
    assert isinstance(ask.role, Ask)
    return ask.role.negated if ask.negated else ask.role.kind


def _joined(ask: Fact, offers: Offers, labels: dict[Node, list[Tag]]) -> Iterator[Edge]:
    assert isinstance(ask.role, Ask)
    others, kind = [it.owner for it in offers.answering(ask)], _kind_of(ask)
    if ask.query is not None and ask.role.namespace is OF_EFFECT:
        # One effect has to satisfy the whole query, while an actor can have its tags from several.
        if ask.negated and ask.query.matches(()):
            others, kind = list(labels), ask.role.kind
        others = [it for it in others if ask.query.matches(labels[it])]
    for other in others if kind else ():
        if other != ask.owner or kind == "triggers":
            source, target = (other, ask.owner) if ask.role.inward else (ask.owner, other)
            yield Edge(source, str(kind), target, ask.tag, ask)
