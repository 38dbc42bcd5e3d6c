"""Effects and abilities that an ability uses, and that its game's catalog lacks. A server refuses such a call.

A scenario with no `game` is not checked, because the lab's own catalog grows as it needs to.
"""

from __future__ import annotations

from collections.abc import Iterator

from gas._core.catalog import Catalog, identify
from gas.graph.contents import Contents
from gas.graph.lint.evidence import Evidence, Finding
from gas.graph.model import Line, Node
from gas.graph.tables import APPLIES, GIVES
from gas.net.server import Game


def not_in_catalog(evidence: Evidence) -> Iterator[Finding]:
    graph = evidence.graph
    uses = [it for it in graph.facts if it.role in (APPLIES, GIVES) and it.sure and it.origin != "definition"]
    for catalogs, made_at in _whole_catalogs(evidence.contents):
        held = [it for catalog in catalogs for it in catalog]
        users, names = set(map(id, held)), set(map(identify, held))
        for fact in uses if not any(it.grows for it in catalogs) else ():
            assert isinstance(fact.subject, Node)
            kind, name = (
                fact.subject.kind,
                getattr(graph.definitions.get(fact.subject), "name", fact.subject.name),
            )
            if id(graph.definitions.get(fact.owner)) in users and (kind, name) not in names:
                message = f"the {kind} {name!r} is not in the catalog at {made_at}"
                # The call may be in a library's helper, and the ability may be a library's too.
                line = next(filter(evidence.is_own, (fact.line, graph.nodes[fact.owner])), made_at)
                user = "" if line == fact.line else f", and {fact.owner.name} {fact.role.kind} it"
                yield Finding(line, "not_in_catalog", message + user)


def _whole_catalogs(contents: Contents) -> list[tuple[list[Catalog], Line]]:
    """Those of `Game`s. With none, a catalog may be one feature's, so all of them are taken together."""
    if games := contents.all(Game):
        return [([game.catalog], line) for game, line in games]
    found = contents.all(Catalog)
    for _, line in found:
        if line.file in contents.own_files and line.number in contents.sources[line.file].variables.values():
            return [([it for it, _ in found], line)]
    return []
