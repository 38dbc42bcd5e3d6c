"""From a TOML file to a `Scenario`: keys and types. No code of the game's runs here."""

from __future__ import annotations

from os import PathLike

from gas import files
from gas.lab.scenario.model import VERSION, Scenario


def read(path: str | PathLike[str]) -> Scenario:
    """Read a scenario file. A mistake is a `FileError` that gives its line and key."""
    return files.load(path, Scenario, version=VERSION)
