"""What interaction adds to a server's tick."""

import gc
import statistics
import tempfile
from pathlib import Path

import gas
from abilities.interaction import INTERACTION_ABILITIES, Deed, Hold, Interactable, Interactor, Option
from benchmarks.measure import Line, budget, timed
from gas.scene import Avatar, Box, Levels, Scene, load_level

PLAYERS, ROW, SPACING = 16, 25, 300
HOLD, REST = 120, 24
"""Ticks for which each player holds the key, and then leaves it."""


class Turn(Deed):
    pass


class Valve(Interactable):
    options = (Option("Turn", Turn, Hold(HOLD / 60)),)


class Hall:
    """Valves 3 m apart, so that each player has about ten in reach. With no `interaction`, she only stands there."""

    def __init__(self, level, valves, interaction):
        self.lab = lab = gas.Lab(rtt=0.1, space=Levels(level), trace=False)
        scene = Scene.of(lab.server.world)
        places = [(number % ROW * SPACING, number // ROW * SPACING) for number in range(valves)]
        self.valves = [
            scene.spawn(f"valve {x} {y}", (x, y, 160), Box((20, 20, 20)), attributes=[Valve]).actor
            for x, y in places
        ]
        kit = ([Avatar, Interactor], INTERACTION_ABILITIES) if interaction else ([Avatar], ())
        self.players = [lab.join(f"player {number}", *kit, wait=False) for number in range(PLAYERS)]
        lab.settle()
        for number, player in enumerate(self.players):
            x, y = places[(3 + number // 4 * 4) * ROW + 3 + number % 4 * 5]
            scene.pawn(player.server).teleport((x - 120, y, 0))
        lab.run(1)
        self.ticks, self.seconds, tick = 0, [], lab.server.tick
        lab.server.tick = lambda: self.seconds.extend(timed(tick, 1))

    def step(self):
        for number, player in enumerate(self.players):
            moment = (self.ticks - number * 9) % (HOLD + REST)
            if moment in (0, HOLD + REST // 2):
                (player.client.release if moment else player.client.press)("interact")
        self.ticks += 1
        self.lab.step()


def interaction(scale):
    """The whole tick, less that of a twin with no interaction. So requests, deeds and their encoding all count."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hall.toml")
        path.write_text(
            "[[box]]\nat = [0, 0, -10]\nsize = [150000, 150000, 20]\n[[spawn]]\nat = [-500, 0, 0]\n"
        )
        level = load_level(path)
    halls = [Hall(level, 500, False), Hall(level, 500, True), Hall(level, 5000, True)]
    gc.collect()
    gc.freeze()  # the clients' worlds share this process, and no real server would have to scan them
    for _ in range(5 * (HOLD + REST)):
        for hall in halls:  # in turn, so that a busy machine treats them alike
            hall.step()
    gc.unfreeze()
    for hall in halls[1:]:
        assert sum(valve[Interactable.completions] for valve in hall.valves) >= 4 * PLAYERS
    without, few, many = (hall.seconds[HOLD + REST :] for hall in halls)
    idle = statistics.fmean(without)
    few, many = ([each - idle for each in seconds] for seconds in (few, many))
    yield budget("Interaction in a tick: 16 holding, 500 targets", few, 0.4, scale)
    ratio = statistics.fmean(many) / statistics.fmean(few)
    yield Line(
        "  with 5,000", f"{statistics.fmean(many) * 1e3:.2f} ms, {ratio:.2f}x", "", "1.5x", ratio <= 1.5
    )
