"""From the paths on a command line to one game's modules, scenarios and files of effects."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

import attrs

from gas._base.errors import FileError
from gas.files import MAX_BYTES
from gas.files.parsing import parse
from gas.files.text import read_text
from gas.graph.sources import Source, source_in
from gas.lab import scenario as scenarios
from gas.lab.loading import MAX_SOURCE_BYTES, holds_effects, load_code
from gas.lab.scenario.game import Game
from gas.lab.scenario.runner import prepare

_NOT_THE_GAME = re.compile(
    r"\..*|__pycache__|build|dist|tests?|test_.*\.py|.*_test\.py|conftest\.py|__main__\.py"
)
_IMPORTS_GAS = re.compile(r"^\s*(import|from) gas\b", re.MULTILINE)


@attrs.define
class Inputs:
    modules: list[ModuleType] = attrs.Factory(list)
    scripts: list[Source] = attrs.Factory(list)
    """Programs in a folder. They are read and never run."""
    scenarios: list[Game] = attrs.Factory(list)
    effect_files: dict[Path, list[ModuleType]] = attrs.Factory(dict)
    """Each with the modules whose definitions it can name. They are not loaded yet, as the code may do that."""


def load(paths: Sequence[Path]) -> Inputs:
    """Import the code of all the paths together, so that a module which several use is there once."""
    inputs, code = Inputs(), list[Path | str]()
    effect_files: dict[Path, list[Path | str]] = {}
    for path in paths:
        if not os.path.exists(path):
            raise FileError(path, "there is no such file or folder")
        is_folder = path.is_dir()
        files = list(_files_in(path)) if is_folder else [path]
        if not files:
            raise FileError(path, "this folder has no package, no code that imports gas, and no scenario")
        for file in files:
            if file.suffix == ".py":
                if is_folder and _is_script(source := source_in(str(file.resolve()))):
                    inputs.scripts.append(source)
                else:
                    code.append(file)
            elif file.suffix.lower() != ".toml":
                raise FileError(file, "expected Python code, a folder, a scenario or a TOML file of effects")
            elif "effects" in _keys_of(file):
                effect_files.setdefault(file.resolve(), code)
            else:
                game, *_ = prepare(scenarios.read(file))
                inputs.scenarios.append(game)
                its_code = [it for it in game.code if not holds_effects(it)]
                effect_files |= {Path(it): its_code for it in game.code if holds_effects(it)}
                code += its_code
    modules = dict(zip(entries := list(dict.fromkeys(code)), load_code(entries), strict=True))
    inputs.modules = list(modules.values())
    inputs.effect_files = {file: [modules[it] for it in named] for file, named in effect_files.items()}
    loaded = {getattr(it, "__file__", None) for it in modules_beside(inputs.modules)}
    inputs.scripts = [it for it in inputs.scripts if it.file not in loaded]
    return inputs


def modules_beside(modules: Sequence[ModuleType]) -> list[ModuleType]:
    """All that has been imported from the same top-level packages."""
    tops = {it.__name__.partition(".")[0] for it in modules}
    return [it for name, it in sorted(sys.modules.items()) if name.partition(".")[0] in tops and it]


def _files_in(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(it for it in folder.iterdir() if not _NOT_THE_GAME.fullmatch(it.name))
    except OSError as error:
        raise FileError(folder, f"the folder cannot be read: {error.strerror}") from None
    in_package = (folder / "__init__.py").is_file()
    for entry in entries:
        if entry.is_dir():
            if not (entry.is_symlink() or (entry / "pyvenv.cfg").exists()):
                yield from _files_in(entry)
        elif entry.suffix == ".py":
            if in_package or _IMPORTS_GAS.search(read_text(entry, max_bytes=MAX_SOURCE_BYTES)):
                yield entry
        elif entry.suffix == ".toml" and not _keys_of(entry).isdisjoint(("effects", "load")):
            yield entry


def _keys_of(file: Path) -> set[str]:
    """Its top-level keys. `effects` counts only if it holds a table for each effect, as a rig's settings do not."""
    tables = parse(file, read_text(file, max_bytes=MAX_BYTES))
    effects = tables.get("effects")
    is_of_effects = isinstance(effects, dict) and all(isinstance(it, dict) for it in effects.values())
    return set(tables) - (set() if is_of_effects else {"effects"})


def _is_script(source: Source) -> bool:
    """Whether importing it would start a program: its top level loops, opens something, or calls its own `main`."""
    own = {it.name for it in source.tree.body if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef)}
    for statement in source.tree.body:
        match statement:
            case ast.While() | ast.With() | ast.Raise():
                return True
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr="run" | "exit"))):
                return True
            case ast.Expr(value=ast.Call(func=ast.Name(id=name), args=[])) if name in own:
                return True
    return False
