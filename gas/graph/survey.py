"""Everything that is known of a game, from the paths of its files."""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

import attrs

from gas._definitions.effect import Effect
from gas.graph import scenarios
from gas.graph.building import Builder
from gas.graph.contents import Contents
from gas.graph.graph import Graph
from gas.graph.inputs import Inputs, load
from gas.graph.model import Line
from gas.lab.loading import module_of_effects


@attrs.frozen
class Survey:
    graph: Graph
    contents: Contents
    loaded_together: list[set[str]]
    """The files of each scenario."""
    notes: list[str]


def survey(paths: Sequence[Path], *, run: bool = True) -> Survey:
    """With `run`, each scenario that is among the paths is run. One in a folder is only read."""
    with room_to_read():
        inputs = load(paths)
        contents = Contents(inputs.modules)
        for script in inputs.scripts:
            contents.sources[script.file] = script
            contents.own_files.add(script.file)
        for game in inputs.scenarios:
            contents.add(game.scenery, scenarios.line_of(game.scenario.place / "level"))
            contents.own_files.add(scenarios.line_of(game.scenario.place).file)
        _add_effect_files(contents, inputs)
        builder = Builder(contents)
        builder.add_game(inputs.scripts)
        for game in inputs.scenarios:
            scenarios.add_steps(builder, game)
    named = [it for it in inputs.scenarios if run and it.scenario.place.path in paths]
    notes = [note for game in named if (note := scenarios.add_run(builder, game))]
    return Survey(builder.finish(), contents, [set(map(str, it.code)) for it in inputs.scenarios], notes)


def _add_effect_files(contents: Contents, inputs: Inputs) -> None:
    """Load those that the code has not loaded itself. Each can name the effects of those before it."""
    loaded = {it.place.path.resolve(): line for it, line in contents.all(Effect) if it.place}
    contents.own_files |= {str(file) for file, line in loaded.items() if line.file in contents.own_files}
    earlier: list[ModuleType] = []
    for file, modules in inputs.effect_files.items():
        contents.own_files.add(str(file))
        if file not in loaded:
            earlier.append(module_of_effects(file, [*modules, *earlier]))
            contents.add(earlier[-1].effects, Line(str(file), 1))


@contextlib.contextmanager
def room_to_read() -> Iterator[None]:
    """Syntax trees are millions of objects that all stay alive, so scanning them for garbage only takes time.
    And the reader takes a few dozen frames for each call that it follows.
    """
    was_collecting, limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(limit + 2000)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()
