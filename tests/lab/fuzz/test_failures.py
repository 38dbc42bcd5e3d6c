"""Finding, shrinking and saving a failure, through real worker processes."""

import attrs
import pytest

import gas
from gas.lab import fuzz, scenario
from gas.lab.fuzz.processes import Worker
from gas.lab.fuzz.trial import attempt_exactly

CAST = '[[step]]\nat = 0.5\nplayer = "alice"\nactivate = "Cast"\n'
JUMP = '[[step]]\nat = 0.2\nplayer = "alice"\npress = "jump"\n'


def test_a_failure_shrinks_to_the_fewest_steps_and_the_plainest_network_for_any_jobs(rejection_crashes):
    alone, together = (fuzz.run(rejection_crashes, 200, jobs=jobs) for jobs in (1, 2))

    assert alone == together
    small = alone.failure.scenario
    assert (alone.failure.fault.kind, alone.failure.repeats) == ("exception", True)
    assert {step.apply or step.activate for step in small.step} == {"stun", "Cast"}
    assert len(small.step) == 2 < alone.failure.steps_before
    assert small.network in (scenario.Link(), scenario.Link(rtt=0.1))
    assert {name: it.abilities for name, it in small.players.items()} == {"alice": ("Cast",)}


def test_a_saved_failure_fails_alike_from_anywhere_and_overwrites_nothing(game, tmp_path, monkeypatch):
    failure = fuzz.run(
        game("if not self.is_authority:", "    self.commit()", steps=JUMP + CAST), jobs=1
    ).failure
    out = tmp_path / "far" / "away"
    out.mkdir(parents=True)
    (out / "game-seed-0.toml").write_text("mine")

    path = fuzz.save(failure, out)

    assert path.name == "game-seed-0-2.toml"
    assert (out / "game-seed-0.toml").read_text() == "mine"
    assert fuzz.save(failure, out) == path
    assert fuzz.save(attrs.evolve(failure, seed=1), out) != path
    monkeypatch.chdir(tmp_path.parent)
    (finding,) = scenario.run(scenario.read(path)).unexpected
    assert (finding.kind, finding.file, finding.line) == (
        "lost_commit",
        failure.fault.file,
        failure.fault.line,
    )


def test_a_seed_that_hangs_is_a_failure_with_the_line_and_is_shrunk(game, monkeypatch):
    monkeypatch.setattr("gas.lab.fuzz.shrinking.MAX_HANGS", 2)
    path = game("while True: pass", steps=JUMP + CAST)

    failure = fuzz.run(path, first=7, timeout=0.3, jobs=1).failure

    assert (failure.seed, failure.fault.kind, failure.repeats) == (7, "hang", True)
    assert "while True" in path.with_suffix(".py").read_text().split("\n")[failure.fault.line - 1]
    assert len(failure.scenario.step) < failure.steps_before


def test_a_seed_that_kills_its_worker_is_a_failure(game, monkeypatch):
    monkeypatch.setattr("gas.lab.fuzz.shrinking.MAX_TRIALS", 1)
    failure = fuzz.run(game("os._exit(3)", steps=CAST), first=4, jobs=1).failure
    assert (failure.seed, failure.fault.message, failure.repeats) == (
        4,
        "its process exited with status 3",
        True,
    )


def test_a_failure_that_needs_earlier_runs_in_its_process_is_said_not_to_repeat(game):
    body = ("gas.casts = getattr(gas, 'casts', 0) + 1", "assert gas.casts < 5")
    failure = fuzz.run(game(*body, steps=CAST), jobs=1).failure
    assert (failure.seed, failure.repeats) == (2, False)


def test_a_game_that_kills_its_process_as_it_loads_is_a_bad_file(game):
    with pytest.raises(gas.GasError, match=r"could not be loaded.*status 5"):
        fuzz.run(game("pass\nos._exit(5)"))


def test_a_step_that_no_network_could_take_is_a_bad_file(game):
    lacking = '[[step]]\nat = 0\nplayer = "bob"\nset_base = { Vitals.mana = 1 }'
    with pytest.raises(gas.GasError, match=r"game.toml:\d+: step\[1\]"):
        fuzz.run(game(steps=lacking), jobs=1)


def test_a_hang_is_blamed_on_its_line_in_a_folder_whose_name_is_not_ascii(tmp_path):
    game = tmp_path / "Zoë 游戏" / "game.py"
    game.parent.mkdir()
    game.write_text("def spin(lab):\n    while True: pass")
    game.with_name("spin.toml").write_text(
        'load = "game.py"\nplayers.alice = {}\nstep = [{at = 0, call = "spin"}]'
    )
    with Worker() as worker:
        worker.call(
            60, attempt_exactly, scenario.Scenario(players={"alice": scenario.Player()})
        )  # warms it up
        (fault,) = worker.attempt(1, attempt_exactly, scenario.read(game.with_name("spin.toml"))).faults
    assert (fault.kind, fault.file, fault.line) == ("hang", str(game.resolve()), 2)


def test_a_fault_on_a_worker_of_another_system_is_like_the_same_one_here():
    here = fuzz.Fault("lost_commit", "", r"C:\venv\abilities\kick.py", 7)
    assert here.is_like(fuzz.Fault("lost_commit", "", "/opt/venv/abilities/kick.py", 7))
    assert not here.is_like(fuzz.Fault("lost_commit", "", "/opt/venv/abilities/grab.py", 7))


def test_by_default_the_seeds_are_shared_among_a_process_for_each_core(game, monkeypatch, tmp_path):
    monkeypatch.setattr("gas.lab.fuzz.processes.count_cores", lambda: 2)
    body = f"(Path({str(tmp_path)!r}) / f'{{os.getpid()}}.pid').touch()"
    path = game(body, top="duration = 0.1", steps='[[step]]\nat = 0\nplayer = "alice"\nactivate = "Cast"')
    assert fuzz.run(path, seeds=4).passed
    assert len(list(tmp_path.glob("*.pid"))) == 2
