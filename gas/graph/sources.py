"""A Python file, parsed once and indexed: where its functions, classes, variables and strings are."""

from __future__ import annotations

import ast
import functools
import re
from collections import defaultdict
from typing import TypeAlias

from gas._base.errors import FileError
from gas.files.text import read_text
from gas.graph.model import Line
from gas.lab.loading import MAX_SOURCE_BYTES

Def: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

MUTATORS = frozenset({"append", "appendleft", "add", "insert", "extend", "update", "setdefault"})
"""The methods that put something into a collection."""

_WAIVER = re.compile(r"#\s*gas:\s*ignore(?:\[([^\]\n]*)\]|(?![\w\[]))")
_ANY_RULE = "*"


class Waivers:
    """The comments `# gas: ignore[rule, ...]` of a Python or a TOML file."""

    def __init__(self, text: str) -> None:
        self._rules = {
            number: {rule.strip() for rule in (found[1] or _ANY_RULE).split(",")}
            for number, line in enumerate(text.split("\n"), 1)
            if (found := _WAIVER.search(line))
        }

    def cover(self, line: int, rule: str) -> bool:
        return line in self._rules and not self._rules[line].isdisjoint((rule, _ANY_RULE))


class Source:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.waivers = file, Waivers(text)
        try:
            self.tree = ast.parse(text, file)
        except (SyntaxError, ValueError, RecursionError) as error:
            cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            raise FileError(file, cause, getattr(error, "lineno", None)) from None
        self.functions: dict[int, list[Def]] = defaultdict(list)
        """By the line that a code object gives as its first."""
        self.classes: dict[str, list[ast.ClassDef]] = defaultdict(list)
        self.names: dict[ast.AST, str] = {}
        """The qualified name of each function and class."""
        self.variables: dict[str, int] = {}
        self.strings: dict[str, list[int]] = defaultdict(list)
        """The lines on which each is written."""
        self.constants: list[tuple[str, int]] = []
        """Each string that is given a name in capitals, and its line."""
        self.own_stores: dict[tuple[str, str], list[tuple[Def, ast.expr | None]]] = defaultdict(list)
        """By class and attribute, each `self.attribute = value` and its method. None is a value that is not plain."""
        self.rebound: set[str] = set()
        """The attributes of other objects, and the globals, that functions assign to."""
        self.mutated: set[str] = set()
        """The variables and attributes that functions put things into."""
        self.late_imports: list[ast.Import | ast.ImportFrom] = []
        self._assigned: dict[ast.AST, ast.expr] = {}
        self._index()

    def line(self, node: ast.AST) -> Line:
        return Line(self.file, getattr(node, "lineno", 1))

    def _index(self) -> None:
        todo: list[tuple[ast.AST, ast.AST, str, Def | None]] = [(self.tree, self.tree, "", None)]
        """Each node with its parent, the start of its qualified name, and the method or function around it."""
        while todo:
            node, parent, prefix, function = todo.pop()
            if isinstance(node, ast.Constant):
                if isinstance(node.value, str):
                    self.strings[node.value].append(node.lineno)
                    if (name := assigned_name(parent)) and name.isupper():
                        self.constants.append((node.value, node.lineno))
                continue
            if isinstance(node, ast.Name):
                if function is None and not prefix and isinstance(node.ctx, ast.Store):
                    self.variables.setdefault(node.id, node.lineno)
                continue
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                self.functions[min(it.lineno for it in (node, *getattr(node, "decorator_list", ())))].append(
                    node
                )
                self.names[node] = prefix + getattr(node, "name", "<lambda>")
                prefix = f"{self.names[node]}.<locals>."
                function = node if function is None or isinstance(parent, ast.ClassDef) else function
            elif isinstance(node, ast.ClassDef):
                self.names[node] = prefix + node.name
                self.classes[self.names[node]].append(node)
                prefix = f"{self.names[node]}."
            elif function is not None:
                self._note_change(node, function)
            todo += [(child, node, prefix, function) for child in ast.iter_child_nodes(node)]

    def _note_change(self, node: ast.AST, function: Def) -> None:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                self._assigned |= zip(targets, values, strict=False)
            case ast.Assign(targets=targets, value=value):
                self._assigned |= dict.fromkeys(targets, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assigned[target] = value
            case ast.Attribute(value=holder, attr=name, ctx=ast.Store()):
                if isinstance(holder, ast.Name) and holder.id == "self":
                    home = self.names[function].rpartition(".")[0]
                    self.own_stores[home, name].append((function, self._assigned.get(node)))
                else:
                    self.rebound.add(name)
            case ast.Attribute(value=holder, attr=name) if name in MUTATORS:
                self.mutated.add(_last_name(holder))
            case ast.Subscript(value=holder, ctx=ast.Store()):
                self.mutated.add(_last_name(holder))
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                self.rebound.update(names)
            case ast.Import() | ast.ImportFrom():
                self.late_imports.append(node)


def source_in(file: str) -> Source:
    return _indexed(file, read_text(file, max_bytes=MAX_SOURCE_BYTES))


_indexed = functools.lru_cache(maxsize=512)(Source)


def assigned_name(node: ast.AST) -> str | None:
    """The name in a statement `name = value`."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name), *_]):
            return name
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()):
            return name
    return None


def _last_name(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
