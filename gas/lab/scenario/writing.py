"""From a `Scenario` back to TOML."""

from __future__ import annotations

import json
from typing import Any

import attrs

from gas.files.places import quoted
from gas.lab.scenario.model import Scenario


def dumps(scenario: Scenario) -> str:
    """Text that reads back as the same scenario. Keys at their defaults are left out, and `load` is kept."""
    top: dict[str, Any] = {"version": scenario.version} | _given(scenario)
    tables: list[tuple[str, object]] = [("[network]", top.pop("network"))] if "network" in top else []
    for key in ("players", "actors"):
        tables += [(f"[{key}.{quoted(name)}]", table) for name, table in top.pop(key, {}).items()]
    for key in ("step", "expect"):
        tables += [(f"[[{key}]]", table) for table in top.pop(key, ())]
    blocks = [_pairs(top), *([heading, *_pairs(_given(table))] for heading, table in tables)]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _given(table: Any) -> dict[str, Any]:
    given = {}
    for field in attrs.fields(type(table)):
        default = field.default.factory() if hasattr(field.default, "factory") else field.default
        if field.eq and getattr(table, field.name) != default:
            given[field.name] = getattr(table, field.name)
    return given


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{quoted(key)} = {_value(value)}" for key, value in table.items()]


def _value(value: object) -> str:
    if attrs.has(type(value)):
        value = _given(value)
    if isinstance(value, dict):
        return "{ " + ", ".join(_pairs(value)) + " }" if value else "{}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)
