"""Finding what a loaded game holds: its modules, definitions, catalogs and handlers, and the strings of its data."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import importlib.util
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import attrs

from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.catalog import Catalog, HoldsDefinitions
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._definitions.effect import Effect
from gas._definitions.relations import Relation
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import Visibility
from gas.graph.inputs import modules_beside
from gas.graph.model import Line
from gas.graph.sources import Source, source_in
from gas.lab.blame import GAME_PREFIX
from gas.lab.loading import home_of
from gas.net.server import Game

_KEPT = (
    Visibility,
    Effect,
    HoldsDefinitions,
    AbilitySet,
    Catalog,
    Game,
    CueHandlers,
    TagRegistry,
    Scenery,
    Relation,
)


class Contents:
    """The game's code is its *own* modules, which were loaded from the given files, and the libraries built on gas
    that those use, such as the kit. Both are read. Lint blames only the first.
    """

    def __init__(self, modules: Sequence[ModuleType]) -> None:
        self.modules: dict[ModuleType, Source] = {}
        self.sources: dict[str, Source] = {}
        self.own_files: set[str] = set()
        self.classes: dict[type, Line] = {}
        """With the line of the variable or the class through which each was found."""
        self.data: set[str] = set()
        """The strings in levels and settings, with their case folded."""
        self._kept: list[tuple[Any, Line]] = []
        self._seen: dict[int, object] = {}
        self._todo: deque[tuple[object, Line, bool]] = deque()
        self._is_game: dict[str, bool] = {}
        files = [it for it in modules if it.__name__.startswith(GAME_PREFIX)]
        # An installed package that a scenario loads is a library, unless there is nothing else.
        self._own = {it.__name__.partition(".")[0] for it in files or modules}
        self.add([*modules, *modules_beside(files)], Line("", 0))

    def all(self, kind: type | Any) -> list[tuple[Any, Line]]:
        """The instances of one of gas's classes, each with the line of the variable through which it was found."""
        return [(it, line) for it, line in self._kept if isinstance(it, kind)]

    @property
    def abilities(self) -> list[type[Ability]]:
        return [it for it in self.classes if issubclass(it, Ability)]

    def is_game(self, module: object) -> bool:
        """Whether the module of this name is the game's code."""
        top = module.partition(".")[0] if isinstance(module, str) else "gas"
        if top not in self._is_game:
            self._is_game[top] = top != "gas" and (top in self._own or _is_library_of_a_game(top))
        return self._is_game[top]

    def add(self, value: object, line: Line) -> None:
        """Take in a value and all that it holds. Breadth first, so that each is found by its nearest name."""
        self._todo.append((value, line, False))
        while self._todo:
            value, line, is_data = self._todo.popleft()
            if isinstance(value, str):
                if is_data:
                    self.data.add(value.casefold())
            elif value is not None and not isinstance(value, int | float) and id(value) not in self._seen:
                self._seen[id(value)] = value
                self._open(value, line, is_data)

    def _open(self, value: Any, line: Line, is_data: bool) -> None:
        kind = type(value)
        if issubclass(kind, ModuleType):
            self._open_module(value)
        elif issubclass(kind, type):
            if (issubclass(value, Ability) and value is not Ability) or self.is_game(value.__module__):
                self.classes[value] = line
                held = [sys.modules.get(value.__module__), *value.__bases__, *vars(value).values()]
                self._todo += [(it, line, False) for it in held]
        else:
            if issubclass(kind, _KEPT):
                self._kept.append((value, line))
            is_data = not issubclass(kind, Effect) and (
                is_data or issubclass(kind, Scenery) or self.is_game(kind.__module__)
            )
            self._todo += [(it, line, is_data) for it in (kind, *self._parts_of(value))]

    def _parts_of(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if kind is FunctionType:
            if not self.is_game(value.__module__):
                return ()
            return [sys.modules.get(value.__module__), value.__defaults__, *cells_of(value).values()]
        if kind in (MethodType, staticmethod, classmethod):
            return [value.__func__, getattr(value, "__self__", None)]
        if kind is functools.partial:
            return [value.func, value.args, value.keywords]
        if issubclass(kind, Mapping):
            return [*value, *value.values()]
        if issubclass(kind, tuple | list | set | frozenset | deque):
            return list(value)
        is_ours = kind.__module__.startswith("gas.")
        if is_ours and kind.__module__.startswith(("gas._world", "gas.lab", "gas._core.system")):
            return ()  # a running world
        if not (is_ours or kind is SimpleNamespace or self.is_game(kind.__module__)):
            return ()
        fields = [getattr(value, it.name, None) for it in attrs.fields(kind)] if attrs.has(kind) else []
        return [*fields, *getattr(value, "__dict__", {}).values()]

    def _open_module(self, module: ModuleType) -> None:
        file = vars(module).get("__file__") or ""
        if not (self.is_game(module.__name__) and file.endswith(".py")):
            return
        source = self.modules[module] = self.sources[file] = source_in(file)
        if module.__name__.partition(".")[0] in self._own:
            self.own_files.add(file)
            for statement in source.late_imports:
                self._todo += [(it, Line(file, 1), False) for it in _import_own(statement, module)]
        variables = [(name, it) for name, it in vars(module).items() if not name.startswith("__")]
        # What a module only imports goes last, since the module that makes it has a better line for it.
        self._todo.extendleft(
            (it, Line(file, source.variables[name]), False)
            for name, it in reversed(variables)
            if name in source.variables
        )
        self._todo += [(it, Line(file, 1), False) for name, it in variables if name not in source.variables]


def cells_of(function: FunctionType) -> dict[str, object]:
    """The variables that it closes over, and that have a value."""
    cells = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            cells[name] = cell.cell_contents
    return cells


def imported_name(name: str, level: int, package: str) -> str:
    """What an import in a package's code asks for, as a key of `sys.modules`."""
    if level:
        try:
            return importlib.util.resolve_name("." * level + name, package)
        except ImportError:
            return ""
    home = home_of(name.partition(".")[0], package) if package.startswith(GAME_PREFIX) else None
    return f"{home}.{name}" if home else name


def _import_own(statement: ast.Import | ast.ImportFrom, module: ModuleType) -> Iterator[ModuleType]:
    """The game's own modules that a function imports only once it runs."""
    package = module.__package__ or ""
    if isinstance(statement, ast.Import):
        names = [imported_name(it.name, 0, package) for it in statement.names]
    else:
        parent = imported_name(statement.module or "", statement.level, package)
        names = [parent, *(f"{parent}.{it.name}" for it in statement.names)]
    for name in names:
        if name.partition(".")[0] == module.__name__.partition(".")[0]:
            # It may be no module, or need what is not installed. Its names are then unknown to the reader.
            with contextlib.suppress(Exception, SystemExit):
                yield importlib.import_module(name)


def _is_library_of_a_game(top: str) -> bool:
    """An installed package is one if it uses gas, or if it lies outside `site-packages`, as a sibling project does."""
    if top in sys.stdlib_module_names or top.startswith((GAME_PREFIX, "__")) or top not in sys.modules:
        return False
    file = getattr(sys.modules[top], "__file__", None)
    if file and "site-packages" not in file and "dist-packages" not in file:
        return True
    values = (value for module in modules_beside([sys.modules[top]]) for value in list(vars(module).values()))
    homes = (
        it.__name__ if type(it) is ModuleType else it.__module__
        for it in values
        if type(it) in (ModuleType, type, FunctionType)
    )
    return any(str(home).partition(".")[0] == "gas" for home in homes)
