"""A graph as one web page that needs no network: who interrupts whom, and each definition's neighbours."""

from __future__ import annotations

from os import PathLike

from gas.graph.reports import View, as_data, edge_as_data
from gas.graph.tables import INTERRUPTING
from gas.lab.page.writing import write_own_page
from gas.lab.wording import as_typed


def write_page(path: str | PathLike[str], view: View, title: str) -> None:
    nodes = set(view.nodes)
    waiting = [edge_as_data(it) for it in view.graph.open_edges() if {it.source, it.target} <= nodes]
    content = as_data(view) | {"open": waiting, "interrupting": INTERRUPTING}
    write_own_page(path, __name__, "graph", _tamed(content), title)


def _tamed(value: object) -> object:
    """With control characters spelt out, so that no name can turn the text around it backwards."""
    if isinstance(value, dict):
        return {key: _tamed(it) for key, it in value.items()}
    if isinstance(value, list):
        return [_tamed(it) for it in value]
    return as_typed(value) if isinstance(value, str) else value
