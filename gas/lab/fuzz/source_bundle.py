"""A game's files, packed for a machine that does not have them."""

from __future__ import annotations

import os
import sys
import tomllib
from pathlib import Path
from typing import Any

import attrs

from gas._base.errors import UsageError
from gas.files import text
from gas.files.places import Place
from gas.files.structure import structure
from gas.lab.blame import GAME_PREFIX
from gas.lab.fuzz.choices import ActorChoices
from gas.lab.fuzz.plan import Plan
from gas.lab.scenario.game import Game
from gas.lab.scenario.levels import level_paths
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.toml import dumps

MAX_BYTES = 2**26
_READ_LATER = ("*.py", "data/**/*.toml", "levels/**/*.toml")


@attrs.frozen
class SourceBundle:
    """A scenario with its game's files. It holds no `Path`, since one system's cannot be unpickled on another."""

    scenario: str
    """As TOML."""
    choices: dict[str, ActorChoices] | None
    root: str
    """The folder that holds the files, on the machine that packed them."""
    files: dict[str, bytes]
    named: dict[str, str]
    """The name among `files` of each entry of the scenario's `load` and `level` that is a file."""

    def unpack(self, folder: Path) -> Plan:
        """Write the files under a folder, and give the plan with its paths pointing there."""
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        place = Place(folder / "scenario.toml")
        scenario = structure(tomllib.loads(self.scenario), Scenario, place)
        load, level = (
            tuple(str(folder / self.named[it]) if it in self.named else it for it in entries)
            for entries in (scenario.load, scenario.level)
        )
        return Plan(attrs.evolve(scenario, load=load, level=level, place=place), self.choices)


def pack(plan: Plan) -> SourceBundle:
    """Take what the game reads as it loads, and the modules, levels and data that it could read later.

    Call it in a worker that is about to end, since an audit hook cannot be removed.
    """
    opened: dict[Path, bool] = {}
    """Each file opened so far, and whether gas opened it for the game, as it does a level or a data file."""

    def note_open(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = Path(os.path.abspath(os.fsdecode(arguments[0])))
            opened[path] = opened.get(path) or sys._getframe(1).f_globals is vars(text)

    sys.addaudithook(note_open)
    scenario = plan.scenario
    named = [it for it in Game(scenario).code if isinstance(it, Path)] + level_paths(scenario)
    modules = (module for name, module in sys.modules.items() if name.startswith(GAME_PREFIX))
    folders = {Path(folder) for module in modules for folder in getattr(module, "__path__", ())}
    home = _folder_above([scenario.place.path.parent.resolve(), *folders])
    libraries = [Path(sys.prefix), *(it for it in _installed() if not home.is_relative_to(it))]
    read = [path for path, by_gas in tuple(opened.items()) if by_gas or path.is_relative_to(home)]
    paths = {*named, *(it for it in read if not any(map(it.is_relative_to, libraries)))}
    root = _folder_above([home, *(it.parent for it in paths)])
    while folders:
        folder = folders.pop()
        paths.update(path for pattern in _READ_LATER for path in folder.glob(pattern))
        folders.update(it.parent for it in folder.glob("*/__init__.py") if not it.parent.is_symlink())
    files = sorted(path for path in paths if path.is_file())
    if (size := sum(path.stat().st_size for path in files)) > MAX_BYTES:
        raise UsageError(
            f"the game's files take {size:,} bytes, and at most {MAX_BYTES:,} are sent to a cluster; "
            "install it on the workers, and name its modules under `load`"
        )
    return SourceBundle(
        dumps(scenario),
        plan.choices,
        str(root),
        {path.relative_to(root).as_posix(): path.read_bytes() for path in files},
        {str(path): path.relative_to(root).as_posix() for path in named},
    )


def _folder_above(folders: list[Path]) -> Path:
    if len(drives := sorted({folder.drive.upper() for folder in folders})) > 1:
        raise UsageError(
            f"the game's files are on {' and '.join(drives)}; put them on one drive to send them"
        )
    return Path(os.path.commonpath(folders))


def _installed() -> list[Path]:
    """The folders of the packages that were imported in the usual way, which a worker has too."""
    tops = (it for name, it in sys.modules.items() if "." not in name and not name.startswith(GAME_PREFIX))
    return [Path(folder) for module in tops for folder in getattr(module, "__dict__", {}).get("__path__", ())]
