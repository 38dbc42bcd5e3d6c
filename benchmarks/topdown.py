"""A top-down server's tick, and what a walking player sends."""

import math
import statistics
from random import Random

import gas
from benchmarks.measure import Line, budget, frozen_heap, timing
from gas.topdown import Map, Missile, Walker

SIDE = 150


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


class Battle:
    """Everybody walks all the time: half of the players by stick, and the rest by click. They cast in turn."""

    def __init__(self, **options):
        self.random = random = Random(1)
        self.lab = lab = gas.Lab(space=ruins(random), rtt=0.1, trace=False, **options)

        def parts():
            return [Vitals, Walker((random.randrange(15) * 10 + 1, random.uniform(1, SIDE - 1)))]

        self.players = [lab.join(f"player {number}", parts(), [Bolt], wait=False) for number in range(64)]
        monsters = [lab.server.world.spawn(f"imp {number}", parts(), [Bolt]) for number in range(200)]
        lab.settle()
        self.actors = [*(it.client for it in self.players), *monsters]
        random.shuffle(self.actors)
        self.turn, self.flying = 0, []
        self.think_on_the_server()

    def think_on_the_server(self):
        self.lab.server.world.after(1 / 60, self.think_on_the_server)
        self.think(is_server=True)

    def think(self, is_server):
        """The monsters' part runs inside the server's tick."""
        random, tick = self.random, self.turn
        for number in range(tick % 30, 264, 30):
            if (actor := self.actors[number]).is_authority == is_server:
                walker, angle = Walker.of(actor), random.uniform(0, math.tau)
                way = (walker.position[0] + 15 * math.cos(angle), walker.position[1] + 15 * math.sin(angle))
                if not is_server and number % 2:
                    walker.move((math.cos(angle), math.sin(angle)))
                elif walker.goal is None:
                    walker.go_to([max(1, min(SIDE - 1, it)) for it in way])
        for number in range(tick % self.period, 264, self.period):
            if (actor := self.actors[number]).is_authority == is_server:
                actor.aim = (random.uniform(0, SIDE), random.uniform(0, SIDE))
                actor.activate(Bolt)

    period = 105
    """Ticks between one actor's casts, which keeps 200 missiles in the air."""

    def run(self, ticks):
        for _ in range(ticks):
            self.turn += 1
            self.think(is_server=False)
            self.lab.step()
            self.flying.append(len(Missile.in_flight(self.lab.server.world)))


def topdown(scale):
    for how, rules in (("", None), (", with a radius of sight", gas.Visibility(radius=25))):
        battle = Battle(visibility=rules)
        battle.run(150)
        sent, seconds = sum(it.down.bytes_sent for it in battle.players), timing(battle.lab.server)
        with frozen_heap():
            battle.run(150)
        what = f"64 players, 200 monsters, {statistics.fmean(battle.flying[150:]):.0f} missiles{how}"
        yield budget(what, seconds, 8, scale)
        rate = (sum(it.down.bytes_sent for it in battle.players) - sent) / 64 / 2.5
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
