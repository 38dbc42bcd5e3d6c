import os
import subprocess
import sys
from pathlib import Path

import gas

RUN = """
import json, random, sys
import gas
from tests.game import Fireball, Vitals, change, haste

class Bag(gas.AttributeSet):
    things = gas.Replicated(())

tags = ["State.Stunned", "State.Wet", "Team.Red", "Team.Blue.Captain"]
burn = change(Vitals.health, -1, duration=2, period=0.3, chance=0.6, granted_tags=tags[1:], cues=["Cue.A", "Cue.B"])
seed, choose = int(sys.argv[1]), random.Random(1)
with gas.Lab(network="bad", duplication=0.1, reordering=0.1, seed=seed, host="alice", record=sys.argv[2]) as lab:
    players = [lab.join(name, [Vitals(mana=900), Bag], [Fireball]) for name in ("alice", "bob", "carol", "dan")]
    for _ in range(80):
        player = choose.choice(players)
        choose.choice([
            lambda: player.client.activate(Fireball),
            lambda: player.server.apply(choose.choice([burn, haste])),
            lambda: player.server.add_tag(choose.choice(tags)),
            lambda: player.server.remove_tag("State.Stunned"),
            lambda: player.server.set(Bag.things, tuple(choose.sample(tags, 3))),
        ])()
        lab.run(0.1)
    lab.disconnect(players[1])
    lab.settle()
print(json.dumps(list(lab.trace), indent=0))
"""


def run_in_a_process(folder, seed, hash_seed, program=RUN):
    recording = folder / f"{seed}-{hash_seed}.gasrec"
    finished = subprocess.run(
        [sys.executable, "-c", program, str(seed), str(recording)],
        cwd=Path(gas.__file__).parents[1],
        env={**os.environ, "PYTHONHASHSEED": str(hash_seed)},
        capture_output=True,
        check=False,
    )
    assert finished.returncode == 0, finished.stderr.decode()
    return finished.stdout, recording.read_bytes()


def test_one_seed_gives_the_same_bytes_in_any_process_and_another_seed_does_not(tmp_path):
    first, *others = (run_in_a_process(tmp_path, 5, hash_seed) for hash_seed in (0, 1, 4242))
    assert first[0].count(b"key.confirm") > 5
    assert [other == first for other in others] == [True, True]
    assert run_in_a_process(tmp_path, 6, 0)[0] != first[0]


def test_a_replicated_set_is_traced_alike_under_any_hash_seed(tmp_path):
    program = RUN.replace("tuple(choose", "frozenset(choose")
    assert len({run_in_a_process(tmp_path, 5, hash_seed, program) for hash_seed in (0, 1)}) == 1
