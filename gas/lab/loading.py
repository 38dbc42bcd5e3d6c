"""Loading a game's Python files, without letting them into the process's own imports.

Putting the game's folder on `sys.path` would let its `random.py` or `effects.py` hide ours, and would give a
second game the first one's modules. So each load makes private packages, whose modules get an `__import__`
that looks among their siblings.
"""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import itertools
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from gas._base.errors import DefinitionError, FileError
from gas._core.catalog import Catalog
from gas._effect_files import load_effects
from gas.files.text import read_text
from gas.lab.blame import GAME_PREFIX, blame
from gas.lab.discovery import variables_of

MAX_SOURCE_BYTES = 2**24

_NEVER_HIDDEN = sys.stdlib_module_names | {"gas", "attr", "attrs"}
_DOT = "/"
"""Stands for a dot in a file's name, which in a module's name would mean a package."""
_numbers = itertools.count(1)


def load_code(entries: Sequence[Path | str]) -> list[ModuleType]:
    """Give a module for each entry: a `Path` is a Python file or a file of effects, and a string a module's name.

    Files are run afresh by each call, from source. Any error is a `FileError` with the game's file and line.
    A file of effects can name what is in any of the Python, and the effects of the files before it.
    """
    code = [entry for entry in entries if not holds_effects(entry)]
    modules = dict(zip(code, _import_all(code), strict=True))
    for entry in entries:
        if entry not in modules:
            modules[entry] = module_of_effects(Path(entry), list(modules.values()))
    return [modules[entry] for entry in entries]


def holds_effects(entry: Path | str) -> bool:
    return isinstance(entry, Path) and entry.suffix.lower() == ".toml"


def module_of_effects(path: Path, earlier: list[ModuleType]) -> ModuleType:
    """As a module, the effects are found by whatever looks through a game's code."""
    catalogs = [value for _, value in variables_of(earlier) if isinstance(value, Catalog)]
    module = ModuleType(path.stem)
    try:
        vars(module).update(__file__=str(path), effects=load_effects(path, *earlier, *catalogs))
    except DefinitionError as error:  # the Python's own definitions clash
        raise FileError(path, str(error)) from None
    return module


def _import_all(entries: Sequence[Path | str]) -> list[ModuleType]:
    files = {entry: _checked(entry) for entry in entries if isinstance(entry, Path)}
    packages = _make_packages(list(files.values()))
    modules = []
    for entry in entries:
        try:
            if isinstance(entry, Path):
                root = next(root for root in packages if files[entry].is_relative_to(root))
                name = _module_name(packages[root], files[entry].relative_to(root))
            else:
                homes = (home_of(entry.partition(".")[0], package) for package in packages.values())
                name = next((f"{home}.{entry}" for home in homes if home), entry)
            modules.append(importlib.import_module(name))
        except (Exception, SystemExit) as error:
            raise blame(error, entry) from None
    return modules


def _checked(path: Path) -> Path:
    read_text(path, max_bytes=MAX_SOURCE_BYTES)
    if path.suffix != ".py":
        raise FileError(path, "a game's code must be in a .py file, and its effects in a .toml file")
    return path.parent.resolve() / path.name


def _make_packages(files: list[Path]) -> dict[Path, str]:
    """A package for each outermost folder, so that a file has one name however it is reached."""
    if files and _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    roots = {next((it for it in file.parents if not _is_package(it)), file.parent) for file in files}
    packages: dict[Path, str] = {}
    for root in sorted(roots):
        if not any(root.is_relative_to(outer) for outer in packages):
            name = packages[root] = f"{GAME_PREFIX}{next(_numbers)}"
            sys.modules[name] = importlib.util.module_from_spec(_folder_spec(name, root))
    return packages


def _module_name(package: str, relative: Path) -> str:
    parts = relative.parts[:-1] if relative.stem == "__init__" else (*relative.parts[:-1], relative.stem)
    return ".".join([package, *(part.replace(".", _DOT) for part in parts)])


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def source_of(folder: Path, name: str) -> Path | None:
    """The file of the package or module of this name in a folder, if there is one."""
    return next(filter(os.path.isfile, (folder / name / "__init__.py", folder / f"{name}.py")), None)


def _folder_spec(name: str, folder: Path) -> ModuleSpec:
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    return spec


def _enclosing(package: str) -> Iterator[tuple[str, Path]]:
    """A package and each one above it, with their folders."""
    while package:
        yield package, Path(sys.modules[package].__path__[0])
        package = package.rpartition(".")[0]


def home_of(name: str, package: str) -> str | None:
    """The private package in which code of `package` finds a top-level name, if it is the game's own."""
    if name in _NEVER_HIDDEN or not name:
        return None
    folders = list(_enclosing(package))
    for home, folder in folders:
        if not _is_package(folder) and source_of(folder, name):
            return home
    # As in Python, neither a module inside a package nor a bare folder hides what is installed.
    if name in sys.modules or importlib.util.find_spec(name):
        return None
    homes = (home for home, folder in folders if source_of(folder, name) or (folder / name).is_dir())
    return next(homes, None)


def _import(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    top, package = name.partition(".")[0], (globals or {}).get("__package__") or ""
    home = home_of(top, package) if level == 0 and package.startswith(GAME_PREFIX) else None
    if home is None:
        return builtins.__import__(name, globals, locals, fromlist or (), level)
    module = builtins.__import__(f"{home}.{name}", globals, locals, fromlist or ())
    return module if fromlist else sys.modules[f"{home}.{top}"]


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Never from bytecode, which goes stale when an edit keeps a file's size within one second."""
        return compile(read_text(self.path, max_bytes=MAX_SOURCE_BYTES), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith(GAME_PREFIX):
            return None
        folder, tail = Path(path[0]), name.rpartition(".")[2].replace(_DOT, ".")
        if (source := source_of(folder, tail)) is not None:
            return importlib.util.spec_from_file_location(name, source, loader=_Loader(name, str(source)))
        return _folder_spec(name, folder / tail) if (folder / tail).is_dir() else None
