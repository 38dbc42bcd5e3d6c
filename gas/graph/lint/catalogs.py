"""What a game uses and its catalog or its file of effects lacks.

A scenario with no `game` is not checked, because the lab's own catalog grows as it needs to.
"""

from __future__ import annotations

from collections.abc import Iterator

from gas._base.errors import suggest
from gas._core.catalog import Catalog, identify
from gas._definitions.relations import Relation
from gas.graph.contents import Contents
from gas.graph.lint.evidence import Evidence, Finding
from gas.graph.model import Line, Node
from gas.graph.tables import APPLIES, GIVES
from gas.net.server import Game


def not_in_catalog(evidence: Evidence) -> Iterator[Finding]:
    graph = evidence.graph
    uses = [it for it in graph.facts if it.role in (APPLIES, GIVES) and it.sure and it.origin != "definition"]
    games = _whole_catalogs(evidence.contents)
    if games:
        yield from _unused_relations(evidence, games)
    for catalogs, made_at in games:
        if any(it.grows for it in catalogs):
            continue
        held = [it for catalog in catalogs for it in catalog]
        users, names = set(map(id, held)), set(map(identify, held))
        for node, result in graph.results:
            effect = graph.definitions[node]
            if effect.cues and id(effect) in users and identify(result) not in names:
                message = f"{result.__name__}, a result of {node.name!r}, is not in the catalog at {made_at}"
                line = next(filter(evidence.is_own, (graph.nodes[node],)), made_at)
                yield Finding(line, "not_in_catalog", f"{message}, so its cue cannot be sent")
        for fact in uses:
            assert isinstance(fact.subject, Node)
            kind, name = (
                fact.subject.kind,
                getattr(graph.definitions.get(fact.subject), "name", fact.subject.name),
            )
            is_a_gift = fact.via == "give_all" and len(games) == 1
            if (is_a_gift or id(graph.definitions.get(fact.owner)) in users) and (kind, name) not in names:
                message = f"the {kind} {name!r} is not in the catalog at {made_at}"
                # The call may be in a library's helper, and the ability may be a library's too.
                line = next(filter(evidence.is_own, (fact.line, graph.nodes[fact.owner])), made_at)
                user = "" if line == fact.line else f", and {fact.owner.name} {fact.role.kind} it"
                yield Finding(line, "not_in_catalog", message + user)


def unknown_effects(evidence: Evidence) -> Iterator[Finding]:
    for (line, name), known in evidence.graph.unknown_effects.items():
        yield Finding(line, "unknown_effect", f"its file has no effect {name!r}{suggest(name, known)}")


def _unused_relations(evidence: Evidence, games: list[tuple[list[Catalog], Line]]) -> Iterator[Finding]:
    rows = {row for catalogs, _ in games for catalog in catalogs for row in catalog._relations}
    for row, line in evidence.contents.all(Relation):
        if row not in rows:
            message = f"the relation for {', '.join(row.tags)} is not in the catalog at {games[0][1]}"
            yield Finding(line, "not_in_catalog", f"{message}, so it does nothing")


def _whole_catalogs(contents: Contents) -> list[tuple[list[Catalog], Line]]:
    """Those of `Game`s. With none, a catalog may be one feature's, so all of them are taken together."""
    if games := contents.all(Game):
        return [([game.catalog], line) for game, line in games]
    found = contents.all(Catalog)
    for _, line in found:
        if line.file in contents.own_files and line.number in contents.sources[line.file].variables.values():
            return [([it for it, _ in found], line)]
    return []
