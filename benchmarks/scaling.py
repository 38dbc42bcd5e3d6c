"""A server's tick against a hand-written one, and as its world grows."""

import math
import random
import statistics

import gas
from benchmarks import floor_net
from benchmarks.measure import Line, frozen_heap, timed, timing
from benchmarks.network import Bolt, Vitals, casting


def measure(lab, players, seconds):
    """The mean tick in seconds, and the bytes a second to each client."""
    before, ticks = sum(it.down.bytes_sent for it in players), timing(lab.server)
    with frozen_heap():
        lab.run(seconds)
    return statistics.fmean(ticks), (sum(it.down.bytes_sent for it in players) - before) / len(
        players
    ) / seconds


def net_floor(scale):
    server, floor = floor_net.Server(64), []
    for _ in range(600):
        floor_net.feed(server)
        floor += timed(server.tick, 1)
    lab = gas.Lab(rtt=0.1, trace=False)
    for number in range(64):
        lab.spawn(f"idle {number}", [Vitals], wait=False)
    (ours, rate), least = measure(lab, casting(lab, 64), 5), statistics.fmean(floor)
    what, ratio = "A server's tick: 64 players casting", ours / least
    yield Line(what, f"{ours * 1e3:.2f} ms, {ratio:.1f}x", f"floor {least * 1e3:.2f} ms", "6x", ratio <= 6)
    yield Line("  bytes down to each client", f"{rate / 1e3:.2f} kB/s", "", "2.1 kB/s", rate <= 2100)


class Crowd:
    """Players and idle actors on a square, in which a player away from the edges sees 25 players."""

    def __init__(self, players, idle):
        self.lab, self._random = (
            gas.Lab(rtt=0.1, trace=False, visibility=gas.Visibility(radius=30)),
            random.Random(1),
        )
        self._side = math.sqrt(players / 25 * math.pi) * 30
        # Only as many stand among the players as let each see 200. The rest stand beyond them.
        for number in range(idle):
            self.lab.spawn(
                f"idle {number}", [Vitals, self._place(0 if number < 8 * players else 2)], wait=False
            )
        self.players = self.join(players, "player")
        self.lab.settle()
        for number, player in enumerate(self.players):
            player.client.press("cast")
            if number * 30 // players != (number + 1) * 30 // players:
                self.lab.step()
        self.lab.run(1)

    def join(self, count, name):
        return [
            self.lab.join(f"{name} {n}", [Vitals, self._place(0)], [Bolt], wait=False) for n in range(count)
        ]

    def seen(self):
        return statistics.fmean(
            sum(it.name.startswith("player") for it in each.world.actors) for each in self.players
        )

    def _place(self, squares_away):
        return gas.Placement(
            position=tuple((self._random.random() + squares_away) * self._side for _ in "xy")
        )


def crowd(scale):
    results = []
    for players, idle in ((64, 2500), (256, 10_000)):
        world = Crowd(players, idle)
        tick, rate = measure(world.lab, world.players, 2)
        results.append((tick / players, rate))
        what = f"{players} players among {idle:,} actors, each seeing {world.seen():.0f} players"
        yield Line(what, f"{tick * 1e3:.2f} ms, {rate / 1e3:.2f} kB/s")
    time, size = (large / small for small, large in zip(*results, strict=True))
    yield Line("  time for each player, 256 against 64", f"{time:.2f}x", "", "1.3x", time <= 1.3)
    yield Line("  bytes for each client", f"{size:.2f}x", "", "1.2x", size <= 1.2)
    ticks, guests = timing(world.lab.server), world.join(16, "guest")
    with frozen_heap():
        world.lab.run(1)
    assert all(len(guest.world.actors) > 25 for guest in guests)
    worst = max(ticks) / tick
    yield Line(
        "  the longest tick when 16 more join at once", f"{worst:.1f}x the usual", "", "3x", worst <= 3
    )
