"""The arena as a server, a client and a replay all need it."""

from pathlib import Path

import gas
from attributes import Mobility
from gas.scene import Scene

from .blows import handlers
from .deathmatch import deathmatch
from .machines import Machines

CODE = __name__ if __package__ == "gas_arena" else __file__
"""What a recording lists: the installed module, or a copy's file."""

mud = gas.Effect(
    "mud",
    duration=gas.INFINITE,
    modifiers=[gas.Modifier(Mobility.move_speed, "multiply", 0.5)],
    granted_tags="State.Muddy",
)

game = deathmatch(
    *(Path(__file__).parent / "levels" / f"{name}.toml" for name in ("yard", "depot")),
    uses=[mud],
    cues=handlers(),
    on_start=lambda server: Scene.of(server.world).part(Machines),
    on_tick=lambda server: Scene.of(server.world).part(Machines).tick(),
)
