"""A graph as JSON, as Mermaid and as lines of text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gas.graph.graph import Graph
from gas.graph.model import Edge, Gap, Line, Node
from gas.graph.tables import APPLIES
from gas.lab.wording import as_typed, printable

_SHAPES = {
    "ability": "[{}]",
    "effect": "([{}])",
    "missile": "[/{}/]",
    "code": "[[{}]]",
    "attribute": "[({})]",
}
_TAG_SHAPE = "{{{{{}}}}}"
_ANY_ABILITY = ("what it cancels", "what it revokes")


class View(NamedTuple):
    """All of a graph, or the part that was asked for."""

    graph: Graph
    nodes: list[Node]
    edges: list[Edge]

    @property
    def gaps(self) -> list[Gap]:
        nodes = set(self.nodes)
        return [it for it in self.graph.gaps if it.owner in nodes]


def view_of(graph: Graph, nodes: Iterable[Node], edges: list[Edge]) -> View:
    ends = (it for edge in edges for it in (edge.source, edge.target))
    return View(graph, list(dict.fromkeys([*nodes, *ends])), edges)


def as_data(view: View) -> dict[str, object]:
    return {
        "nodes": [
            {"name": it.name, "kind": it.kind, "base": it in view.graph.bases}
            | _place(view.graph.nodes.get(it))
            for it in view.nodes
        ],
        "edges": [edge_as_data(it) for it in view.edges],
        "unknown": [
            {"name": it.owner.name, "kind": it.owner.kind, "what": it.what} | _place(it.line)
            for it in view.gaps
        ],
    }


def edge_as_data(edge: Edge) -> dict[str, object]:
    return {
        "source": edge.source.name,
        "kind": edge.kind,
        "target": edge.target.name,
        "tag": edge.tag and str(edge.tag),
        "source_kind": edge.source.kind,
        "target_kind": edge.target.kind,
        "via": edge.fact.via,
        "origin": edge.fact.origin,
    } | _place(edge.fact.line)


def _place(line: Line | None) -> dict[str, object]:
    return {"file": line and line.path, "line": line and line.number}


def as_mermaid(view: View) -> Iterator[str]:
    """A tag that joins two definitions is a label on their arrow, and is not drawn again as a box."""
    joining = {it.tag.key for it in view.edges if it.tag}
    edges = [
        it
        for it in view.edges
        if it.target.kind not in ("tag", "event") or it.target.name.casefold() not in joining
    ]
    linked = {it for edge in edges for it in (edge.source, edge.target)}
    drawn = [it for it in view.nodes if it in linked or it.kind in ("ability", "effect")]
    ids = {node: f"n{number}" for number, node in enumerate(drawn)}
    yield "flowchart LR"
    for node, name in ids.items():
        yield f"  {name}{_SHAPES.get(node.kind, _TAG_SHAPE).format(_quoted(node.name))}"
    arrows: dict[tuple[Node, Node], list[str]] = defaultdict(list)
    for edge in edges:
        arrows[edge.source, edge.target].append(f"{edge.kind} by {edge.tag}" if edge.tag else edge.kind)
    for (source, target), labels in arrows.items():
        yield f"  {ids[source]} -->|{_quoted(', '.join(labels))}| {ids[target]}"


def _quoted(text: str) -> str:
    """Mermaid reads HTML, Markdown, icons and its own directives inside quotes, so all punctuation goes by number."""
    return '"' + re.sub(r"[^\w .,]|_", lambda it: f"#{ord(it[0])};", as_typed(text)) + '"'


def as_text(view: View) -> Iterator[str]:
    """Each definition, and what it does to others."""
    outgoing: dict[Node, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for edge in (it for it in view.edges if it.target not in view.graph.bases):
        through = f" (by {edge.tag})" if edge.tag else ""
        outgoing[edge.source][edge.kind].append(edge.target.name + through)
    for node in (it for it in view.nodes if it in outgoing):
        yield printable(f"{node.name}: {node.kind} at {view.graph.nodes[node]}")
        for kind, targets in sorted(outgoing[node].items()):
            yield printable(f"  {kind:<9} {', '.join(targets)}")
    yield from _gaps_as_text(view.gaps)


def interruptions_as_text(view: View, abilities: list[Node]) -> Iterator[str]:
    appliers: dict[object, dict[str, None]] = defaultdict(dict)
    for fact in view.graph.facts:
        if fact.role is APPLIES:
            appliers[fact.subject][fact.owner.name] = None
    for ability in abilities:
        edges = [it for it in view.edges if it.target == ability]
        yield printable(
            f"{ability.name} can be interrupted by:"
            if edges
            else f"Nothing in sight interrupts {ability.name}."
        )
        for edge in edges:
            who = f"{edge.source.kind} {edge.source.name}"
            if edge.source not in view.graph.nodes:
                who += ", which nothing here grants"
            elif edge.source in appliers:
                who += f" (applied by {', '.join(appliers[edge.source])})"
            does = "cancels it by ending" if edge.kind == "sustains" else f"{edge.kind} it"
            through = f" through {edge.tag}" if edge.tag else ""
            yield printable(f"  {who}: {does}{through} ({edge.fact.line})")
    yield from _gaps_as_text(
        [it for it in view.graph.gaps if it.role is None or it.what.startswith(_ANY_ABILITY)]
    )


def _gaps_as_text(gaps: list[Gap]) -> Iterator[str]:
    owners: dict[tuple[Line, str], list[str]] = defaultdict(list)
    for gap in gaps:
        owners[gap.line, gap.what].append(gap.owner.name)
    if gaps:
        yield "Could not tell:"
    for (line, what), names in sorted(owners.items()):
        rest = f" and {len(names) - 3} more" if len(names) > 3 else ""
        yield printable(f"  {line}: {what}, in {', '.join(names[:3])}{rest}")
