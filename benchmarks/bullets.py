"""Two thousand bullets in flight, among running players and boxes."""

import random
import statistics
import tempfile
import time
from pathlib import Path

import gas
from abilities.ballistics import Bullets, Projectile, launch
from abilities.locomotion import Character
from attributes import Mobility, Vitals
from benchmarks.measure import budget, frozen_heap
from effects import Damage
from gas.scene import Levels, Scene, load_level
from gas.scene.vectors import direction

IN_FLIGHT, PLAYERS, BOXES = 2000, 16, 200
SIDE = 10_000
RIFLE = Projectile(speed=93_000, drag_per_metre=0.001267, impacts={"default": "Cue.Impact"})
DART = Projectile(speed=1500, gravity_scale=0, impacts={"default": "Cue.Impact"})


def yard(rolls):
    """100 m square and open to the sky."""
    lines = ["[[box]]", "at = [0, 0, -50]", f"size = [{SIDE}, {SIDE}, 100]"]
    for _ in range(BOXES - 1):
        x, y, size = *(rolls.uniform(-SIDE / 2, SIDE / 2) for _ in "xy"), rolls.uniform(100, 300)
        lines += ["[[box]]", f"at = [{x}, {y}, {size / 2}]", f"size = {[size] * 3}", f"yaw = {x % 90}"]
    for _ in range(PLAYERS):
        lines += ["[[spawn]]", f"at = {[rolls.uniform(-SIDE / 3, SIDE / 3) for _ in 'xy'] + [310]}"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "yard.toml")
        path.write_text("\n".join(lines))
        return load_level(path)


def bullet_ticks(projectile, lowest, highest):
    """The time that the server's bullets take in each tick, and how many land in one.

    The players run in circles. They fire all round, between two pitches, as fast as their bullets end.
    """
    rolls = random.Random(0)

    class Volley(gas.Ability):
        net = "server"

        async def activate(self):
            aims = [direction(rolls.uniform(0, 360), rolls.uniform(lowest, highest)) for _ in range(pellets)]
            launch(self, projectile, scene.pawn(self.owner).eye, aims, damage=Damage(1))

    lab = gas.Lab(rtt=0.1, space=Levels(yard(rolls)), trace=False)
    sets = [Vitals(max_health=1e9, health=1e9), Mobility, Character]
    players = [lab.join(f"player {number}", sets, [Volley], wait=False) for number in range(PLAYERS)]
    lab.settle()
    scene, marks = Scene.of(players[0].server), []
    scene.on_tick(lambda: marks.append(time.process_time()))
    flying = Bullets.of(scene)  # listeners are called in order, so its tick lies between these two
    scene.on_tick(lambda: marks.append(time.process_time()))

    with frozen_heap():
        ended = []
        for tick in range(480):
            wanted = IN_FLIGHT * min(tick, 32) // 32  # a first volley of all at once would end all at once
            ended.append(wanted - len(flying))
            for number, player in enumerate(players):
                player.client.steer(forward=1, yaw=number * 22 + tick * 2)
                if pellets := (ended[-1] + number) // PLAYERS:
                    assert player.server.activate(Volley)
            lab.step()
    assert any(player.server[Vitals.health] < 1e9 for player in players)
    seconds = [after - before for before, after in zip(marks[::2], marks[1::2], strict=True)]
    return seconds[180:], statistics.fmean(ended[180:])


def bullets(scale):
    """Rifle bullets cross the yard in a few ticks, so most are beyond it. Slow ones are all among the boxes."""
    for what, projectile, pitch in (("2,000 rifle bullets", RIFLE, 20), ("  slow and level", DART, 0)):
        seconds, ended = bullet_ticks(projectile, -pitch / 10, pitch)
        yield budget(f"{what}, 200 boxes; {ended:.0f} end a tick", seconds, 3, scale)
