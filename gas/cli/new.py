"""`gas new`."""

from __future__ import annotations

import keyword
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from gas.cli import output

_TEMPLATES = Path(__file__).with_name("templates")
_FILES = {
    "README.md": "readme.txt",
    "pyproject.toml": "pyproject.txt",
    "$package/__init__.py": "package.txt",
    "$package/abilities.py": "abilities.txt",
    "$package/game.py": "game.txt",
    "scenarios/fireball.toml": "scenario.txt",
    "scenarios/stun.toml": "race.txt",
    "tests/test_fireball.py": "tests.txt",
}
_TAKEN = {"gas", "abilities", "attributes", "cues", "effects", "scenarios", "tests"}
"""Names that the game's package cannot have: gas, the kit's packages, and the new game's other folders."""


def new(
    folder: Annotated[Path, typer.Argument(help="Where to write it.", metavar="DIR", show_default=False)],
) -> None:
    """Write a small game, with an ability, scenarios and tests. No file is ever overwritten."""
    try:
        package = _package_name(folder)
        files = {folder / name.replace("$package", package): source for name, source in _FILES.items()}
        for path in files:
            if os.path.lexists(path):
                output.fail(f"{path} exists, so nothing was written; choose a new folder")
            for parent in path.parents:
                if os.path.lexists(parent) and not parent.is_dir():
                    output.fail(f"{parent} is not a folder, so nothing was written")
        for path, source in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write((_TEMPLATES / source).read_text("utf-8").replace("$package", package))
    except OSError as error:
        output.fail(f"{error.filename or folder} cannot be written: {error.strerror}")
    output.say("\n".join(f"wrote {path}" for path in files))
    where = f'"{folder}"' if os.name == "nt" else shlex.quote(str(folder))
    steps = (f"cd {where}", "gas run scenarios/fireball.toml", "gas explore scenarios/stun.toml", "pytest")
    output.say("\n  ".join(["\nNext:", *steps]))


def _package_name(folder: Path) -> str:
    """The folder's name, changed as far as it must be to import, and to hide no other module."""
    name = re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_") or "game"
    if name[0].isdigit():
        name = f"game_{name}"
    installed = (Path(entry, name) for entry in sys.path if entry.endswith("-packages"))
    hides = any(path.exists() or path.with_suffix(".py").exists() for path in installed)
    if hides or name in _TAKEN or name in sys.stdlib_module_names or keyword.iskeyword(name):
        name += "_game"
    return name
