import subprocess
import sys
from pathlib import Path

from examples.duel.duel import duel

SCRIPT = Path(__file__).parents[2] / "examples/duel/duel.py"

FIRST_DUEL = """\
turn  1: knight Guard     knight 40, witch 40
turn  2: witch  Guard     knight 40, witch 40
turn  3: knight Pommel    knight 40, witch 39
turn  4: witch  is dazed  knight 40, witch 39
turn  5: knight Strike    knight 40, witch 33
turn  6: witch  Strike    knight 33, witch 33
turn  7: knight Strike    knight 33, witch 24
turn  8: witch  Strike    knight 25, witch 24
turn  9: knight Guard     knight 25, witch 24
turn 10: witch  Strike    knight 24, witch 24
turn 11: knight Strike    knight 24, witch 17
turn 12: witch  Ignite    knight 24, witch 17
turn 13: knight Strike    knight 21, witch  7
turn 14: witch  Guard     knight 18, witch  7
turn 15: knight Strike    knight 15, witch  5
turn 16: witch  Strike    knight  9, witch  5
turn 17: knight Guard     knight  9, witch  5
turn 18: witch  Ignite    knight  9, witch  5
turn 19: knight Strike    knight  6, witch  0
The knight wins.
"""


def test_the_script_tells_the_same_duel_every_time():
    played = subprocess.run([sys.executable, SCRIPT], capture_output=True, text=True, timeout=60, check=True)
    assert played.stdout == FIRST_DUEL


def test_the_seed_decides_who_wins(capsys):
    endings = set()
    for seed in range(20):
        duel(seed)
        endings.add(capsys.readouterr().out.splitlines()[-1])
    assert endings >= {"The knight wins.", "The witch wins."}
