"""Reading an ability's source, to tell a branch on the machine from a branch on the game's state.

A client and the server often take different branches for good reason: the client's state is out of date. Only a
branch on `is_local` or `is_authority` makes them differ on every network, and so is a mistake.
"""

from __future__ import annotations

import ast
import functools
import itertools
import linecache
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from gas._base.sites import Site

Role: TypeAlias = Mapping[str, bool]

SERVER: Role = {"is_authority": True, "is_local": False}
CLIENT: Role = {"is_authority": False, "is_local": True}
HOST: Role = {"is_authority": True, "is_local": True}

_Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_LEAVING = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def unreachable(sites: Iterable[Site], role: Role) -> bool:
    """Whether a branch on `is_local` or `is_authority` keeps a machine in this role from one of these lines."""
    return any(role in _kept_from(site.file, site) for site in sites)


def calls_later(site: Site, method: str, same_subject: bool = False) -> int | None:
    """The first line that calls a method of this name in a statement that follows this one, outside any `finally`.

    With `same_subject`, its argument must be this call's, or the name that this call's result was given.
    """
    path = _path_to(site)
    if not path or not isinstance(call := path[-1], ast.Call):
        return None
    subjects = [*call.args[:1], *(node.targets[0] for node in path if isinstance(node, ast.Assign))]
    following = [it for parent, child in itertools.pairwise(path) for it in _neighbours(parent, child)[1]]
    # With `same_subject`, one that is itself under a condition may be meant not to run.
    plain = [it for it in following if not (same_subject and isinstance(it, ast.If | ast.Try | ast.Match))]
    calls = (node for statement in plain for node in ast.walk(statement) if isinstance(node, ast.Call))
    found = [it for it in calls if getattr(it.func, "attr", None) == method]
    if same_subject:
        names = {ast.unparse(subject) for subject in subjects}
        found = [it for it in found if it.args and ast.unparse(it.args[0]) in names]
    return min((it.lineno for it in found), default=None)


def _neighbours(parent: ast.AST, child: ast.AST) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements before and after a statement in its block. Any other node has none."""
    for _, block in ast.iter_fields(parent):
        if isinstance(child, ast.stmt) and isinstance(block, list) and child in block:
            return block[: block.index(child)], block[block.index(child) + 1 :]
    return [], []


@functools.lru_cache(maxsize=1024)
def _kept_from(file: str, site: Site) -> list[Role]:
    """The roles that cannot reach a site. It is cached, as a long ability makes one call thousands of times.

    `file` is only part of the cache's key, since code objects from two files can be equal.
    """
    return [role for role in (SERVER, CLIENT, HOST) if _unreachable(site, role)]


def _unreachable(site: Site, role: Role) -> bool:
    path = _path_to(site)
    if not path:  # with no source, assume that a function which asks where it runs branches on it
        return role is not HOST and not role.keys().isdisjoint(site.code.co_names)
    known = _with_aliases(path[0], role)
    return any(_value(test, known) is (not needed) for test, needed in _conditions(path))


def _conditions(path: list[ast.AST]) -> Iterator[tuple[ast.expr, bool]]:
    """Each test on the way down to a call, and what it must give for the call to be reached."""
    for parent, child in itertools.pairwise(path):
        if isinstance(parent, ast.If | ast.While | ast.IfExp) and child is not parent.test:
            body = parent.body if isinstance(parent.body, list) else [parent.body]
            yield parent.test, child in body
        elif isinstance(parent, ast.BoolOp) and isinstance(child, ast.expr):
            for earlier in parent.values[: parent.values.index(child)]:
                yield earlier, isinstance(parent.op, ast.And)
        before, _ = _neighbours(parent, child)
        for branch in (it for it in before if isinstance(it, ast.If)):
            if isinstance(branch.body[-1], _LEAVING):
                yield branch.test, False
            elif branch.orelse and isinstance(branch.orelse[-1], _LEAVING):
                yield branch.test, True


def _value(test: ast.expr, known: Role) -> bool | None:
    """None if it depends on more than the machine."""
    if isinstance(test, ast.Attribute):
        owners = ast.unparse(test.value) in ("self", "self.owner", "owner", "ability", "ability.owner")
        return known.get(test.attr) if owners or test.attr == "is_authority" else None
    if isinstance(test, ast.Name):
        return known.get(f"${test.id}")
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = _value(test.operand, known)
        return None if inner is None else not inner
    if isinstance(test, ast.BoolOp):
        values, decisive = [_value(each, known) for each in test.values], isinstance(test.op, ast.Or)
        return decisive if decisive in values else None if None in values else not decisive
    return None


def _with_aliases(function: ast.AST, role: Role) -> Role:
    """Follow `mine = self.is_local`, where that is the name's only value."""
    names = (it for it in ast.walk(function) if isinstance(it, ast.Name))
    stores = [it.id for it in names if isinstance(it.ctx, ast.Store)]
    known = dict(role)
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and isinstance(name := node.targets[0], ast.Name):
            value = _value(node.value, known)
            if value is not None and stores.count(name.id) == 1:
                known[f"${name.id}"] = value
    return known


def _path_to(site: Site) -> list[ast.AST]:
    return _find("".join(linecache.getlines(site.file)), site.line)


@functools.lru_cache(maxsize=1024)
def _find(source: str, line: int) -> list[ast.AST]:
    """The nodes from the innermost function down to the last call that covers a line."""
    best: list[ast.AST] = []
    paths: list[list[ast.AST]] = [[_parse(source)]]
    while paths:
        path = paths.pop(0)
        if isinstance(path[-1], ast.Call) and not any(isinstance(node, ast.Call) for node in path[-2:-1]):
            best = path
        for child in ast.iter_child_nodes(path[-1]):
            if getattr(child, "lineno", line) <= line <= (getattr(child, "end_lineno", line) or line):
                paths.append([child] if isinstance(child, _Function) else [*path, child])
    return best if best and isinstance(best[0], _Function) else []


@functools.lru_cache(maxsize=64)
def _parse(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # the file has changed since it was loaded
        return ast.Module([], [])
