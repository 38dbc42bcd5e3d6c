"""The explorer, as a whole process, and against the fuzzer on races of one tick."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.fuzzing import GAME
from benchmarks.measure import Line
from gas.lab import explore_scenario, fuzz_scenario
from tests.lab.explorer.races import RACES, scenario_of

STUN = '\nstun = gas.Effect("stun", 0.5, granted_tags="State.Stunned")\n'
SCENARIO = """
load = ["bolt.py"]
duration = 2
network = { rtt = 0.2 }
players.alice = { attributes = ["Vitals"], abilities = ["Bolt"] }
players.bob = { attributes = ["Vitals"], abilities = ["Bolt"] }
step = [
  { at = { from = 0, to = 0.98 }, player = "alice", apply = "stun" },
  { at = { from = 0, to = 0.98 }, player = "alice", activate = "Bolt" },
  { at = 1.2, player = "bob", activate = "Bolt" },
]
expect = [{ actor = "alice", attributes = { mana = { min = 970 } } }]
"""


def explore(scale):
    """Sixty ticks of a stun by sixty of a cast, and both orders where they meet."""
    with tempfile.TemporaryDirectory() as folder:
        blocked = GAME.replace("    repeat = True", '    blocked_tags = "State.Stunned"')
        Path(folder, "bolt.py").write_text(blocked + STUN)
        Path(folder, "bolt.toml").write_text(SCENARIO)
        command = [sys.executable, "-m", "gas", "explore", "bolt.toml", "--jobs=2", "--json"]
        start = time.perf_counter()
        report = json.loads(subprocess.run(command, check=True, capture_output=True, cwd=folder).stdout)
        seconds, allowed = time.perf_counter() - start, 30 * scale
    assert report["complete"]
    what = f"`gas explore`: {report['runs']:,} timings of 2 s, on two cores"
    yield Line(what, f"{seconds:.1f} s", "", f"{allowed:.1f} s", seconds <= allowed)


def races(scale):
    """The fuzzer gets as many seeds as the explorer made runs: with the file's range, and with random play."""
    explored = ranged = random = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in RACES:
            path = Path(folder, f"{name}.toml")
            path.write_text(scenario_of(name))
            result = explore_scenario(path, out=folder)
            explored += not result.passed
            ranged += fuzz_scenario(path, seeds=result.runs, out=folder) is not None
            random += fuzz_scenario(path, seeds=result.runs, out=folder, random=True) is not None
    yield Line("Races of one tick that the explorer finds", str(explored), "", "10", explored == len(RACES))
    yield Line("  the fuzzer, drawing from the same range", str(ranged))
    yield Line("  the fuzzer, with random play", str(random))
