"""Maps from the Tiled editor.

`documents` reads both of its formats into one kind of node. `tiles` and `shapes` turn those into geometry, `roles`
says what each name means, and `reader` walks the layers.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from types import ModuleType

from gas._base.clock import tick_length
from gas._base.errors import DefinitionError, FileError, UsageError, finite
from gas._core.catalog import Catalog, NamedEffects
from gas._definitions.effect import Effect
from gas.topdown.map import Map, Placeable, Spawner
from gas.topdown.tiled.documents import Documents
from gas.topdown.tiled.reader import Reader


def load_map(
    path: str | PathLike[str],
    *uses: object,
    kinds: Mapping[str, Spawner] | None = None,
    unit: float | None = None,
    tick_rate: int = 60,
) -> Map:
    """Read a Tiled `.tmx` or `.tmj` file as a `Map`. A mistake is a `FileError` with its line, or its layer and object.

    `uses` hold the effects and `placeable`s that it names: those themselves, catalogs, modules or mappings.
    `unit` is how many pixels make one unit of the map. By default that is a tile's width.
    """
    if not isinstance(path, str | PathLike):
        raise UsageError(f"the first argument of load_map is a file's path, not {path!r}")
    if unit is not None and finite("`unit`", unit) <= 0:
        raise UsageError(f"`unit` is how many pixels make one unit, so it is above 0, not {unit!r}")
    if not all(isinstance(kind, str) and callable(it) for kind, it in (kinds or {}).items()):
        raise UsageError("`kinds` gives, for the name of each kind of actor, the function that spawns one")
    tick_length(tick_rate)
    if not os.path.isabs(path) and not os.path.lexists(path):
        raise FileError(
            path, "there is no such file in the current folder; in a module, start from Path(__file__)"
        )
    given = list(_opened(uses))
    catalog = Catalog(*(it for it in given if not isinstance(it, Placeable)))
    effects = {it.name: it for it in catalog if isinstance(it, Effect)}
    spawners = _spawners_in(given, kinds or {})
    documents = Documents()
    reader = Reader(documents, Path(path), effects, spawners, unit)
    map = reader.read(tick_rate)
    map._files, map._unit = documents.paths, unit
    return map


def _opened(uses: Iterable[object]) -> Iterator[object]:
    """A list stands for its items. A mapping of variables, such as `globals()`, is read as a module is."""
    for each in uses:
        if isinstance(each, list | tuple):
            yield from _opened(each)
        elif isinstance(each, Mapping) and not isinstance(each, NamedEffects):
            module = ModuleType("")
            vars(module).update((str(name), it) for name, it in each.items())
            yield module
        else:
            yield each


def _spawners_in(uses: Iterable[object], chosen: Mapping[str, Spawner]) -> dict[str, Spawner]:
    """A module's are at its top level, or in a list or tuple there. Those `chosen` win."""
    found = dict(chosen)
    for each in uses:
        for value in vars(each).values() if isinstance(each, ModuleType) else (each,):
            for it in value if isinstance(value, list | tuple) else (value,):
                if (
                    isinstance(it, Placeable)
                    and it.kind not in chosen
                    and found.setdefault(it.kind, it) != it
                ):
                    raise DefinitionError(f"two different functions place the kind {it.kind!r}; rename one")
    return found
