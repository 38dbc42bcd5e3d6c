"""What the server and its clients share. Serve it with `gas serve basic_game.game --state players.db`."""

import gas
from basic_game import abilities


def on_join(player: gas.net.Player) -> None:
    """A new player's hero. With `--state`, a returning player's save is then loaded into it."""
    player.spawn(attributes=[abilities.Vitals], abilities=[abilities.Fireball])


game = gas.net.Game(gas.Catalog(abilities), on_join=on_join)
