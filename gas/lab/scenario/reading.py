"""From a TOML file to a `Scenario`: keys and types. No code of the game's runs here."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from gas import files
from gas._base.errors import FileError
from gas.lab.scenario.model import VERSION, Scenario


def read(path: str | PathLike[str]) -> Scenario:
    """Read a scenario file. A mistake is a `FileError` that gives its line and key."""
    if Path(path).suffix == ".py":
        raise FileError(path, "this is Python; a scenario is a TOML file that names it under `load`")
    return files.load(path, Scenario, version=VERSION)
