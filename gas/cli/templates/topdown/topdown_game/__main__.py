"""`python -m topdown_game` plays alone, hosts or joins. `--help` lists the options."""

from gas.cli.playing import play
from topdown_game.game import game
from topdown_game.screen import window

if __name__ == "__main__":
    play(game, window)
