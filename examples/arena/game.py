"""The arena as a server, a client and a replay all need it."""

from pathlib import Path

import cues
from abilities import shooter
from gas.net import Player, Server
from gas.scene import Scene

from .blows import note_blow
from .match import SELECTIONS, Match, Score, contestant, mud
from .referee import Referee

LEVELS = ("yard", "depot")

CODE = __name__ if __package__ == "gas_arena" else __file__
"""What a recording lists: the installed module, or a copy's file."""


def _referee(server: Server) -> Referee:
    return Scene.of(server.world).part(Referee)


def _welcome(player: Player) -> None:
    actor = player.spawn(**contestant())
    Scene.of(actor).part(Referee).welcome(actor)


_handlers = cues.handlers()
_handlers.on("Cue.Damage")(note_blow)

game = shooter.game(
    *(Path(__file__).parent / "levels" / f"{name}.toml" for name in LEVELS),
    uses=[mud],
    definitions=[Match, Score, *SELECTIONS],
    cues=_handlers,
    on_start=lambda server: _referee(server).start(),
    on_join=_welcome,
    on_tick=lambda server: _referee(server).tick(server),
)
