"""A lab's rules of visibility as plain data, and back. Only a `rule` is code, and it goes by its name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gas._base.errors import DataError
from gas._core.catalog import Catalog, identify
from gas._definitions.visibility import Visibility

_SECRETS = ("team_only", "server_only")


def as_listed(rules: Visibility) -> dict[str, object]:
    return {
        "radius": rules.radius,
        "margin": rules.margin,
        "hidden_by": list(map(str, rules.hidden_by)),
        "revealed_by": list(map(str, rules.revealed_by)),
        **{
            key: [
                ["tag", str(it)] if isinstance(it, str) else list(identify(it)) for it in getattr(rules, key)
            ]
            for key in _SECRETS
        },
        "rule": _name_of(rules.rule),
    }


def from_listed(listed: Mapping[str, Any], catalog: Catalog, held: list[object]) -> Visibility:
    """`held` is what the code has at its top level."""
    in_code = [it for it in held if isinstance(it, Visibility)]
    if same := [it for it in in_code if as_listed(it) == listed]:
        return same[0]
    given = dict(listed)
    for key in _SECRETS:
        given[key] = [name if kind == "tag" else catalog.find(kind, name) for kind, name in listed[key]]
    if (name := listed["rule"]) is not None:
        functions = filter(callable, (*(it.rule for it in in_code), *held))
        given["rule"] = next((it for it in functions if _name_of(it) == name), None)
        if given["rule"] is None:
            raise DataError(f"the code given holds no `rule` named {name!r}")
    return Visibility(**given)


def _name_of(rule: object) -> str | None:
    return None if rule is None else getattr(rule, "__qualname__", type(rule).__qualname__)
