"""A game's files, packed for a machine that does not have them."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import attrs

from gas.errors import UsageError
from gas.files.places import Place
from gas.lab.fuzz.plan import Plan
from gas.lab.scenario.code import _PREFIX
from gas.lab.scenario.game import Game

__all__ = ["Parcel", "pack"]

MAX_BYTES = 2**26


@attrs.frozen
class Parcel:
    plan: Plan
    root: str
    """The folder that holds the files, on the machine that packed them."""
    files: dict[str, bytes]
    load: dict[str, str]
    """The name among `files` of each entry of the scenario's `load` that is a file."""

    def unpack(self, folder: Path) -> Plan:
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        scenario = self.plan.scenario
        load = tuple(str(folder / self.load[it]) if it in self.load else it for it in scenario.load)
        moved = attrs.evolve(scenario, load=load, place=Place(folder / "scenario.toml"))
        return attrs.evolve(self.plan, scenario=moved)


def pack(plan: Plan) -> Parcel:
    """Take what the game reads from its own folder as it loads, and the modules that it could import later.

    Call it in a worker that is about to end, since an audit hook cannot be removed.
    """
    opened: list[Any] = []
    sys.addaudithook(lambda event, arguments: opened.append(arguments[0]) if event == "open" else None)
    code = [it for it in Game(plan.scenario).code if isinstance(it, Path)]
    read = {Path(os.path.abspath(os.fsdecode(it))) for it in tuple(opened) if not isinstance(it, int)}
    modules = (module for name, module in sys.modules.items() if name.startswith(_PREFIX))
    folders = {Path(folder) for module in modules for folder in getattr(module, "__path__", ())}
    root = Path(os.path.commonpath([plan.scenario.place.path.parent.resolve(), *folders]))
    libraries = (Path(sys.prefix), Path(__file__).parents[2])
    paths = {it for it in read if it.is_relative_to(root) and not any(map(it.is_relative_to, libraries))}
    while folders:
        folder = folders.pop()
        paths.update(folder.glob("*.py"))
        folders.update(it.parent for it in folder.glob("*/__init__.py") if not it.parent.is_symlink())
    files = sorted(path for path in paths if path.is_file())
    if (size := sum(path.stat().st_size for path in files)) > MAX_BYTES:
        raise UsageError(
            f"the game's files take {size:,} bytes, and at most {MAX_BYTES:,} are sent to a cluster; "
            "install it on the workers, and name its modules under `load`"
        )
    return Parcel(
        plan,
        str(root),
        {path.relative_to(root).as_posix(): path.read_bytes() for path in files},
        {str(path): path.relative_to(root).as_posix() for path in code},
    )
