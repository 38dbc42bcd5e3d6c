"""The arena as a server, a client and a replay all need it."""

from pathlib import Path

import cues
import gas
from abilities import shooter
from gas.scene import Scene

from .blows import note_blow
from .match import SELECTIONS, Match, Score, mud
from .referee import Referee

LEVELS = ("yard", "depot")

CODE = __name__ if __package__ == "gas_arena" else __file__
"""What a recording lists: the installed module, or a copy's file."""


def _referee(world: gas.World) -> Referee:
    return Scene.of(world).part(Referee)


_handlers = cues.handlers()
_handlers.on("Cue.Damage")(note_blow)

game = shooter.game(
    *(Path(__file__).parent / "levels" / f"{name}.toml" for name in LEVELS),
    uses=[mud],
    definitions=[Match, Score, *SELECTIONS],
    cues=_handlers,
    on_start=lambda server: _referee(server.world).start(),
    on_join=lambda player: _referee(player.world).welcome(player),
    on_tick=lambda server: _referee(server.world).tick(),
)
