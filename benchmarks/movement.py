"""Sixteen players on the move, with no weapons."""

import math
import random
from pathlib import Path

import gas
from abilities.locomotion import LOCOMOTION, Character
from attributes import Mobility
from benchmarks.measure import Line, budget, frozen_heap, timing
from gas.scene import Levels, Scene, load_level
from gas.scene.vectors import angles_of, sub, turn

YARD = Path(__file__).with_name("levels") / "yard.toml"
PLAYERS = 16
SECONDS = 10


class Roamer:
    """She never stands still, moves the mouse at every tick, and now and then sprints, crouches or jumps."""

    def __init__(self, actor, seed):
        self.actor, self.chance = actor, random.Random(seed)
        self.goal, self.right, self.held = (0, 0, 0), 0, None

    def act(self):
        actor, chance = self.actor, self.chance
        if (pawn := Scene.of(actor).pawn(actor)) is None:
            return
        if chance.random() < 1 / 60 or math.dist(pawn.position, self.goal) < 200:
            self.goal = (chance.uniform(-2800, 2800), chance.uniform(-2800, 2800), 0)
            self.right = chance.choice([0, 0, 1, -1])
            if self.held:
                actor.release(self.held)
            self.held = chance.choice([None, None, "sprint", "jump", "jump", "crouch"])
            if self.held:
                actor.press(self.held)
        yaw = turn(pawn.view[0], angles_of(sub(self.goal, pawn.position))[0], 5)
        actor.steer(1, self.right, yaw + chance.uniform(-0.3, 0.3), chance.uniform(-1, 1))


def play(lab, roamers, seconds):
    for _ in range(seconds * lab.tick_rate):
        for roamer in roamers:
            roamer.act()
        lab.step()


def measured(lab, players, roamers):
    """The server's ticks, and the most bytes a second that a client is sent."""
    play(lab, roamers, 2)
    sent, seconds = [player.down.bytes_sent for player in players], timing(lab.server)
    with frozen_heap():
        play(lab, roamers, SECONDS)
    return seconds, max(it.down.bytes_sent - was for it, was in zip(players, sent, strict=True)) / SECONDS


def movement(scale):
    lab = gas.Lab(rtt=0.1, trace=False, space=Levels(load_level(YARD)))
    players = [
        lab.join(f"player {it}", [Mobility, Character], LOCOMOTION, wait=False) for it in range(PLAYERS)
    ]
    lab.settle()
    seconds, sent = measured(lab, players, [Roamer(it.client, seed) for seed, it in enumerate(players)])
    yield budget("A server's tick: 16 players moving, 200 boxes", seconds, 4, scale)
    yield Line("  bytes down to each client", f"{sent / 1000:.1f} kB/s")
