"""Each of ten races is one tick wide, and the explorer finds that tick."""

import pytest

from gas.lab import scenario
from gas.lab.explorer.front import explore_here
from tests.lab.explorer.races import RACES, scenario_of


@pytest.mark.parametrize("name", RACES)
def test_a_race_of_one_tick_is_found(name, tmp_path):
    path = tmp_path / "race.toml"
    path.write_text(scenario_of(name), "utf-8")
    result = explore_here(scenario.read(path), None, False, "")
    (failure,) = result.failures
    assert result.complete
    assert failure.file.endswith("races.py")
    assert len({dict(timing.choices).get("at1", 0) for timing in failure.timings}) == 1
