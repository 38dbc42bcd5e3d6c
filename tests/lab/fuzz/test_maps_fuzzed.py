from pathlib import Path

import pytest

from gas.lab import fuzz_scenario, run_scenario, scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.trial import attempt_seed
from tests.lab import cave

BRAWL = Path(__file__).parents[3] / "examples/scenarios/topdown/brawl.toml"
LATE = """
class Late(gas.Ability):
    async def activate(self):
        await self.wait(0.1)
        Walker.of(self.owner).blink((1, 0))
"""


@pytest.fixture(scope="module")
def plan():
    return make_plan(scenario.read(BRAWL), False)


def test_random_play_on_a_map_does_all_that_a_walker_can(plan):
    steps = [step for seed in range(40) for step in plan.case(seed).step]
    for key in ("move", "go_to", "aim", "push", "teleport", "drop", "load"):
        assert any(getattr(it, key) for it in steps), key
    assert any(it.add_tag == "State.Hidden" for it in steps)
    assert {it.player or it.actor for it in steps if it.go_to} == {"ann", "amy", "ben", "imp"}
    assert not any(it.look or it.shift for it in steps)


@pytest.mark.parametrize("seed", range(4))
def test_a_game_with_every_kind_of_missile_and_dash_passes(plan, seed):
    trial = attempt_seed(plan, seed)
    assert (trial.faults, trial.quiet) == ((), True)


@pytest.mark.parametrize("line", ["map.walls = [[[6, -4], [6, 4]]]", 'level = "maps/cave.tmx"'])
def test_a_shrunk_failure_keeps_its_map(tmp_path, line):
    folder = cave.write_into(tmp_path / "game")
    with (folder / "cave.py").open("a", encoding="utf-8") as code:
        code.write(LATE)
    case = folder / "case.toml"
    case.write_text(
        f'load = ["cave.py"]\n{line}\nduration = 0.3\nplayers.ann = {{ abilities = ["Late"], position = [1, 1] }}'
    )
    failure = fuzz_scenario(case, seeds=20, jobs=1, out=tmp_path / "failures")
    assert [it.activate for it in scenario.read(failure.scenario).step] == ["Late"]
    result = run_scenario(failure.scenario)
    assert [it.kind for it in result.findings] == [failure.kind] == ["unpredicted"]
    assert result.lab.server.world.space.map.walls
