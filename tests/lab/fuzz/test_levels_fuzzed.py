import pickle
import shutil

import pytest

from gas.lab import fuzz, scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.processes import Worker
from gas.lab.fuzz.source_bundle import pack
from gas.lab.fuzz.trial import Trial, attempt_seed
from tests.lab import yard

SCENARIO = """\
load = ["../{code}"]
level = ["../levels/yard.toml", "../levels/cellar.toml"]
duration = 1.5
players = {{ alice = {{ sets = ["walker"] }} }}
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "game" / "scenarios").mkdir(parents=True)
    folder = yard.write_into(tmp_path / "game")

    def write(code=None):
        if code is not None:
            (folder / "more.py").write_text(f"from yard import *\n{code}")
        path = folder / "scenarios" / "walk.toml"
        path.write_text(SCENARIO.format(code="yard.py" if code is None else "more.py"))
        return path

    return write


def test_random_play_in_a_level_moves_looks_and_lets_go_of_the_stick(write):
    plan = make_plan(scenario.read(write()), random=True)
    cases = [plan.case(seed) for seed in range(150)]
    for action in ("move", "look", "shift", "teleport", "travel", "press"):
        assert any(getattr(step, action) for case in cases for step in case.step), action
    assert {[step.move for step in case.step if step.move][-1] for case in cases} == {(0, 0)}
    assert [attempt_seed(plan, seed) for seed in range(4)] == [Trial(())] * 4


def test_a_failure_that_needs_a_walk_shrinks_to_that_and_runs_from_another_folder(write, tmp_path):
    path = write(
        "class Sink(gas.Ability):\n    triggers = [gas.Trigger('State.East', 'gained')]\n"
        "    async def activate(self):\n        assert Scene.of(self.owner).pawn(self.owner).position[0] < 300\n"
        "walker = gas.AbilitySet(attributes=[Walker(start='west')], abilities=[Sink])"
    )
    failure = fuzz.run(path, 20, jobs=1).failure
    assert [step.move for step in failure.scenario.step] == [(1, 0)]
    saved = scenario.read(fuzz.save(failure, tmp_path / "failures"))
    assert saved.level[0] == "../game/levels/yard.toml"
    assert isinstance(scenario.run(saved).crash, AssertionError)


def test_a_source_bundle_carries_levels_and_data_and_nothing_that_is_installed(write, tmp_path):
    (tmp_path / "shared.toml").write_text("locked = true")
    path = write(
        "import abilities.locomotion, gas.files\n"
        "gas.files.load(Path(__file__).parents[1] / 'shared.toml', GateSettings)"
    )
    (tmp_path / "game" / "data").mkdir()
    (tmp_path / "game" / "data" / "later.toml").touch()
    with Worker() as worker:
        bundle = worker.call(60, pack, make_plan(scenario.read(path), random=True))
    game = {"yard.py", "more.py", "data/later.toml", *yard.FILES}
    assert bundle.files.keys() == {"shared.toml", *(f"game/{name}" for name in game)}
    assert type(tmp_path).__name__.encode() not in pickle.dumps(bundle)  # another system could not load it
    shutil.rmtree(tmp_path / "game")
    (tmp_path / "shared.toml").unlink()
    assert attempt_seed(bundle.unpack(tmp_path / "worker"), 0).faults == ()
