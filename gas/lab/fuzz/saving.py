"""Writing a failure as a scenario file."""

from __future__ import annotations

import itertools
import os
from os import PathLike
from pathlib import Path

import attrs

from gas._base.errors import FileError
from gas.lab.fuzz.campaign import Failure
from gas.lab.scenario.model import Scenario
from gas.lab.scenario.toml import dumps


def save(failure: Failure, folder: str | PathLike[str]) -> Path:
    note = (
        f"Seed {failure.seed} of {failure.scenario.place.path.name}, from `gas fuzz`: {failure.fault.message}"
    )
    return save_scenario(failure.scenario, Path(folder), f"seed-{failure.seed}", note)


def save_scenario(scenario: Scenario, folder: Path, label: str, note: str) -> Path:
    """Write a scenario in a folder, under a name that no other file has, and give its path."""
    check_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        load, level = (
            tuple(_seen_from(folder.resolve(), it) for it in entries)
            for entries in (scenario.load, scenario.level)
        )
        text = dumps(attrs.evolve(scenario, load=load, level=level, note=note[:1000]))
        for copy in itertools.count(1):
            path = folder / f"{scenario.place.path.stem}-{label}{f'-{copy}' * (copy > 1)}.toml"
            if _create(path, text.encode(errors="replace")):
                break
    except OSError as error:
        raise FileError(folder, f"cannot write there: {error.strerror}") from None
    return path


def check_folder(folder: Path) -> None:
    """Refuse a folder that could not be made or written in, without making it."""
    existing = next(it for it in (folder, *folder.absolute().parents) if os.path.lexists(it))
    if not existing.is_dir():
        raise FileError(existing, "this is no folder, so a failure cannot be written in it")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise FileError(existing, "this folder cannot be written in")


def _create(path: Path, data: bytes) -> bool:
    """Write a new file. One that already has the same content counts as written."""
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    return True


def _seen_from(folder: Path, entry: str) -> str:
    """A relative path survives moving the whole project. A module's name stays as it is."""
    if not os.path.isabs(entry):
        return entry
    try:
        return Path(os.path.relpath(entry, folder)).as_posix()
    except ValueError:  # on another drive
        return Path(entry).as_posix()
