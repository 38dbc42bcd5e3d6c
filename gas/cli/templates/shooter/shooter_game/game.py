"""The match. It draws nothing, so tests and `gas serve shooter_game.game` can run it."""

from pathlib import Path

from abilities import shooter
from gas_arena.deathmatch import deathmatch
from shooter_game.weapons import Armory

HERE = Path(__file__).parent

game = deathmatch(HERE / "court.toml", offered=shooter.load_classes(HERE / "classes.toml", Armory), kills=10)
