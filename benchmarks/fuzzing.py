"""The fuzzer, as a whole process, on one core and on two."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import Line

SEEDS = 1000
GAME = """\
import gas


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(1000, min=0)


class Bolt(gas.Ability):
    input = "cast"
    repeat = True
    cost = gas.Effect("bolt cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    cooldown = gas.Effect("bolt cooldown", 0.5, granted_tags="Cooldown.Bolt")

    async def activate(self):
        self.commit()
        self.cue("Cue.Bolt")
"""
CASTER = """
[players.{name}]
attributes = ["Vitals"]
abilities = ["Bolt"]

[[step]]
at = 0
player = "{name}"
press = "cast"
"""


def fuzz(scale):
    """Two players cast twice a second for 5 s."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bolt.py").write_text(GAME)
        scenario = Path(folder, "bolt.toml")
        casters = "".join(CASTER.format(name=name) for name in ("alice", "bob"))
        scenario.write_text(f'load = ["bolt.py"]\nduration = 5\n{casters}')

        def seconds(jobs):
            options = [f"--seeds={SEEDS}", f"--jobs={jobs}", f"--out={folder}"]
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "gas", "fuzz", scenario, *options], check=True, capture_output=True
            )
            return time.perf_counter() - start

        two, one = seconds(2), seconds(1)
    allowed = 30 * scale
    yield Line(
        "`gas fuzz`: 1,000 seeds of 5 s, on two cores", f"{two:.1f} s", "", f"{allowed:.1f} s", two <= allowed
    )
    yield Line("  against one core", f"{one / two:.2f}x", f"one core {one:.1f} s", "1.7x", one / two >= 1.7)
