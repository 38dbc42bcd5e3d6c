"""`python -m shooter_game` plays against bots, hosts or joins. `--help` lists the options."""

from gas_arena.command import play
from shooter_game.game import game
from shooter_game.screen import window

if __name__ == "__main__":
    play(game, window)
