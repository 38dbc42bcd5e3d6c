"""The server, the lab, the wire and memory, against budgets."""

import gc
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from array import array

import gas
from benchmarks.measure import Line, budget, frozen_heap, timed, timing


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)
    mana = gas.Attribute(1e7, min=0)


class Bolt(gas.Ability):
    """Held, it is cast twice a second: a cost, a cooldown and a cue."""

    input = "cast"
    repeat = True
    cost = gas.Effect("bolt cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    cooldown = gas.Effect("bolt cooldown", 0.5, granted_tags="Cooldown.Bolt")

    async def activate(self):
        self.commit()
        self.cue("Cue.Bolt")


def casting(lab, count):
    players = [lab.join(f"player {number}", [Vitals], [Bolt], wait=False) for number in range(count)]
    lab.settle()
    for player in players:
        player.client.press("cast")
        lab.step()
    lab.run(1)
    return players


def casts_by(player):
    return round((Vitals.mana.default - player.server[Vitals.mana]) / 30)


def server_tick(scale):
    for idle in (64, 640):
        lab = gas.Lab(rtt=0.1, trace=False)
        for number in range(idle):
            lab.spawn(f"idle {number}", [Vitals], wait=False)
        casting(lab, 64)
        seconds = timing(lab.server)
        with frozen_heap():
            lab.run(5)
        yield budget(f"A server's tick: 64 players casting, {idle} idle actors", seconds, 2, scale)


def lab_speed(scale):
    lab = gas.Lab(rtt=0.2, loss=0.05)
    players = casting(lab, 2)
    speed = 10 / statistics.fmean(timed(lambda: lab.run(10), 12))
    assert all(casts_by(player) >= 235 for player in players)
    wanted = 400 / scale
    yield Line(
        "The lab: two players casting, traced",
        f"{speed:.0f}x real time",
        "",
        f"{wanted:.0f}x",
        speed >= wanted,
    )

    def one_cast():
        lab = gas.Lab(rtt=0.2, loss=0.05)
        alice = lab.join("alice", [Vitals], [Bolt])
        lab.join("bob")
        alice.client.activate(Bolt)
        lab.settle()
        assert casts_by(alice) == 1

    yield budget("  a one-cast test", timed(one_cast, 300), 4, scale)


def bandwidth(scale):
    lab = gas.Lab(rtt=0.2)
    (caster,) = casting(lab, 1)
    watcher = lab.join("watcher")
    lab.run(2000)  # a count of ticks takes five bytes from here on, and three before

    def bytes_in(seconds):
        before = [player.down.bytes_sent for player in (caster, watcher)]
        lab.run(seconds)
        return [player.down.bytes_sent - sent for player, sent in zip((caster, watcher), before, strict=True)]

    hers, others = (sent / 120 for sent in bytes_in(60))
    yield Line(
        "Bytes down for a cast", f"owner {hers:.0f}, others {others:.0f}", "", "120", max(hers, others) <= 120
    )
    caster.client.release("cast")
    lab.run(2)
    idle = sum(bytes_in(60))
    yield Line("  in a minute when nothing changes", str(idle), "", "0", idle == 0)


def memory(scale):
    stats = type(
        "Stats", (gas.AttributeSet,), {f"stat{number}": gas.Attribute(100, min=0) for number in range(8)}
    )
    abilities = [type(f"Ability{number}", (Bolt,), {}) for number in range(4)]
    world = gas.World()
    tracemalloc.start()
    for number in range(1000):
        world.spawn(f"actor {number}", [stats], abilities)
    size = tracemalloc.get_traced_memory()[0] / 1000
    tracemalloc.stop()
    yield Line("An actor with 8 attributes and 4 abilities", f"{size:.0f} bytes", "", "4000", size <= 4000)


def soak(scale):
    """An hour of play, in which one player stays, and of three others one is replaced every 20 seconds."""
    lab = gas.Lab(rtt=0.2, jitter=0.02, loss=0.05, trace=False)
    server = lab.server
    players, sizes = casting(lab, 4), array("q", [0] * 180)  # made now, or it would count as growth
    tracemalloc.start()
    for turn in range(180):
        lab.disconnect(players.pop(1))
        players.append(lab.join(f"guest {turn}", [Vitals], [Bolt], wait=False))
        lab.run(5)
        players[-1].client.press("cast")
        lab.run(15)
        # The lab remembers who has left, for tests to look at. The server and the clients must not.
        lab.players = {player.name: player for player in players}
        lab.actors[:], lab._links[:] = players, lab._linked
        for player in players:
            player._seen = {id: actor for id, actor in player._seen.items() if actor.alive}
        gc.collect()
        sizes[turn] = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(server.players) == 4
    middle, end = statistics.fmean(sizes[80:100]), statistics.fmean(sizes[160:])
    growth = (end / middle - 1) * 100
    yield Line(
        "Growth in the second half of an hour",
        f"{growth:+.2f}% of {middle / 1000:.0f} kB",
        "",
        "1%",
        growth < 1,
    )


def start_up(scale):
    """With bytecode cached, as in an installed package. The first of the runs writes it."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    for what, arguments, most in (
        ("`import gas`", ["-c", "import gas"], 0.15),
        ("`gas run` on the demo", ["-m", "gas", "run", "examples/first_game/demo.toml"], 0.5),
    ):
        seconds = []
        for _ in range(15):
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
            seconds.append(time.perf_counter() - start)
        taken, allowed = statistics.median(seconds), most * scale
        yield Line(f"{what}, as a whole process", f"{taken:.3f} s", "", f"{allowed:.3f} s", taken <= allowed)
