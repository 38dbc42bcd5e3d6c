"""A top-down server's tick, and what a walking player sends."""

import math
from collections import defaultdict
from random import Random
from unittest.mock import patch

import gas
from benchmarks.measure import Line, budget, frozen_heap, timed, timing
from benchmarks.scaling import Outbox
from gas.net import Game, Server
from gas.net.session import Session
from gas.topdown import Map, Missile, Walker

SIDE, START = 150, 200


class Vitals(gas.AttributeSet):
    health = gas.Attribute(1e7)
    mana = gas.Attribute(1e7)


burn = gas.Effect("burn", modifiers=[gas.Modifier(Vitals.health, "add", -10)], cues="Cue.Burn")
bolt = Missile("bolt", burn, speed=12, range=30)


class Bolt(gas.Ability):
    cost = gas.Effect("bolt cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    cooldown = gas.Effect("bolt cooldown", 1, granted_tags="Cooldown.Bolt")

    async def activate(self):
        self.commit()
        bolt.launch(self, await self.wait_target(gas.Line(range=30)))


def ruins(random):
    """A square with 124 boxes in it: 500 walls."""
    walls = [[(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE), (0, 0)]]
    for cell in random.sample(range(225), 124):
        x, y = cell % 15 * 10 + 3, cell // 15 * 10 + 3
        east, north = x + random.uniform(1, 4), y + random.uniform(1, 4)
        walls.append([(x, y), (east, y), (east, north), (x, north), (x, y)])
    return Map(walls)


def parts(random):
    return [Vitals, Walker((random.randrange(15) * 10 + 1, random.uniform(1, SIDE - 1)))]


def think(actors, tick, random, has_sticks=False):
    """Each walks all the time, and casts so often that 200 missiles are in the air."""
    for number in range(tick % 30, len(actors), 30):
        walker, angle = Walker.of(actors[number]), random.uniform(0, math.tau)
        way = (math.cos(angle), math.sin(angle))
        if has_sticks and number % 2:
            walker.move(way)
        elif walker.goal is None:
            walker.go_to(
                [max(1, min(SIDE - 1, at + 15 * it)) for at, it in zip(walker.position, way, strict=True)]
            )
    for actor in actors[tick % 112 :: 112]:
        actor.aim = (random.uniform(0, SIDE), random.uniform(0, SIDE))
        actor.activate(Bolt)


def battle(rules):
    random, monsters = Random(1), []
    return Game(
        gas.Catalog(Vitals, Bolt, bolt),
        on_start=lambda server: monsters.extend(
            server.world.spawn("imp", parts(random), [Bolt]) for _ in range(200)
        ),
        on_join=lambda player: player.spawn(None, parts(random), [Bolt]),
        on_tick=lambda server: think(monsters * (server.ticks > START), server.ticks, random),
        space=ruins(random),
        visibility=rules,
    )


def join(lab):
    """The monsters begin once all have joined."""
    players = [lab.join(f"player {number}", wait=False) for number in range(64)]
    lab.settle()
    assert lab.server.ticks <= START
    lab.run((START - lab.server.ticks) / 60)
    return players


def play(lab, players, ticks, random):
    """Half of the players walk by stick, and half by click. It gives the mean count of missiles."""
    flying = 0
    for _ in range(ticks):
        think([it.client for it in players], lab.server.ticks + 88, random, has_sticks=True)
        lab.step()
        flying += len(Missile.in_flight(lab.server.world))
    return flying / ticks


def alone(rules):
    """Play once with clients, and time another server that is fed what they sent, with its caches to itself."""
    lab, random = gas.Lab(game=battle(rules), rtt=0.1, trace=False, seed=1), Random(2)
    inputs, numbers, receive = defaultdict(list), {}, Session.receive

    def note(session, data):
        inputs[lab.server.ticks].append((numbers.setdefault(session, len(numbers)), data))
        receive(session, data)

    with patch.object(Session, "receive", note):
        players = join(lab)
        play(lab, players, 270, random)
    server, downs = Server(battle(rules), seed=lab.server._seed), [Outbox() for _ in players]
    ends = [server.connect(down) for down in downs]

    def run(ticks):
        seconds = []
        for tick in ticks:
            for number, data in inputs[tick]:
                ends[number].receive(data)
            seconds += timed(server.tick, 1)
            [down.clear() for down in downs]
        return seconds

    run(range(lab.server.ticks - 150))
    with frozen_heap():
        seconds = run(range(lab.server.ticks - 150, lab.server.ticks))
    ours, theirs = (
        [it.save() for it in each.world.actors if it.name == "imp"] for each in (server, lab.server)
    )
    assert ours == theirs, "both servers must have played the same match"
    return seconds


def topdown(scale):
    yield budget("64 players, 200 monsters, 200 missiles: the server alone", alone(None), 8, scale)
    for how, rules in (("", None), (", with a radius of sight", gas.Visibility(radius=25))):
        lab, random = gas.Lab(game=battle(rules), rtt=0.1, trace=False), Random(2)
        players = join(lab)
        play(lab, players, 120, random)
        sent, seconds = sum(it.down.bytes_sent for it in players), timing(lab.server)
        with frozen_heap():
            flying = play(lab, players, 150, random)
        yield budget(f"64 players, 200 monsters, {flying:.0f} missiles, in the lab{how}", seconds, 8, scale)
        rate = (sum(it.down.bytes_sent for it in players) - sent) / 64 / 2.5
        yield Line("  bytes down to each client", f"{rate / 1e3:.1f} kB/s")
    for how, steer in (("follows a mouse", Walker.move), ("holds a click on one", Walker.go_to)):
        lab = gas.Lab(space=Map(), network="bad")
        player = lab.join("player", [Walker])
        sent = player.up.bytes_sent
        for frame in range(1800):
            steer(Walker.of(player.client), (9 * math.cos(frame / 50), 9 * math.sin(frame / 50)))
            lab.step()
        rate = (player.up.bytes_sent - sent) / 30
        yield Line(
            f"Bytes up on `bad`, for a player who {how}", f"{rate / 1e3:.2f} kB/s", "", "3 kB/s", rate <= 3000
        )
