"""The long fuzz before a release: every example scenario and template in turn, with its own steps and at random.

No seed is used twice, so a run that was stopped goes on from the last one that it printed.
"""

import argparse
import itertools
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BATCHES = {
    "examples/first_game/demo.toml": 600,
    "examples/hero_arena/scenarios/*.toml": 600,
    "examples/scenarios/topdown/*.toml": 200,
    "examples/scenarios/combat/*.toml": 40,
    "examples/scenarios/interaction/*.toml": 40,
    "examples/scenarios/locomotion/*.toml": 40,
    "gas/cli/templates/*/scenarios/*.toml": 200,
}
"""How many seeds a scenario gets in one turn. Those in 3D are slower."""


def main():
    parser = argparse.ArgumentParser("python dev.py fuzz", description=__doc__)
    parser.add_argument("--seeds", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    given, further = parser.parse_known_args()
    turns = [
        (path.relative_to(ROOT), size, mode)
        for mode in (["--random"], [])
        for pattern, size in BATCHES.items()
        for path in sorted(ROOT.glob(pattern))
    ]
    seed, end, failures = given.seed, given.seed + given.seeds, 0
    for path, size, mode in itertools.cycle(turns):
        if not (seeds := min(size, end - seed)):
            break
        options = [str(path), f"--seed={seed}", f"--seeds={seeds}", *mode]
        command = [sys.executable, "-m", "gas", "fuzz", *options, "--out=build/failures", *further]
        run = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)
        print("FAIL" if run.returncode else "pass", *options, flush=True)
        if run.returncode:
            print(run.stdout, run.stderr, flush=True)
        seed, failures = seed + seeds, failures + bool(run.returncode)
    print(f"{given.seeds} seeds. Batches that failed: {failures}.")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
