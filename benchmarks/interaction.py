"""What interaction adds to a server's tick."""

import gc
import statistics
import tempfile
from pathlib import Path

import gas
from abilities.interaction import INTERACTION_ABILITIES, Deed, Hold, Interactable, Interactor, Option
from benchmarks.measure import Line, budget, timed
from gas.scene import Avatar, Box, Levels, Scene, load_level

PLAYERS, ROW, SPACING, TICKS = 16, 25, 300, 480
LEVEL = "[[box]]\nat = [0, 0, -10]\nsize = [150000, 150000, 20]\n[[spawn]]\nat = [-500, 0, 0]\n"


class Turn(Deed):
    pass


class Valve(Interactable):
    options = (Option("Turn", Turn, Hold(600)), Option("Nudge", Turn, Hold(2)))


class Hall:
    """Valves 3 m apart, so that each player has about ten in reach. With no `option`, they are mere boxes."""

    def __init__(self, level, valves, option):
        self.lab = lab = gas.Lab(rtt=0.1, space=Levels(level), trace=False)
        scene = Scene.of(lab.server.world)
        places = [(number % ROW * SPACING, number // ROW * SPACING, 160) for number in range(valves)]
        sets = [Valve] if option else []
        self.valves = [scene.spawn("valve", at, Box((20, 20, 20)), attributes=sets).actor for at in places]
        kit = ([Avatar, Interactor], INTERACTION_ABILITIES) if option else ([Avatar], ())
        players = [lab.join(f"player {number}", *kit, wait=False) for number in range(PLAYERS)]
        lab.settle()
        self.hands = []
        for number, player in enumerate(players):
            valve = self.valves[(3 + number // 4 * 4) * ROW + 3 + number % 4 * 5]
            x, y, _ = scene.thing(valve).position
            scene.pawn(player.server).teleport((x - 120, y, 0), yaw=0)
            if option:
                seen = next(actor for actor in player.world.actors if actor.id == valve.id)
                self.hands.append((Interactor.of(player.client), seen, option))
        lab.run(1)
        self.ticks, self.seconds, tick = 0, [], lab.server.tick
        lab.server.tick = lambda: self.seconds.extend(timed(tick, 1))

    def step(self):
        """Each player has a moment in every 2.4 s at which she asks again, if her hold is over."""
        number, early = divmod(self.ticks % (PLAYERS * 9), 9)
        if self.hands and not early:
            interactor, valve, option = self.hands[number]
            if interactor.statistics.phase == "idle":
                assert interactor.use(valve, option) is None
        self.ticks += 1
        self.lab.step()


def interaction(scale):
    """The whole tick, less the mean of a twin with no interaction, so nothing that it causes is left out."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hall.toml").write_text(LEVEL)
        level = load_level(Path(folder, "hall.toml"))
    gc.disable()  # the set-up makes 100,000 actors, and no garbage worth looking for
    halls = [Hall(level, *it) for it in ((500, None), (500, "Turn"), (5000, "Turn"), (500, "Nudge"))]
    gc.freeze()  # the clients' worlds share this process, and no real server would have to scan them
    gc.enable()
    for _ in range(TICKS // 16 + 10):
        for hall in halls:  # in turn, so that a busy machine treats them alike
            for _ in range(16):
                hall.step()
    gc.unfreeze()
    for hall in halls[1:3]:
        assert sum(valve[Interactable.state] == "active" for valve in hall.valves) == PLAYERS
    assert sum(valve[Interactable.completions] for valve in halls[3].valves) >= 3 * PLAYERS
    idle = statistics.fmean(halls[0].seconds[-TICKS:])
    few, many, busy = ([each - idle for each in hall.seconds[-TICKS:]] for hall in halls[1:])
    yield budget("Interaction in a tick: 16 holding, 500 targets", few, 0.4, scale)
    ratio = statistics.fmean(many) / statistics.fmean(few)
    yield Line(
        "  with 5,000", f"{statistics.fmean(many) * 1e3:.2f} ms, {ratio:.2f}x", "", "1.5x", ratio <= 1.5
    )
    yield Line("  with 500, and a new hold of 2 s each 2.4 s", f"{statistics.fmean(busy) * 1e3:.2f} ms")
