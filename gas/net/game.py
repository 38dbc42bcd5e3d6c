"""A game, as a server and its clients both need to know it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import attrs

from gas._base.clock import tick_length
from gas._base.errors import UsageError
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._definitions.tag_registry import TagRegistry
from gas._prediction.limits import Limits
from gas.net.player import Player

if TYPE_CHECKING:
    from gas.net.server import Server


def _nothing(_: object) -> None:
    """The default callback."""


@attrs.frozen
class Game:
    """Its definitions and settings, and what the server does at its start and as players come and go."""

    catalog: Catalog
    on_join: Callable[[Player], object] = _nothing
    """Usually spawns the player's actor: `player.spawn(attributes=[...], abilities=[...])`."""
    on_leave: Callable[[Player], object] = _nothing
    """Runs before the player's actors are despawned."""
    on_start: Callable[[Server], object] = _nothing
    on_tick: Callable[[Server], object] = _nothing
    """Runs after the players' input, and before the tick's changes are sent."""
    tick_rate: int = 60
    limits: Limits = Limits()
    tags: TagRegistry | None = None
    cues: CueHandlers | None = None
    """They run on clients and on a listen host."""
    space: Space | Scenery | None = None

    def __attrs_post_init__(self) -> None:
        tick_length(self.tick_rate)
        if not isinstance(self.catalog, Catalog):
            raise UsageError(f"a game's first argument is a gas.Catalog, not {self.catalog!r}")
        if isinstance(self.space, Scenery):
            self.catalog.add(*self.space._definitions())
