"""Stepping through one function, class body or module."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

import attrs

from gas._core.catalog import NamedEffects
from gas.graph.contents import imported_name
from gas.graph.model import Line, Offer
from gas.graph.reading.values import (
    UNKNOWN,
    Arguments,
    Function,
    Items,
    Known,
    Row,
    Unknown,
    Use,
    Values,
    When,
    added,
    item,
    leaves,
    members,
    union,
)
from gas.graph.sources import MUTATORS, Def, Source, assigned_name
from gas.graph.tables import ABILITY_FIELDS

if TYPE_CHECKING:
    from gas.graph.reading.reader import Reader

_MOMENTS = get_args(When)
_ABILITY_OFFERS = {it.path: it.role for it in ABILITY_FIELDS if isinstance(it.role, Offer)}


@attrs.frozen(eq=False)
class Scope:
    """Where a function finds the names that are not its own."""

    source: Source
    globals: Mapping[str, Any]
    cells: Mapping[str, Any] = attrs.Factory(dict)
    """The real values in the closure of a function that exists."""
    defaults: Mapping[str, Any] | None = None
    """The real defaults of such a function."""
    outer: Frame | None = None
    """The frame around a function that does not exist yet."""


class Frame:
    def __init__(self, reader: Reader, scope: Scope, function: Def | None = None) -> None:
        self.reader, self.scope, self.function = reader, scope, function
        self.locals: dict[str, Values] = {}
        self.uses: dict[Use, None] = {}
        self.results: list[Values] = []
        self.when: When = "at once"
        self.defined: list[Function] = []
        """The functions and methods that it defines."""
        self.followed: set[Function] = set()
        """Those of them that have been read."""
        self._loops = 0

    def note(self, use: Use, when: When = "at once") -> None:
        latest = max(use.when, self.when, when, key=_MOMENTS.index)
        self.uses[use if latest == use.when else use._replace(when=latest)] = None

    # Statements

    def run(self, block: Sequence[ast.stmt]) -> None:
        for statement in block:
            self._step(statement)

    def _step(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value=value):
                self.evaluate(value)
            case ast.Assign(targets=targets, value=value):
                values = self.evaluate(value)
                for target in targets:
                    self._assign(target, values)
            case ast.AnnAssign(target=target, value=value, annotation=annotation):
                if value is not None:
                    self._assign(target, self.reader.lookup.typed(self.evaluate(value), annotation, self))
            case ast.AugAssign(target=target, value=value):
                self._assign(target, added(self.evaluate(target), self.evaluate(value), self.line(node)))
            case ast.Return(value=ast.expr() as value):
                self.results.append(self.evaluate(value))
            case ast.If():
                self._if(node)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case ast.With(items=items, body=body) | ast.AsyncWith(items=items, body=body):
                for each in items:
                    self.evaluate(each.context_expr)
                    if each.optional_vars is not None:
                        self._bind(each.optional_vars, UNKNOWN)
                self.run(body)
            case ast.Try() | ast.TryStar():
                for block in (node.body, *(it.body for it in node.handlers), node.orelse):
                    self._one_of(block, [])
                self.run(node.finalbody)
            case ast.Match(subject=subject, cases=cases):
                self.evaluate(subject)
                for part in (it for case in cases for it in ast.walk(case.pattern)):
                    if isinstance(part, ast.MatchAs | ast.MatchStar) and part.name:
                        self.locals[part.name] = UNKNOWN
                self._one_of([], *([ast.Expr(it.guard), *it.body] if it.guard else it.body for it in cases))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._assign(ast.Name(node.name), self._define(node))
            case ast.ClassDef():
                self._class(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case _:
                self._visit(node)

    def _if(self, node: ast.If) -> None:
        self.evaluate(node.test)
        before = self.when
        match node.test:
            case ast.Compare(left=ast.Name(id="__name__")):
                self.when = "as a callback"  # it has not run at import
                self._one_of(node.body, node.orelse)
                self.when = before
            case _:
                self._one_of(node.body, node.orelse)

    def _one_of(self, *blocks: Sequence[ast.stmt]) -> None:
        before, ends = self.locals, []
        for block in blocks:
            self.locals = dict(before)
            self.run(block)
            ends.append(self.locals)
        self.locals = ends.pop()
        for end in ends:
            for name, values in end.items():
                if values is not self.locals.setdefault(name, values):
                    self.locals[name] = union([values, self.locals[name]])

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        """The second pass sees what the first assigned. What still changes then is unknown."""
        self._loops += 1
        for is_last in (False, True) if self._loops <= 3 else (True,):
            before = dict(self.locals)
            if isinstance(node, ast.While):
                self.evaluate(node.test)
            else:
                self._bind(node.target, members(self.evaluate(node.iter)))
            if isinstance(node, ast.AsyncFor):
                self._wait()
            self._one_of(node.body, [])
            changed = [name for name, old in before.items() if set(old) != set(self.locals[name])]
            if not changed:
                break
            if is_last:
                self.locals |= {name: union([self.locals[name], UNKNOWN]) for name in changed}
        self._loops -= 1
        self._one_of(node.orelse, [])

    def _wait(self) -> None:
        if self.when == "at once":
            self.when = "after a wait"

    def _define(self, node: Def) -> Values:
        for decorator in getattr(node, "decorator_list", ()):
            self.evaluate(decorator)
        self.defined.append(Function(node, attrs.evolve(self.scope, cells={}, defaults=None, outer=self)))
        return (self.defined[-1],)

    def _class(self, node: ast.ClassDef) -> None:
        """A class that a function makes may be an ability that does not exist yet, so its tags count."""
        outer, self.locals = self.locals, dict(self.locals)
        for statement in node.body:
            if (name := assigned_name(statement)) is None:
                self._step(statement)
                continue
            values = self.locals[name] = self.evaluate(statement.value)  # type: ignore[attr-defined]
            if name in _ABILITY_OFFERS and self.function is not None:
                for value in leaves(values):
                    self.note(Use(_ABILITY_OFFERS[name], value, self.line(statement), name, defines=True))
        self.locals = outer
        self._assign(ast.Name(node.name), UNKNOWN)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        package, line = self.scope.globals.get("__package__") or "", self.line(node)
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if self._is_settled(name):
                continue
            if isinstance(node, ast.Import):
                module = sys.modules.get(imported_name(alias.name if alias.asname else name, 0, package))
                self.locals[name] = (Known(module, line),) if module else UNKNOWN
            else:
                module = sys.modules.get(imported_name(node.module or "", node.level, package))
                is_there = module is not None and alias.name in vars(module)
                self.locals[name] = (Known(vars(module)[alias.name], line),) if is_there else UNKNOWN

    def _is_settled(self, name: str) -> bool:
        """Whether this is a module that has run, and so knows the variable better than the reader could."""
        return self.function is None and name in self.scope.globals and not self._loops

    def _assign(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, ast.Name) and self._is_settled(target.id):
            self.locals.pop(target.id, None)
        else:
            self._bind(target, values)

    def _bind(self, target: ast.expr, values: Values) -> None:
        match target:
            case ast.Name(id=name):
                self.locals[name] = values
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                is_even = not any(isinstance(it, ast.Starred) for it in parts)
                for index, part in enumerate(parts):
                    self._bind(part, item(values, (Known(index, None),) if is_even else UNKNOWN))
            case ast.Starred(value=rest):
                self._bind(rest, (Items(values),))
            case ast.Subscript(value=holder, slice=key):
                self._put(holder, self.evaluate(key), values)
                self.reader.escape(values, self)
            case _:
                self._visit(target)
                self.reader.escape(values, self)

    def _put(self, holder: ast.expr, keys: Values, values: Values) -> None:
        """A local collection gains something. Whether it is a list or a mapping, both readings stay possible."""
        if isinstance(holder, ast.Name) and holder.id in self.locals:
            self.locals[holder.id] = union([self.locals[holder.id], [Items(keys, values)]])

    # Expressions

    def line(self, node: ast.AST) -> Line:
        return self.scope.source.line(node)

    def evaluate(self, node: ast.expr) -> Values:
        match node:
            case ast.Name(id=name):
                return self.find(name, self.line(node))
            case ast.Attribute(value=holder, attr=name):
                return self.reader.lookup.attribute(self.evaluate(holder), name, self, self.line(node))
            case ast.Constant(value=value):
                return (Known(value, self.line(node)),) if isinstance(value, str | int | None) else UNKNOWN
            case ast.Call():
                return self._call(node)
            case ast.Await(value=value):
                values = self.evaluate(value)
                self._wait()
                return values
            case ast.IfExp(test=test, body=body, orelse=other):
                self.evaluate(test)
                return union([self.evaluate(body), self.evaluate(other)])
            case ast.BoolOp(op=op, values=operands):
                alternatives = [self.evaluate(it) for it in operands]
                return union(alternatives if isinstance(op, ast.Or) else alternatives[-1:])
            case ast.NamedExpr(target=target, value=value):
                self._bind(target, values := self.evaluate(value))
                return values
            case ast.JoinedStr(values=parts):
                text: Values = (Known("", self.line(node)),)
                for part in parts:
                    text = added(text, self.evaluate(part), self.line(node))
                return text
            case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
                return self.evaluate(value)
            case ast.BinOp(left=left, op=ast.Add() | ast.BitOr(), right=right):
                return added(self.evaluate(left), self.evaluate(right), self.line(node))
            case ast.BinOp(left=ast.Constant(value=str() as form), op=ast.Mod(), right=right):
                self.evaluate(right)
                return (Unknown(form.partition("%")[0]),)
            case ast.Subscript(value=holder, slice=key):
                values, keys = self.evaluate(holder), self.evaluate(key)
                self._check_name(values, key)
                return (Items(members(values)),) if isinstance(key, ast.Slice) else item(values, keys)
            case ast.Starred(value=value):
                return members(self.evaluate(value))
            case ast.Tuple(elts=parts) if not any(isinstance(it, ast.Starred) for it in parts):
                return (Row(tuple(map(self.evaluate, parts))),)
            case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Set(elts=parts):
                return (Items(union([self.evaluate(it) for it in parts])),)
            case ast.Dict():
                return self._dict(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                return self._define(node)
            case ast.Yield(value=ast.expr() as value):
                self.results.append((Items(self.evaluate(value)),))
            case ast.YieldFrom(value=value):
                self.results.append(self.evaluate(value))
            case _:
                self._visit(node)
        return UNKNOWN

    def find(self, name: str, line: Line) -> Values:
        if name in self.locals:
            return self.locals[name]
        scope = self.scope
        if scope.outer is not None:
            return self.reader.lookup.with_changes(name, scope.outer.find(name, line))
        for names in (scope.cells, scope.globals, vars(builtins)):
            if name in names:
                values: Values = (Known(names[name], line),)
                return values if self.function is None else self.reader.lookup.with_changes(name, values)
        return UNKNOWN

    def _check_name(self, holders: Values, key: ast.expr) -> None:
        match holders, key:
            case (Known(NamedEffects() as effects),), ast.Constant(value=str() as name) if (
                name not in effects
            ):
                self.reader.unknown_effects[self.line(key), name] = effects

    def _visit(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)

    def _dict(self, node: ast.Dict) -> Values:
        keys, values = [], []
        for key, value in zip(node.keys, map(self.evaluate, node.values), strict=True):
            keys.append(members(value) if key is None else self.evaluate(key))
            values.append(item(value) if key is None else value)
        return (Items(union(keys), union(values)),)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Values:
        outer, self.locals = self.locals, dict(self.locals)
        for loop in node.generators:
            self._bind(loop.target, members(self.evaluate(loop.iter)))
            for test in loop.ifs:
                self.evaluate(test)
        if isinstance(node, ast.DictComp):
            made = Items(self.evaluate(node.key), self.evaluate(node.value))
        else:
            made = Items(self.evaluate(node.elt))
        self.locals = outer
        return (made,)

    def _call(self, node: ast.Call) -> Values:
        callees, arguments = self.evaluate(node.func), self._arguments(node)
        if isinstance(node.func, ast.Attribute):
            if node.func.attr in MUTATORS:
                given = arguments.all
                is_bulk = node.func.attr in ("extend", "update")
                self._put(node.func.value, *((members(given), item(given)) if is_bulk else (given, given)))
        elif any(isinstance(it, Unknown) for it in callees):
            self.note(Use(None, Unknown(), self.line(node), ast.unparse(node.func)))
        return union([self.reader.call(it, arguments, self, self.line(node)) for it in callees])

    def _arguments(self, node: ast.Call) -> Arguments:
        positional: list[Values] = []
        keywords, is_open = [], False
        for argument in node.args:
            values = self.evaluate(argument.value if isinstance(argument, ast.Starred) else argument)
            if not isinstance(argument, ast.Starred):
                parts = [values]
            elif len(values) == 1 and isinstance(values[0], Row):
                parts = list(values[0].parts)
            else:
                parts, is_open = [], True
                keywords.append(("*", members(values)))
            if is_open:  # their positions are lost
                keywords += [(f"*{len(keywords)}", it) for it in parts]
            else:
                positional += parts
        for keyword in node.keywords:
            keywords.append((keyword.arg or "**", self.evaluate(keyword.value)))
            is_open |= keyword.arg is None
        return Arguments(tuple(positional), tuple(keywords), is_open)
