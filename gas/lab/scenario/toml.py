"""From a TOML file to a `Scenario`, and back. Reading checks keys and types, and runs none of the game's code."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from gas import files
from gas._base.errors import FileError
from gas.lab.scenario.model import VERSION, Scenario, Span


def read(path: str | PathLike[str]) -> Scenario:
    """Read a scenario file. A mistake is a `FileError` that gives its line and key."""
    if Path(path).suffix == ".py":
        raise FileError(path, "this is Python; a scenario is a TOML file that names it under `load`")
    return files.load(path, Scenario, version=VERSION)


def dumps(scenario: Scenario) -> str:
    """Text that reads back as the same scenario. Keys at their defaults are left out, and `load` is kept."""
    top: dict[str, Any] = {"version": scenario.version} | attrs.asdict(
        scenario, filter=_is_given, value_serializer=_plain
    )
    # tomli-w would put short steps inline, above the players, and a user could then not append a [[step]].
    entries = [
        f"[[{key}]]\n" + tomli_w.dumps({key: table}).removeprefix(f"[{key}]\n")
        for key in ("step", "expect")
        for table in top.pop(key, ())
    ]
    return "\n".join([tomli_w.dumps(top), *entries])


def _is_given(field: Any, value: object) -> bool:
    default = field.default.factory() if hasattr(field.default, "factory") else field.default
    return bool(field.eq and value != default)


def _plain(owner: type, field: Any, value: object) -> object:
    return {"from": float(value), "to": value.latest} if isinstance(value, Span) else value
