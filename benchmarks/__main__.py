"""Print each benchmark beside its baseline and its target. Arguments choose benchmarks by name."""

import gc
import math
import platform
import sys

from benchmarks import (
    battle,
    bullets,
    core,
    exploring,
    fairness,
    fuzzing,
    interaction,
    linting,
    loopback,
    movement,
    network,
    presentation,
    saves,
    scaling,
    sight,
    state,
    topdown,
    weapons,
)

REFERENCE = 3.5
"""Budgets are for a machine on which the floor applies and removes a lasting effect in this many us."""

RATIOS = [core.read, core.lasting, core.instant, core.idle, core.periodic, core.cast]
BUDGETS = [
    network.server_tick,
    scaling.net_floor,
    loopback.loopback,
    scaling.crowd,
    scaling.many_effects,
    network.lab_speed,
    fuzzing.fuzz,
    exploring.explore,
    exploring.races,
    linting.lint,
    network.bandwidth,
    network.memory,
    network.soak,
    network.start_up,
    saves.world_save,
    state.state,
    topdown.topdown,
    movement.movement,
    bullets.bullets,
    interaction.interaction,
    presentation.presentation,
    weapons.rifles,
    weapons.recording,
    battle.battle,
    fairness.fairness,
    sight.sight,
]


def main(chosen):
    names = [benchmark.__name__ for benchmark in RATIOS + BUDGETS]
    if not set(chosen) <= set(names):
        sys.exit(f"Choose from: {' '.join(names)}")
    print(f"Python {platform.python_version()} on {platform.machine()}\n")
    print(f"{'':13}{'':56}{'measured':26}{'baseline':19}target")
    scale = math.inf
    for benchmark in RATIOS + BUDGETS:
        if not chosen or benchmark.__name__ in chosen:
            gc.collect()  # or this one would pay for freeing the last one's worlds
            # A shared machine's speed wanders. Its best moment gives the strictest budgets.
            scale = min(scale, core.lasting_times()[1] / REFERENCE)
            for line in benchmark() if benchmark in RATIOS else benchmark(scale):
                verdict = {True: "met", False: "MISSED", None: ""}[line.met]
                row = f"{line.what:55} {line.measured:25} {line.baseline:19}{line.target:14}{verdict}"
                print(f"{benchmark.__name__:13}{row}", flush=True)
    print(f"\nBudgets are scaled by {scale:.2f}.")


if __name__ == "__main__":
    main(sys.argv[1:])
