"""What the names in a file of effects stand for."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from gas._base.curves import Curve, Interpolation
from gas._base.errors import suggest
from gas._core.catalog import Catalog, NamedEffects, identify
from gas._definitions.attributes import Attribute, AttributeSet, Member
from gas._definitions.effect import Effect
from gas._definitions.magnitudes import Calculation
from gas._definitions.modifiers import Execution
from gas.files.places import Place
from gas.unreal import Table, load_curves


class Names:
    """A definition goes by its name in a catalog. Anything in a module also goes by its variable.

    Each look-up takes the place of the name in the file, for the error if it is unknown.
    """

    def __init__(self, definitions: Iterable[Any]) -> None:
        self._own: dict[str, list[Any]] = defaultdict(list)
        self._variables: dict[str, list[Any]] = defaultdict(list)
        self._tables: dict[tuple[Path, Interpolation], Table[Curve]] = {}
        catalog = Catalog()
        for given in map(_as_module, definitions):
            function = given.function if isinstance(given, Calculation | Execution) else given
            if is_function(function) and hasattr(function, "__name__"):
                self._variables[function.__name__].append(given)
            else:
                catalog.add(given)
            for name, value in _variables_of(given) if isinstance(given, ModuleType) else ():
                self._variables[name].append(value)
        for definition in catalog:
            if not isinstance(definition, Member):
                self._own[identify(definition)[1]].append(definition)
        # A catalog leaves out gas's own sets that a module imports, but a file can modify their attributes.
        for kind in [*catalog, *(it for values in self._variables.values() for it in values)]:
            if isinstance(kind, type) and issubclass(kind, AttributeSet):
                for field, member in kind.members.items():
                    self._own[f"{kind.__name__}.{field}"].append(member._original)
            elif isinstance(kind, Member):
                self._own[kind.name].append(kind._original)

    def find(
        self, what: str, name: str, fits: Callable[[Any], bool], place: Place, also: Iterable[str] = ()
    ) -> Any:
        """The one thing of this name that `fits`. `also` are further names to suggest."""
        for known in (self._own, self._variables):
            if found := [it for it in known.get(name, ()) if fits(it)]:
                if any(it is not found[0] and it != found[0] for it in found):
                    raise place.error(
                        f"more than one {what} is named {name!r}; put its module first, as in 'module.{name}'"
                    )
                return found[0]
        raise place.error(self._unknown(what, name, fits, also))

    def effect(self, name: str, place: Place, also: Iterable[str] = ()) -> Effect:
        effect: Effect = self.find("effect", name, lambda it: isinstance(it, Effect), place, also)
        return effect

    def has(self, name: str) -> bool:
        return name in self._own or name in self._variables

    def curves(self, file: str, interpolation: Interpolation, place: Place) -> Table[Curve]:
        """A curve table, found from the folder of the file that names it."""
        path = place.path.parent / file.replace("\\", "/")
        if (path, interpolation) not in self._tables:
            if not os.path.isfile(path):
                beside = path.parent.glob("*.*") if os.path.isdir(path.parent) else ()
                tables = [it.name for it in beside if it.suffix.lower() in (".csv", ".json")]
                raise place.error(f"there is no file {file!r}{suggest(path.name, tables)}")
            self._tables[path, interpolation] = load_curves(path, interpolation=interpolation)
        return self._tables[path, interpolation]

    def _unknown(self, what: str, name: str, fits: Callable[[Any], bool], also: Iterable[str]) -> str:
        for other in [*self._own.get(name, ()), *self._variables.get(name, ())]:
            if what == "calculation" and isinstance(other, Attribute):
                return f'to use {name} as a magnitude, write {{ attribute = "{name}" }}'
            if isinstance(other, Member | Effect | Calculation | Execution):
                return f"{name!r} is no {what}, but a gas.{type(other).__name__}"
        if what == "calculation" and re.match(r"[-+]?\.?\d", name):
            return f"expected a number, with no quotes or unit, not {name[:60]!r}"
        own, variables = (
            [key for key, values in known.items() if any(map(fits, values))]
            for known in (self._own, self._variables)
        )
        choices = [*also, *own] or [key for key in variables if ("." in key) == ("." in name)]
        # A bare `mana` is too short to count as near to `Vitals.mana`.
        whole = [repr(it) for it in choices if it.casefold().endswith(f".{name.casefold()}")]
        hint = f"; did you mean {' or '.join(whole[:3])}?" if whole else suggest(name, choices)
        return f"unknown {what} {name[:100]!r}{hint if choices else _NONE_GIVEN}"


_NONE_GIVEN = "; pass it, or its module, to load_effects, or list that module in a scenario's `load`"


def is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, type | Curve)


def _as_module(given: object) -> object:
    """A mapping of variables, such as `globals()`, is read as a module is."""
    if not isinstance(given, Mapping) or isinstance(given, NamedEffects):
        return given
    module = ModuleType("")
    vars(module).update((name, it) for name, it in given.items() if isinstance(name, str))
    return module


def _variables_of(module: ModuleType) -> Iterator[tuple[str, object]]:
    """Each under its own name, and as `module.name`."""
    home = module.__name__.rpartition(".")[2]
    for name, value in vars(module).items():
        if not name.startswith("__"):
            yield name, value
            if home:
                yield f"{home}.{name}", value
