"""A lab's settings as plain data, and the lab that they make again."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from types import NoneType
from typing import Any

import attrs

from gas._base.errors import UsageError
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import OpenSpace, Space
from gas._definitions.tag_registry import TagRegistry
from gas._state.codec import expect
from gas.lab.lab import Lab
from gas.net import Game, Limits


class _ReplayedLab(Lab):
    _begins = False


def levels_of(game: Game, recording: str | PathLike[str]) -> dict[str, object]:
    if not isinstance(game.space, Scenery):
        return {}
    from gas.lab.recording import levels

    return {"levels": levels.as_listed(game.space, recording)}


def settings_of(lab: Lab, recording: str | PathLike[str]) -> dict[str, object]:
    """The network is not among them, since each join gives its own."""
    if type(lab.seed) is not int:
        raise UsageError(f"a recorded lab's seed is a whole number, not {lab.seed!r}")
    tags, space = lab._game.tags, lab._game.space
    return {
        "seed": str(lab.seed),  # it need not fit 64 bits
        "tick_rate": lab.tick_rate,
        "host": lab.host,
        "limits": attrs.asdict(lab.server.limits),
        "tags": None if tags is None else {"tags": list(tags), "redirects": tags._redirects},
        "space": None if space is None or type(space) is OpenSpace else type(space).__name__,
        "cues": lab._game.cues is not None,
        **levels_of(lab._game, recording),
    }


def lab_from(
    settings: Mapping[str, Any], catalog: Catalog, cues: CueHandlers | None, space: Space | Scenery | None
) -> Lab:
    tags = settings["tags"]
    return _ReplayedLab(
        seed=int(expect(settings["seed"], str)),
        tick_rate=settings["tick_rate"],
        host=expect(settings["host"], str, NoneType),
        limits=Limits(**settings["limits"]),
        tags=None if tags is None else TagRegistry(tags["tags"], redirects=tags["redirects"]),
        catalog=catalog,
        cues=cues,
        space=space,
        trace=False,
    )
