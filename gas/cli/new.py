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
from gas.cli.schema import schema_text

_TEMPLATES = Path(__file__).with_name("templates")
"""Each folder here is a template. Its package is `NAME_game`, and that word is replaced wherever it stands."""
_FIRST_STEPS = {
    "basic": ("gas run scenarios/fireball.toml", "gas explore scenarios/stun.toml", "pytest"),
    "topdown": ("python -m topdown_game", "python -m topdown_game --rtt 0.2", "pytest"),
    "shooter": ("python -m shooter_game", "python -m shooter_game --rtt 0.2", "pytest"),
}
_SCHEMA_LINE = "#:schema ./effects.schema.json"
_TAKEN = {"gas", "gas_arena", "abilities", "attributes", "cues", "effects", "scenarios", "tests"}
"""Names that the game's package cannot have: gas, its kit and arena, and the new game's other folders."""


def new(
    folder: Annotated[Path, typer.Argument(help="Where to write it.", metavar="DIR", show_default=False)],
    template: Annotated[
        str, typer.Option(help=f"What to start from: {', '.join(_FIRST_STEPS)}.", metavar="NAME")
    ] = "basic",
) -> None:
    """Write a small game, with abilities, scenarios and tests. No file is ever overwritten."""
    if template not in _FIRST_STEPS:
        output.fail(f"there is no template {template!r}; choose from {', '.join(_FIRST_STEPS)}")
    try:
        package = _package_name(folder)
        files = {folder / name: text for name, text in _files_of(template, package).items()}
        for path in files:
            if os.path.lexists(path):
                output.fail(f"{path} exists, so nothing was written; choose a new folder")
            for parent in path.parents:
                if os.path.lexists(parent) and not parent.is_dir():
                    output.fail(f"{parent} is not a folder, so nothing was written")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        output.fail(f"{error.filename or folder} cannot be written: {error.strerror}")
    output.say("\n".join(f"wrote {path}" for path in files))
    where = f'"{folder}"' if os.name == "nt" else shlex.quote(str(folder))
    steps = [step.replace(f"{template}_game", package) for step in _FIRST_STEPS[template]]
    output.say("\n  ".join(["\nNext:", f"cd {where}", *steps]))


def _files_of(template: str, package: str) -> dict[Path, str]:
    """Each file's text, by its path in the new folder."""
    home, files = _TEMPLATES / template, {}
    for source in sorted(home.rglob("*"), key=Path.as_posix):
        name = source.relative_to(home)
        # An installer compiles the template's Python, and tools leave hidden caches.
        if source.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            path = Path(str(name).replace(f"{template}_game", package))
            files[path] = source.read_text("utf-8").replace(f"{template}_game", package)
            if files[path].startswith(_SCHEMA_LINE):
                files[path.with_name("effects.schema.json")] = schema_text()
    return files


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
