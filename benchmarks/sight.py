"""Seeded matches of the arena's bots, each on a client: does an enemy ever pop in late, and how much is withheld?

The measure shares no geometry with the rule. It traces lines from each client's own eye to each enemy's body, where
the server had that at the moment which the client is drawing. Doors and crates count as hiding nothing.
"""

import math
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import attrs
import tomli_w

import gas
from abilities import shooter
from abilities.ballistics import Bullets
from benchmarks.measure import Line, timed
from examples.arena.bots import Bot
from examples.arena.game import game as arena
from gas.net import Server
from gas.scene import Scene, load_level
from gas.scene.vectors import add, direction, rotate, rotation, step, sub, unit

BOTS, SEEDS, SECONDS = 8, range(2), 30
DRAWN_BEHIND = 0.1
SAMPLED = 6
"""An enemy that the client has is looked at in one frame of so many. One that it lacks is in every frame."""


def town(blocks=5, pitch=1800):
    """Houses of five walls and a doorway, some askew and some roofed, with a spawn point at each crossing."""
    chance, half = Random(0), blocks * pitch / 2 + 300
    boxes = [{"at": [0, 0, -50], "size": [2 * half + 100, 2 * half + 100, 100]}]
    boxes += [
        {"at": step((0, 0, 300), direction(yaw), half), "size": [50, 2 * half, 600], "yaw": yaw}
        for yaw in (0, 90, 180, 270)
    ]
    walls = [(0, 585, 1200, 30), (0, -585, 1200, 30), (-585, 0, 30, 1140), (585, 335, 30, 470)]
    walls += [(585, -335, 30, 470)]
    places = [(column - (blocks - 1) / 2) * pitch for column in range(blocks)]
    for x, y in ((x, y) for x in places for y in places):
        yaw = chance.choice((0, 90, 180, 270)) + chance.choice((0, 0, 15, -20))
        for east, north, wide, deep in walls:
            at = add((x, y, 200), rotate((east, north, 0), rotation(yaw)))
            boxes.append({"at": at, "size": [wide, deep, 400], "yaw": yaw})
        if chance.random() < 0.5:
            boxes.append({"at": [x, y, 410], "size": [1260, 1260, 20], "yaw": yaw})
    spawns = [{"at": [x + pitch / 2, y + pitch / 2, 1]} for x in places for y in places]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "town.toml")).write_text(tomli_w.dumps({"box": boxes, "spawn": spawns}))
        return load_level(path)


def is_in_sight(level, eye, feet, pawn):
    """Whether a line is clear to the middle, the top or either side of one of its hitboxes."""
    aside = unit((eye[1] - feet[1], feet[0] - eye[0], 0))
    for hitbox in pawn.hitboxes:
        centre, radius = add(feet, hitbox.offset), hitbox.shape.radius
        for point in (add(centre, (0, 0, radius)), step(centre, aside, radius), step(centre, aside, -radius)):
            if not level.colliders["sight"].first(None, eye, unit(sub(point, eye)), math.dist(eye, point)):
                return True
    return False


class Audit:
    """Counts frames of a viewer and an enemy. Call `frame` after each step of the lab."""

    def __init__(self, lab, players):
        self.counts = Counter()
        self._lab, self._players, self._scene = lab, players, Scene.of(lab.server.world)
        self._senses, self._born, self._fired = lab.server.game.visibility.rule, {}, {}
        self._sent_at_birth = {}
        Bullets.of(self._scene).on_launch(lambda actor, _: self._fired.update({actor: actor.world.time}))

    def frame(self):
        scene, now, counts = self._scene, self._scene.world.time, self.counts
        is_sampled = not self._lab.server.ticks % SAMPLED
        for pawn in scene.pawns:
            if pawn not in self._born:
                self._born[pawn] = now
                self._sent_at_birth[pawn] = [
                    it for it in self._players if self._senses(it.server, pawn.actor)
                ]
        for player in self._players:
            if (own := Scene.of(player.client).pawn(player.client)) is None:
                continue
            eye, clock = add(own.eye, sub(own.drawn, own.position)), player.world.time
            known = {it.actor.id for it in Scene.of(player.client).pawns}
            for pawn in scene.pawns:
                is_known = pawn.actor.id in known
                # With no rule at all, a client would not yet be drawing a pawn that is younger than this.
                is_new = self._born[pawn] > clock - DRAWN_BEHIND
                if pawn.controller in (None, player.server) or is_new or (is_known and not is_sampled):
                    continue
                feet = pawn.position_before(now - clock + DRAWN_BEHIND)
                if is_in_sight(scene.level, eye, feet, pawn):
                    counts["in sight"] += SAMPLED if is_known else 1
                    # The rule sent such a pawn at once, so only a lost packet can have held it up.
                    is_respawn = self._born[pawn] > now - 0.75 and player in self._sent_at_birth[pawn]
                    counts["late respawn" if is_respawn else "late"] += not is_known
                elif is_sampled and not self._is_heard(pawn.controller, math.dist(eye, feet), clock):
                    counts["unknowable"] += 1
                    counts["withheld"] += not is_known

    def _is_heard(self, enemy, distance, time):
        has_fired = self._fired.get(enemy, -math.inf) > time - 1
        return distance <= max(self._senses.footsteps, self._senses.gunfire * has_fired)


def play(game, seed, seconds, bots=BOTS, **network):
    lab = gas.Lab(game=game, seed=seed, trace=False, **network)
    players = [lab.join(f"bot {number}") for number in range(bots)]
    minds, audit = [Bot(it.client, Random(f"{seed} {it.name}")) for it in players], Audit(lab, players)
    for _ in range(round(seconds * lab.tick_rate)):
        for mind in minds:
            mind.tick()
        lab.step()
        audit.frame()
    return audit.counts


def rule_times(level, runners, ticks=360):
    """What the rule alone takes of each tick, when each runner is a side of its own and nobody fires."""
    server = Server(shooter.game(level, visibility=None), seed=1)
    world, senses, chance, seconds = server.world, shooter.Senses(), Random(1), []
    actors = [world.spawn(f"runner {n}", **shooter.outfit(team=str(n))) for n in range(runners)]
    for tick in range(ticks):
        for actor in actors[tick % 60 :: 60]:
            actor.steer(forward=1, yaw=chance.uniform(-180, 180))
        server.tick()
        seconds += timed(lambda: senses.changed(world, ()), 1)
    return seconds[ticks // 3 :]


def sight(scale, seeds=SEEDS, seconds=SECONDS):
    level = town()
    deaf = gas.Visibility(rule=shooter.Senses(footsteps=0, gunfire=0))
    matches = [
        ("The arena at 200 ms", arena, {"rtt": 0.2}),
        ("A town at 50 ms", shooter.game(level), {"rtt": 0.05}),
        ("A town at 200 ms", shooter.game(level), {"rtt": 0.2}),
        ("  with no hearing", shooter.game(level, visibility=deaf), {"rtt": 0.2}),
        ("  with jitter and 5% loss", shooter.game(level), {"rtt": 0.2, "jitter": 0.02, "loss": 0.05}),
    ]
    for what, game, network in matches:
        counts = sum((play(attrs.evolve(game, cues=None), it, seconds, **network) for it in seeds), Counter())
        late, withheld = counts["late"], f"withheld {counts['withheld'] / counts['unknowable']:.0%}"
        yield Line(
            f"{what}: frames popped in late", f"{late} of {counts['in sight']}", withheld, "0", not late
        )
        if respawns := counts["late respawn"]:
            yield Line(
                "    and frames for which a lost packet held up a respawn in plain sight", str(respawns)
            )
    times = rule_times(level, 64)
    mean, tail = statistics.fmean(times) * 1e3, statistics.quantiles(times, n=100)[98] * 1e3
    yield Line("The rule in a tick: 64 enemies running in that town", f"{mean:.2f} ms, p99 {tail:.2f} ms")
