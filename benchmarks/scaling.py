"""A server's tick against a hand-written one, and the cost of news as a world or an actor grows."""

import math
import random
import statistics

import gas
from benchmarks import floor_net
from benchmarks.measure import Line, frozen_heap, timed, timing
from benchmarks.network import Bolt, Vitals, casting
from gas.lab.lab import simulation_of
from gas.net import Client, Game, Server


def sent_to(players):
    return statistics.fmean(it.down.bytes_sent for it in players)


def net_floor(scale):
    """The two take turns, for a third of a second each."""
    theirs, floor = floor_net.Server(64), []
    lab = gas.Lab(rtt=0.1, trace=False)
    for number in range(64):
        lab.spawn(f"idle {number}", [Vitals], wait=False)
    players = casting(lab, 64)
    before, ticks = sent_to(players), timing(lab.server)
    with frozen_heap():
        for _ in range(15):
            lab.run(1 / 3)
            for _ in range(20):
                floor_net.feed(theirs)
                floor += timed(theirs.tick, 1)
    ours, least, rate = statistics.fmean(ticks), statistics.fmean(floor), (sent_to(players) - before) / 5
    what, ratio = "A server's tick: 64 players casting, in the lab", ours / least
    yield Line(what, f"{ours * 1e3:.2f} ms, {ratio:.1f}x", f"floor {least * 1e3:.2f} ms", "6x", ratio <= 6)
    yield Line("  bytes down to each client", f"{rate / 1e3:.2f} kB/s", "", "2.1 kB/s", rate <= 2100)
    ours, least = alone()
    what = "  the same bytes in and out, with no clients or simulated links in the process"
    yield Line(what, f"{ours * 1e3:.2f} ms, {ours / least:.1f}x", f"floor {least * 1e3:.2f} ms")


class Outbox(list):
    backlog = 0

    def send(self, data, reliable):
        self.append(data)


def alone():
    """Play once with clients, and then feed another server what they sent, as the floor is fed."""
    game = Game(gas.Catalog(Vitals, Bolt), on_join=lambda player: player.spawn(None, [Vitals], [Bolt]))

    def serve():
        server, downs = Server(game, seed=1), [Outbox() for _ in range(64)]
        return server, downs, [server.connect(down) for down in downs]

    def deliver(batches, ends):
        for batch, end in zip(batches, ends, strict=True):
            for data in batch:
                end.receive(data)

    (server, downs, ends), ups, inputs = serve(), [Outbox() for _ in range(64)], []
    clients = [Client(f"player {number}", up, game) for number, up in enumerate(ups)]
    for tick in range(420):
        if 20 <= tick < 84:
            clients[tick - 20].actors[0].press("cast")
        [client.flush() for client in clients]
        inputs.append([list(up) for up in ups])
        deliver(ups, ends)
        server.tick()
        deliver(downs, clients)
        [client.tick() for client in clients]
        [box.clear() for box in (*ups, *downs)]
    (server, downs, ends), theirs, ticks, floor = serve(), floor_net.Server(64), [], []
    with frozen_heap():
        for start in range(0, 420, 20):
            for batches in inputs[start : start + 20]:
                deliver(batches, ends)
                ticks += timed(server.tick, 1)
                [down.clear() for down in downs]
            for _ in range(20):
                floor_net.feed(theirs)
                floor += timed(theirs.tick, 1)
    assert all(actor[Vitals.mana] <= Vitals.mana.default - 300 for actor in server.world.actors)
    return statistics.fmean(ticks[120:]), statistics.fmean(floor[120:])


class Crowd:
    """Players and idle actors on a square, in which a player sees 25 players and 200 other actors on average."""

    def __init__(self, players, idle):
        self.lab = gas.Lab(rtt=0.1, trace=False, visibility=gas.Visibility(radius=30))
        self._random, self._side = random.Random(1), 60.0
        while players * self._share_in_range() > 24:
            self._side += 1
        # Only as many stand among the players as let each see 200. The rest stand beyond them.
        among = 200 / self._share_in_range()
        for number in range(idle):
            self.lab.spawn(f"idle {number}", [Vitals, self._place(0 if number < among else 2)], wait=False)
        self.players = self.join(players, "player")
        self.lab.settle()
        for number, player in enumerate(self.players):
            player.client.press("cast")
            if number * 30 // players != (number + 1) * 30 // players:
                self.lab.step()
        self.lab.run(0.5)
        self.ticks = timing(self.lab.server)

    def join(self, count, name):
        return [
            self.lab.join(f"{name} {n}", [Vitals, self._place(0)], [Bolt], wait=False) for n in range(count)
        ]

    def seen(self):
        names = [it.name for each in self.players for it in each.world.actors]
        players = sum(name.startswith("player") for name in names) / len(self.players)
        return f"{players:.0f} players and {len(names) / len(self.players) - players:.0f} others"

    def walk(self, tick):
        """Each goes round a circle at 5 m/s, and its place is replicated 20 times a second."""
        for number, player in enumerate(self.players):
            if (tick + number) % 3 == 0:
                (x, y), angle = player.server[gas.Placement.position], number + tick / 120
                player.server.set(gas.Placement.position, (x + math.cos(angle) / 4, y + math.sin(angle) / 4))
        self.lab.step()

    def _share_in_range(self):
        """The chance that two points of the square are within the radius."""
        x = 30 / self._side
        return math.pi * x**2 - 8 / 3 * x**3 + x**4 / 2

    def _place(self, squares_away):
        return gas.Placement(
            position=tuple((self._random.random() + squares_away) * self._side for _ in "xy")
        )


def crowd(scale):
    worlds = small, large = Crowd(64, 2500), Crowd(256, 10_000)
    for how, step in (("standing", lambda world, tick: world.lab.step()), ("walking", Crowd.walk)):
        before = [sent_to(world.players) for world in worlds]
        with frozen_heap():
            for world in worlds:
                world.ticks.clear()
            for start in range(0, 90, 10):  # the two take turns
                [step(world, tick) for world in worlds for tick in range(start, start + 10)]
        times = [statistics.fmean(world.ticks) for world in worlds]
        rates = [(sent_to(world.players) - sent) / 1.5 for world, sent in zip(worlds, before, strict=True)]
        for world, time, rate in zip(worlds, times, rates, strict=True):
            what = f"{len(world.players)} players {how}, each seeing {world.seen()}"
            yield Line(what, f"{time * 1e3:.2f} ms, {rate / 1e3:.2f} kB/s")
        time, size = times[1] / times[0] * len(small.players) / len(large.players), rates[1] / rates[0]
        yield Line("  time for each player, 256 against 64", f"{time:.2f}x", "", "1.3x", time <= 1.3)
        yield Line("  bytes for each client", f"{size:.2f}x", "", "1.2x", size <= 1.2)
        if how == "standing":
            yield joining(large, times[1])


def joining(world, usual):
    world.ticks.clear()
    guests = world.join(16, "guest")
    with frozen_heap():
        world.lab.run(0.8)
    assert all(len(guest.world.actors) > 50 for guest in guests)
    worst = max(world.ticks) / usual
    for guest in guests:
        world.lab.disconnect(guest)
    return Line(
        "  the longest tick when 16 more join at once", f"{worst:.1f}x the usual", "", "3x", worst <= 3
    )


def many_effects(scale):
    """Each effect has a modifier and a tag of its own."""
    buffs = [
        gas.Effect(
            f"buff {n}",
            3600,
            modifiers=[gas.Modifier(Vitals.max_health, "add", 1)],
            granted_tags=f"Buff.N{n}",
        )
        for n in range(1000)
    ]
    mark = gas.Effect(
        "mark", 3600, modifiers=[gas.Modifier(Vitals.mana, "add", 1)], granted_tags="State.Marked"
    )
    changes = {
        "an attribute": lambda actor, turn: actor.set_base(Vitals.health, turn % 50),
        "an effect that comes or goes": lambda actor, turn: (
            actor.remove(mark) if turn % 2 else actor.apply(mark)
        ),
    }
    labs = []
    for count in (10, 1000):
        lab = gas.Lab(trace=False)
        alice = lab.join("alice", [Vitals])
        [alice.server.apply(buff) for buff in buffs[:count]]
        lab.settle()
        labs.append((lab, alice, timing(simulation_of(lab).links[0].client), timing(lab.server)))
    for what, change in changes.items():
        for turn in range(300):
            for lab, alice, *_ in labs:
                change(alice.server, turn)
                lab.step()
        for machine, column in (("its owner's client", 2), ("the server", 3)):
            few, many = (statistics.fmean(lab[column][-280:]) for lab in labs)
            target = ("2x", many <= 2 * few) if column == 2 else ()
            measured = f"{many * 1e6:.0f} us, {many / few:.2f}x"
            yield Line(
                f"With 1,000 effects, {what}, on {machine}", measured, f"with 10, {few * 1e6:.0f} us", *target
            )
