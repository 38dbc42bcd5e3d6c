"""What keeping the players in a file adds to a server's tick."""

import statistics
import tempfile
from pathlib import Path

import gas
from benchmarks.measure import Line, frozen_heap, timed
from benchmarks.network import Bolt, Vitals
from benchmarks.saves import EFFECTS, Stats
from gas.net.link import NoLink


def on_join(player):
    player.spawn(attributes=[Vitals, Stats], abilities=[Bolt])


def on_tick(server):
    for number, player in enumerate(server.players):
        player.actors[0].set_base(Stats.mana, server.ticks)
        if (server.ticks + number) % 31 == 0:
            player.actors[0].activate(Bolt)


def added_seconds(path):
    """For each tick. Every actor casts twice a second, changes at each tick, and has a burn from another."""
    game = gas.net.Game(gas.Catalog(Vitals, Stats, Bolt, *EFFECTS), on_join, on_tick=on_tick)
    server = gas.net.Server(game, seed=0)
    with gas.net.StateFile(path) as state:
        state.keep(server)
        roster = server._roster
        for number in range(64):
            roster.admit(server.connect(NoLink()), f"player {number}", str(number), None, None)
        actors = server.world.actors
        for number, actor in enumerate(actors):
            for effect in EFFECTS:
                actor.apply(effect, source=actors[number - 1] if effect.name == "burn" else None)
        seconds, end_tick = [], roster.keeper.end_tick
        roster.keeper.end_tick = lambda: seconds.extend(timed(end_tick, 1))
        with frozen_heap():
            for _ in range(580):
                server.tick()
    return seconds


def state(scale):
    with tempfile.TemporaryDirectory() as folder:
        seconds = added_seconds(Path(folder, "players.db"))
    mean, worst, most = statistics.fmean(seconds) * 1e3, max(seconds) * 1e3, 2 * scale
    measured = f"{worst:.2f} ms, mean {mean:.2f} ms"
    yield Line(
        "The most that --state adds to a tick, 64 players", measured, "", f"{most:.2f} ms", worst <= most
    )
