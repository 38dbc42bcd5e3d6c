import shutil
from pathlib import Path

import pytest

import gas
from gas.lab import Conditions, Network, fuzz_scenario, run_scenario
from gas.lab.recording import replay

GALLERY = Path(__file__).parents[2] / "examples" / "pitfalls"


@pytest.fixture
def unaware(tmp_path):
    """A scenario whose ability has a mistake that it does not expect."""
    shutil.copy(GALLERY / "lost_commit.py", tmp_path)
    text = (GALLERY / "lost_commit.wrong.toml").read_text("utf-8").replace('findings = ["lost_commit"]', "")
    (tmp_path / "unaware.toml").write_text(text, "utf-8")
    return tmp_path / "unaware.toml"


def test_a_scenario_runs_with_another_seed_and_network_and_is_recorded(tmp_path):
    network = Network(up=Conditions(latency=0.02, loss=0.1), down=Conditions(latency=0.07))
    result = run_scenario(GALLERY / "lost_commit.toml", seed=7, network=network, record=tmp_path / "a.gasrec")
    assert (result.passed, result.lab.seed, result.lab.network) == (True, 7, network)
    assert replay(tmp_path / "a.gasrec", result.lab.catalog).same


def test_a_result_says_why_it_did_not_pass(unaware):
    result = run_scenario(unaware)
    assert (result.passed, [it.kind for it in result.findings]) == (False, ["lost_commit"])
    assert "WrongBlink commits" in result.report


@pytest.mark.parametrize(
    ("options", "cause"), [({"seed": 0.5}, "whole number"), ({"network": "bda"}, "'bad'")]
)
def test_a_bad_option_is_named(unaware, options, cause):
    with pytest.raises(gas.UsageError, match=cause):
        run_scenario(unaware, **options)


def test_fuzzing_gives_the_failure_and_a_scenario_that_shows_it(unaware, tmp_path):
    failure = fuzz_scenario(unaware, seeds=1, seed=4, out=tmp_path / "out")
    assert (failure.seed, failure.kind, Path(failure.file).name) == (4, "lost_commit", "lost_commit.py")
    assert failure.scenario.parent == tmp_path / "out"
    assert [it.line for it in run_scenario(failure.scenario).findings] == [failure.line]


def test_fuzzing_a_sound_game_gives_and_writes_nothing(tmp_path):
    assert fuzz_scenario(GALLERY / "lost_commit.toml", seeds=1, out=tmp_path / "out") is None
    assert not (tmp_path / "out").exists()
