"""A copy of the arena is a user's game, so it may use only what a user is promised."""

import ast
from pathlib import Path

import examples.arena
from tests.release.test_public_names import PACKAGES, public_modules


def test_the_arena_imports_only_public_names():
    modules = {module.__name__: module.__all__ for module in public_modules()}
    private = [
        f"{file.name}: {node.module}.{alias.name}"
        for file in Path(examples.arena.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.partition(".")[0] in PACKAGES
        for alias in node.names
        if alias.name not in modules.get(node.module, ()) and f"{node.module}.{alias.name}" not in modules
    ]
    assert private == []
