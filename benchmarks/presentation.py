"""What it costs to work out a frame, with no drawing."""

import tempfile
from pathlib import Path

import attrs

import gas
from benchmarks.measure import budget, timed

PLAYERS = 16
YARD = """
box = [{ at = [0, 0, -50], size = [20000, 20000, 100] }]
spawn = [%s]
"""


def presentation(scale):
    """One client of a match in which everyone runs in a circle and fires a rifle, starting 10 m apart."""
    import cues
    from abilities.locomotion import runner
    from abilities.weapons import armed
    from gas.scene import Levels, load_level

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "yard.toml"
        path.write_text(
            YARD
            % ", ".join(
                f"{{ at = [{1000 * (index % 4)}, {1000 * (index // 4)}, 0] }}" for index in range(PLAYERS)
            )
        )
        lab = gas.Lab(space=Levels(load_level(path)), cues=cues.handlers(), rtt=0.1, trace=False)
    players = [lab.join(f"player {index}") for index in range(PLAYERS)]
    for player in players:
        player.server.give_set(runner)
        player.server.give_set(armed({"rifle": 1, "rifle ammo": 1000}))
    lab.run(1)

    every_frame = attrs.evolve(cues.RIG, detail=attrs.evolve(cues.RIG.detail, interval=gas.Curve({0: 0})))
    usual, thorough = cues.Presenter(players[5].client), cues.Presenter(players[6].client, every_frame)
    seconds, at_most = [], []
    for player in players:
        player.client.press("fire")
    for tick in range(180):
        for index, player in enumerate(players):
            player.client.steer(forward=1, right=index % 3 - 1, yaw=tick + 20 * index, pitch=-5)
        lab.step()
        seconds += timed(lambda: usual.frame(1 / 60), 1)
        at_most += timed(lambda: thorough.frame(1 / 60), 1)
    yield budget(f"a frame's poses and effects, {PLAYERS} players firing", seconds[30:], 3, scale)
    yield budget("the same, with every figure posed in every frame", at_most[30:], 3, scale)
