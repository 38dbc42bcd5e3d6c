"""Following calls through the game's code, and making sure that all of it is read."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from gas._core.abilities.ability import Ability
from gas._core.abilities.montages import Playing
from gas._core.system import AbilitySystem
from gas._world import World
from gas.graph.contents import Contents, cells_of
from gas.graph.model import Line
from gas.graph.reading import calls
from gas.graph.reading.frame import Frame, Scope
from gas.graph.reading.lookup import Lookup
from gas.graph.reading.values import (
    ANY_ARGUMENTS,
    UNKNOWN,
    Arguments,
    Bound,
    Function,
    Instance,
    Items,
    Known,
    Method,
    Row,
    Unknown,
    Use,
    Value,
    Values,
    When,
    as_guess,
    union,
)
from gas.graph.sources import Def, Source
from gas.graph.tables import COMMON_WORDS, METHODS

MAX_DEPTH = 48
MAX_READS = 2000
"""Past this many calls from one starting point, a function is read once for all arguments."""
MAX_NAMESAKES = 8
"""The same holds for a method that is found by a name which more classes have."""
UNREADABLE = "<unreadable>"
"""The `via` of code that could do anything."""

_HANDED_OUT = (str, list, set, dict, Ability, AbilitySystem, Playing, World)
_COMMON_METHODS = {name for kind in _HANDED_OUT for name in dir(kind)} | COMMON_WORDS


class Summary(NamedTuple):
    uses: tuple[Use, ...]
    result: Values


class Loose(NamedTuple):
    """What a function does that belongs to no definition."""

    name: str
    line: Line
    uses: Iterable[Use]


class Reader:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.lookup = Lookup(self)
        self.unknown_effects: dict[tuple[Line, str], Iterable[str]] = {}
        self._functions: dict[FunctionType, Values] = {}
        self._summaries: dict[tuple[Function, Arguments], Summary] = {}
        self._stack: list[Def] = []
        self._reads = 0
        self._called: set[Def] = set()
        """The functions that have been read with a caller's arguments."""
        self._escaped: set[Def] = set()
        """Those that are also called from out of sight."""
        self._existing: set[Def] = set()
        """Those that have been read as real functions, with their real closures."""
        self._defined: list[Function] = []
        self._loose: list[Loose] = []
        self._linked: set[tuple[str, Arguments]] = set()

    # Starting points

    def read(
        self, callee: object, line: Line, of: type | None = None, arguments: Arguments = ANY_ARGUMENTS
    ) -> Summary:
        """What a function does when gas calls it, or with `of` a method of that class, given by name."""
        frame, self._reads = Frame(self, Scope(_NO_SOURCE, {})), 0
        if of is None:
            callees: Values = (Known(callee, line),)
        else:
            callees = self.lookup.attribute((Instance(of, exact=True),), str(callee), frame, line)
        results = [self.call(it, arguments, frame, line) for it in callees if not isinstance(it, Method)]
        return Summary(tuple(frame.uses), union(results))

    def read_module(self, source: Source, names: Mapping[str, Any]) -> Iterable[Use]:
        frame, self._reads = Frame(self, Scope(source, names)), 0
        self._run(frame, source.tree.body)
        self._defined += frame.defined
        return frame.uses

    def read_the_rest(self) -> Iterator[Loose]:
        """Each function that nothing in sight calls, such as a callback or a hook, with unknown arguments."""
        alone: dict[Def, Loose] = {}
        for function in self._defined:  # it may grow
            node, source = function.node, function.scope.source
            if node not in alone and (node not in self._called or node in self._escaped):
                self._reads = 0
                uses = self._summary(*self._as_entry(function)).uses
                alone[node] = Loose(source.names[node].replace(".<locals>", ""), source.line(node), uses)
        # A helper may have come before its caller, which has since read it with better arguments.
        yield from (it for node, it in alone.items() if node not in self._called or node in self._escaped)
        yield from self._loose

    def _as_entry(self, function: Function) -> tuple[Function, Arguments]:
        node, scope = function.node, function.scope
        *path, _ = scope.source.names[node].split(".")
        home: Any = scope.globals.get(path[0]) if path else None
        for name in path[1:]:
            home = vars(home).get(name) if isinstance(home, type) else None
        decorators = {ast.unparse(it) for it in getattr(node, "decorator_list", ())}
        if not isinstance(home, type) or "staticmethod" in decorators:
            return function, ANY_ARGUMENTS
        first = Known(home, scope.source.line(node)) if "classmethod" in decorators else Instance(home)
        method = Function(node, Scope(scope.source, scope.globals, {"__class__": home}))
        return method, Arguments(((first,),), open=True)

    # Calls

    def may_matter(self, method: str) -> bool:
        return method in calls.NAMES or method in self.lookup.methods

    def call(self, callee: Value, arguments: Arguments, frame: Frame, line: Line) -> Values:
        result: Values | None = None
        calls.note_settings(arguments, frame, line)
        match callee:
            case Function():
                return self._follow(callee, arguments, frame)
            case Bound(function, given):
                return self.call(function, given.then(arguments), frame, line)
            case Known(None):
                return ()
            case Known(real):
                result = self._call_real(real, arguments, frame, line)
                if result is not None:
                    return result
            case Method(name, receiver):
                if isinstance(receiver, Unknown | Method) and name in self.lookup.methods:
                    self._call_by_name(name, arguments, frame, line)
                result = calls.call_method(callee, arguments, frame, line)
            case Instance(kind) if kind in self.contents.classes and callable(vars(kind).get("__call__")):
                return self.call(
                    Known(kind.__call__, line), Arguments(((callee,),)).then(arguments), frame, line
                )
        self.escape(arguments.all, frame)
        return result or UNKNOWN

    def escape(self, values: Values, frame: Frame) -> None:
        """Functions have been handed to code that is not read, which may call them at any time."""
        for value in values:
            match value:
                case Row(parts):
                    self.escape(union(parts), frame)
                case Items(found, looked_up):
                    self.escape(found + (looked_up or ()), frame)
                case Method(name, receiver) if name in METHODS:
                    if calls.is_gas_receiver(receiver) or name not in COMMON_WORDS:
                        self._call_later(value, frame)
                case Known(real) if not isinstance(real, FunctionType | MethodType | functools.partial):
                    pass
                case Known(FunctionType() as real) if frame.function is None:
                    self._escaped.update(it.node for it in self._sources_of(real) if isinstance(it, Function))
                case Function(node) if frame.function is None:
                    self._escaped.add(node)
                case Known() | Function() | Bound():
                    self._call_later(value, frame)

    def _call_later(self, callee: Value, frame: Frame) -> None:
        before: When = frame.when
        frame.when = "as a callback"
        self.call(callee, ANY_ARGUMENTS, frame, frame.line(frame.function or frame.scope.source.tree))
        frame.when = before

    def _call_real(self, real: Any, arguments: Arguments, frame: Frame, line: Line) -> Values | None:
        def known(*given: object) -> tuple[Values, ...]:
            return tuple((Known(it, line),) for it in given)

        kind = type(real)
        if kind is MethodType:
            if real.__name__ in METHODS and calls.is_gas_receiver(receiver := Known(real.__self__, line)):
                return self.call(Method(real.__name__, receiver), arguments, frame, line)
            return self.call(
                Known(real.__func__, line), Arguments(known(real.__self__)).then(arguments), frame, line
            )
        if kind is functools.partial:
            keywords = tuple(zip(real.keywords, known(*real.keywords.values()), strict=True))
            return self.call(
                Bound(Known(real.func, line), Arguments(known(*real.args), keywords)), arguments, frame, line
            )
        if kind is FunctionType and self.contents.is_game(real.__globals__.get("__name__", "")):
            if not (functions := self._sources_of(real)):
                frame.note(Use(None, Unknown(), line, UNREADABLE))
            return union([self.call(it, arguments, frame, line) for it in functions]) or UNKNOWN
        if isinstance(real, type) and real in self.contents.classes:
            instance = Instance(real, exact=True)
            if isinstance(start := real.__init__, FunctionType):  # type: ignore[misc]
                for function in self._sources_of(start):
                    self.call(function, Arguments(((instance,),)).then(arguments), frame, line)
            self.escape(arguments.all, frame)
            return (instance,)
        if kind in self.contents.classes and isinstance(method := vars(kind).get("__call__"), FunctionType):
            return self.call(Known(method, line), Arguments(known(real)).then(arguments), frame, line)
        if not isinstance(real, type) and (inner := getattr(real, "__dict__", {}).get("__wrapped__")):
            return self.call(Known(inner, line), arguments, frame, line)  # under a library's decorator
        return calls.call_foreign(real, arguments, frame, line)

    def _sources_of(self, real: FunctionType) -> Values:
        """Its syntax tree. Lambdas that share a line cannot be told apart, so there may be several."""
        if real not in self._functions:
            code, nodes = real.__code__, list[Def]()
            if source := self.contents.sources.get(code.co_filename):
                on_line = source.functions.get(code.co_firstlineno, ())
                nodes = [it for it in on_line if getattr(it, "name", "<lambda>") == code.co_name]
                names = reversed(code.co_varnames[: code.co_argcount])
                defaults = dict(zip(names, reversed(real.__defaults__ or ()), strict=False))
                scope = Scope(
                    source, real.__globals__, cells_of(real), defaults | (real.__kwdefaults__ or {})
                )
            self._functions[real] = tuple(Function(it, scope) for it in nodes)
            self._existing.update(nodes)
        return self._functions[real]

    def _call_by_name(self, name: str, arguments: Arguments, frame: Frame, line: Line) -> None:
        """The object's type is unknown, so it may be any of the game's methods of this name.

        What a method does counts as the caller's only if no other could be meant.
        """
        namesakes = self.lookup.methods[name]
        is_certain = len(namesakes) == 1 and name not in _COMMON_METHODS
        if not is_certain:
            arguments = ANY_ARGUMENTS if len(namesakes) > MAX_NAMESAKES else _as_guess(arguments)
            if (name, arguments) in self._linked:
                return
            self._linked.add((name, arguments))
        for kind, method in namesakes:
            inner = Frame(self, frame.scope, frame.function)
            self.call(Known(method, line), Arguments(((Instance(kind),),)).then(arguments), inner, line)
            if is_certain:
                for use in inner.uses:
                    frame.note(use, "as a callback")
            elif inner.uses:
                code = method.__code__
                self._loose.append(
                    Loose(f"{kind.__name__}.{name}", Line(code.co_filename, code.co_firstlineno), inner.uses)
                )

    def _follow(self, function: Function, arguments: Arguments, frame: Frame) -> Values:
        node = function.node
        if not _fits(node.args, arguments):
            return ()
        if self._stack.count(node) > 1 or len(self._stack) >= MAX_DEPTH:
            if node not in self._stack:
                frame.note(
                    Use(None, Unknown(), function.scope.source.line(node), getattr(node, "name", "lambda"))
                )
                self._escaped.add(node)
                self._defined.append(function)
            return UNKNOWN
        if node in self._stack or self._reads > MAX_READS:
            instances = (
                tuple(it for it in values if isinstance(it, Instance)) for values in arguments.positional[:1]
            )
            arguments = Arguments(tuple(filter(None, instances)), open=True)
        if node not in self._stack:
            self._called.add(node)
        summary = self._summary(function, arguments)
        for use in summary.uses:
            frame.note(use)
        return summary.result

    def _summary(self, function: Function, arguments: Arguments) -> Summary:
        if (summary := self._summaries.get((function, arguments))) is not None:
            return summary
        node, frame = function.node, Frame(self, function.scope, function.node)
        self._reads += 1
        self._stack.append(node)
        self.bind(frame, node, arguments)
        self._run(frame, [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body)
        for inner in frame.defined:
            if inner not in frame.followed and inner.node not in self._existing:
                self._call_later(inner, frame)
        self._stack.pop()
        result = self.lookup.typed(union(frame.results), getattr(node, "returns", None), frame)
        summary = Summary(tuple(frame.uses), result or (Known(None, None),))
        outer = function.scope.outer
        if outer is None or outer.function is None or self._reads > MAX_READS:
            self._summaries[function, arguments] = summary
        if outer is not None:
            outer.followed.add(function)
        return summary

    def _run(self, frame: Frame, block: list[ast.stmt]) -> None:
        depth = len(self._stack)
        try:
            frame.run(block)
        except RecursionError:
            del self._stack[depth:]
            frame.note(Use(None, Unknown(), frame.line(frame.function or block[0]), UNREADABLE))

    def bind(self, frame: Frame, node: Def, arguments: Arguments) -> None:
        """Give each parameter its argument, its default, or an unknown value of its annotated type."""
        spec, scope = node.args, frame.scope
        positional = [*spec.posonlyargs, *spec.args]
        written = dict(zip(reversed(positional), reversed(spec.defaults), strict=False))
        written |= {it: value for it, value in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if value}
        bound = {}
        for index, parameter in enumerate([*positional, *spec.kwonlyargs]):
            name = parameter.arg
            values = arguments.find(name, index if index < len(positional) else None)
            if not values and parameter in written:
                if scope.defaults is not None and name in scope.defaults:
                    values = (Known(scope.defaults[name], frame.line(written[parameter])),)
                else:
                    values = frame.evaluate(written[parameter])
                if arguments.open and not isinstance(node, ast.Lambda):
                    values += UNKNOWN
            bound[name] = self.lookup.typed(values or UNKNOWN, parameter.annotation, frame)
        if spec.vararg:
            rest = arguments.positional[len(positional) :]
            bound[spec.vararg.arg] = (Items(union([*rest, UNKNOWN])) if arguments.open else Row(rest),)
        if spec.kwarg:
            bound[spec.kwarg.arg] = UNKNOWN
        frame.locals |= bound


_NO_SOURCE = Source("", "")


def _fits(spec: ast.arguments, arguments: Arguments) -> bool:
    """Whether a call could succeed. It tells namesakes apart."""
    positional = [it.arg for it in (*spec.posonlyargs, *spec.args)]
    keywords = {name for name, _ in arguments.keywords if not name.startswith("*")}
    missing = set(positional[len(arguments.positional) : len(positional) - len(spec.defaults)]) - keywords
    return (
        (len(arguments.positional) <= len(positional) or spec.vararg is not None)
        and (spec.kwarg is not None or keywords <= {*positional, *(it.arg for it in spec.kwonlyargs)})
        and (arguments.open or not missing)
    )


def _as_guess(arguments: Arguments) -> Arguments:
    keywords = tuple((name, as_guess(values)) for name, values in arguments.keywords)
    return Arguments(tuple(map(as_guess, arguments.positional)), keywords, arguments.open)
