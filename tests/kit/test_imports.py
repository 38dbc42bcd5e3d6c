import ast
import graphlib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported_by(file, modules):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def test_the_kit_has_no_import_circle_even_through_late_or_typing_imports():
    modules = {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
        for package in ("abilities", "attributes", "cues", "effects")
        for file in (ROOT / package).rglob("*.py")
    }
    graph = {name: set(imported_by(file, modules)) for name, file in modules.items()}
    assert "abilities.interaction.user" in graph["abilities.interaction.interactor"]
    graphlib.TopologicalSorter(graph).prepare()
