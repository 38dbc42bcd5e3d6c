"""`gas graph`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from gas._base.errors import UsageError
from gas.cli import output
from gas.cli.arguments import AsJson, GameFiles, NoRun
from gas.graph import reports
from gas.graph.graph import Graph, edges_of
from gas.graph.model import Node
from gas.graph.page import write_page
from gas.graph.survey import survey
from gas.lab.page.writing import check_page_path
from gas.lab.wording import printable


def graph(
    files: GameFiles,
    interrupts: Annotated[
        str | None, Option(help="Show what can interrupt this ability.", metavar="NAME")
    ] = None,
    around: Annotated[
        str | None, Option(help="Show only this ability, effect or tag, and its neighbours.", metavar="NAME")
    ] = None,
    json: AsJson = False,
    mermaid: Annotated[bool, Option("--mermaid", help="Print a Mermaid flowchart instead.")] = False,
    html: Annotated[Path | None, Option(help="Write a web page instead.", metavar="PAGE")] = None,
    no_run: NoRun = False,
) -> None:
    """Show what blocks, cancels, triggers, applies, grants, removes and modifies what.

    The files are taken together as one game. Exits with 2 on bad input.
    """
    with output.reporting_errors(), output.game_output_to_stderr():
        if json and mermaid:
            raise UsageError("choose one of --json and --mermaid")
        if interrupts is not None and around is not None:
            raise UsageError("choose one of --interrupts and --around")
        if html is not None:
            check_page_path(html, files)
        found = survey(files, run=not no_run)
        whole = found.graph
        if interrupts is not None:
            abilities = _abilities_named(whole, interrupts)
            view = reports.view_of(whole, abilities, whole.interruptions(abilities))
            lines = reports.interruptions_as_text(view, abilities)
        else:
            network = whole.network(None if around is None else whole.find(around))
            view = reports.view_of(whole, network, edges_of(network))
            lines = reports.as_text(view)
        if html is not None:
            write_page(html, view, ", ".join(it.resolve().name for it in files))
    for note in found.notes:
        output.say(printable(f"note: {note}"), error=True)
    if json:
        output.print_json(reports.as_data(view))
    elif mermaid:
        output.say("\n".join(reports.as_mermaid(view)))
    elif html is None:
        output.say("\n".join(lines) or "No ability or effect here relates to anything.")


def _abilities_named(whole: Graph, name: str) -> list[Node]:
    """A base class stands for the abilities that derive from it."""
    found = whole.find(name)
    abilities = [it for node in found if node.kind == "ability" for it in whole.bases.get(node, [node])]
    if not abilities:
        raise UsageError(f"--interrupts takes an ability, and this is the {found[0].kind} {found[0].name!r}")
    return [it for it in abilities if it not in whole.bases]
