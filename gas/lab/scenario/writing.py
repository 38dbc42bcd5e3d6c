"""From a `Scenario` back to TOML."""

from __future__ import annotations

from typing import Any

import attrs
import tomli_w

from gas.lab.scenario.model import Scenario


def dumps(scenario: Scenario) -> str:
    """Text that reads back as the same scenario. Keys at their defaults are left out, and `load` is kept."""
    top: dict[str, Any] = {"version": scenario.version} | attrs.asdict(scenario, filter=_is_given)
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
