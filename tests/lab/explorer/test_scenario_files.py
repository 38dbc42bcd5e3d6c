"""Ranges in scenarios, `gas explore`, and expectations that hold on any network."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import gas
from gas.lab import explore_scenario, fuzz_scenario, run_scenario, scenario
from gas.lab.choices import Choices
from gas.lab.scenario.arranging import arrange

NEVER_REJECTED = '[[expect]]\nnever = ["key.reject"]\n'


def step(at, action):
    return f'[[step]]\nat = {at}\nplayer = "alice"\n{action}\n'


def command(*arguments):
    line = [sys.executable, "-m", "gas", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=120, check=False)


def test_the_command_counts_first_and_then_prints_the_table(write):
    done = command("explore", write(), "--rtt", "0.1,0.2", "--kinds", "ability,key", "--html", "map.html")
    assert (done.returncode, done.stderr) == (0, "Counted 64 timings.\n")
    assert done.stdout.startswith("Every timing was run: 64 runs, with 3 outcomes.")
    assert "0.2 s 0.2 to 0.383 s 13 B Fireball: predicted, then rejected" in " ".join(done.stdout.split())
    assert Path("map.html").read_text("utf-8").startswith("<!doctype html>")


def test_the_command_says_when_it_samples(write):
    done = command("explore", write(), "--budget", 10, "--jobs", 1)
    assert done.stderr == "Counted 32 timings, which is past the budget, so running 10.\n"
    assert (done.returncode, done.stdout[:13]) == (0, "NOT COMPLETE:")
    assert "every timing" not in done.stdout.lower()


def test_a_failure_is_written_as_a_scenario_that_fails_alike(write):
    done = command("explore", write(NEVER_REJECTED), "--json")
    report = json.loads(done.stdout)
    (failure,) = report["failures"]
    assert done.returncode == 1
    assert " ".join(report) == "version passed complete runs timings unpinned outcomes failures"
    assert " ".join(report["outcomes"][0]) == "name summary order timings"
    assert " ".join(failure) == "kind message file line when timings scenario"
    assert (failure["kind"], failure["line"], failure["when"]) == (
        "expectation",
        14,
        "alice: apply stun at 0.2 s",
    )
    assert not scenario.read(failure["scenario"]).has_timings
    assert "'key.reject' happened 2 times" in run_scenario(failure["scenario"]).report


@pytest.mark.parametrize(("at", "fate"), [(0.1, "lose"), (0.1, "delay"), (0.42, "lose")])
def test_a_failure_with_a_fault_is_written_with_its_steps(write, at, fate):
    path = write(NEVER_REJECTED, step(at, 'apply = "stun"') + step(0.32, 'activate = "Fireball"'))
    (failure,) = explore_scenario(path, faults=1, delay=0.2, jobs=1).failures
    timing = next(it for it in failure.timings if str(it).endswith(fate))
    (alone,) = explore_scenario(path, only=timing, delay=0.2, jobs=1).failures
    again = run_scenario(alone.scenario)
    assert timing.faults == 1
    assert not again.passed
    assert alone.timeline.count("REJECTED") == 2
    for event in again.lab.trace:
        assert f"{event.time:.3f}" in alone.timeline


def test_a_failure_that_needs_the_other_order_is_written_in_that_order(write):
    expectation = '[[expect]]\nat = 0.3\ncount = { "ability.commit" = 0 }\n'
    steps = step("{ from = 0.2, to = 0.3 }", 'apply = "stun"') + step(0.29, 'activate = "Fireball"')
    (failure,) = explore_scenario(write(expectation, steps, top='host = "alice"\n'), jobs=1).failures
    assert [str(it) for it in failure.timings] == ["at1=6,order1=1"]
    assert not run_scenario(failure.scenario).passed


def test_a_finding_that_comes_after_the_end_is_found_and_its_file_runs_that_long(write):
    game, mistake = Path("mage.py"), "if not self.is_authority:\n            self.cue("
    game.write_text(game.read_text("utf-8").replace("self.cue(", mistake), "utf-8")
    holds = '[[expect]]\nnever = ["key.confirm"]\n'
    (failure,) = explore_scenario(
        write(holds, step("{ from = 0.95, to = 1 }", 'activate = "Fireball"'))
    ).failures
    again = run_scenario(failure.scenario)
    assert [failure.kind] == [it.kind for it in again.findings] == ["client_only"]
    assert "FAIL" not in again.report


def test_the_count_is_exact(write):
    steps = [step("{ from = 0, to = 0.05 }", 'apply = "stun"'), step(0.02, 'add_tag = "A"')]
    steps += [step(0.02, 'add_tag = "B"'), step("{ from = 0.03, to = 0.07 }", 'activate = "Fireball"')]
    told = []
    result = explore_scenario(write(steps="".join(steps)), on_progress=told.append, jobs=1)
    assert told[0].timings == result.runs == told[-1].runs == 40
    assert result.complete


def test_steps_with_no_range_keep_their_order(write):
    steps = (
        step(0, 'add_tag = "A"') + step(0, 'add_tag = "B"') + step("{ from = 0, to = 0 }", 'add_tag = "C"')
    )
    read = scenario.read(write(steps=steps))
    orders = [[it.add_tag for it in arrange(read, Choices({"order1": n})).values()] for n in range(3)]
    assert list(map("".join, orders)) == ["ABC", "CAB", "ACB"]


def test_the_result_does_not_depend_on_the_number_of_processes(write):
    one, two = (explore_scenario(write(NEVER_REJECTED), faults=1, budget=60, jobs=jobs) for jobs in (1, 2))
    assert str(one) == str(two)


def test_the_table_of_a_file_is_used_and_options_replace_its_keys(write):
    path = write(
        top='explore = { rtt = [0.1, 0.3], host = "alice", kinds = "key" }\nnetwork.up.latency = 0.4\n'
    )
    result = explore_scenario(path, rtt=0.2)
    assert result.runs == 64
    assert "0.2 s 0.2 to 0.383 s 13 B" in " ".join(str(result).split())


def test_a_hang_is_a_failure_with_its_line_and_ends_the_exploration(write):
    with Path("mage.py").open("a", encoding="utf-8") as game:
        game.write("\ndef spin(lab):\n    while round(lab.time * 60) == 3:\n        pass\n")
    result = explore_scenario(write(steps='[[step]]\nat = { to = 0.2 }\ncall = "spin"\n'), timeout=1, jobs=1)
    (failure,) = result.failures
    assert (failure.kind, Path(failure.file).name, str(failure.timing)) == ("hang", "mage.py", "at1=3")
    assert not result.complete


def test_a_game_that_is_not_deterministic_is_refused(write):
    with Path("mage.py").open("a", encoding="utf-8") as game:
        game.write(
            "\nimport random\ndef roll(lab):\n    lab.actors[0].server.set_base(Vitals.mana, random.random())"
        )
    done = command("explore", write('[[step]]\nat = 0\ncall = "roll"\n'))
    assert done.returncode == 2
    assert "not deterministic" in done.stderr


def test_golden_outcomes_on_the_command_line(write):
    path = write()
    assert "--update-golden" in explore_scenario(path, golden="stun.txt", jobs=1).unpinned
    assert command("explore", path, "--golden", "stun.txt", "--update-golden").returncode == 0
    assert explore_scenario(path, golden="stun.txt", budget=3, jobs=1).passed, "a sample may lack some"
    Path("stun.txt").write_bytes(b"\xef\xbb\xbf" + Path("stun.txt").read_bytes().replace(b"\n", b"\r\n"))
    assert explore_scenario(path, golden="stun.txt", jobs=1).passed
    done = command("explore", path, "--golden", "stun.txt", "--host", "alice")
    assert (done.returncode, "This order is new" in done.stdout) == (1, True)


def test_golden_outcomes_never_replace_another_kind_of_file(write):
    before = Path("mage.py").read_bytes()
    with pytest.raises(gas.FileError, match=r"mage\.py.*is kept"):
        explore_scenario(write(), golden="mage.py", update_golden=True, jobs=1)
    assert Path("mage.py").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (step("{ from = 1, to = 0.5 }", 'apply = "stun"'), r":6: step\[1\].at.to: this is before `from`"),
        (step("{ from = 0 }", 'apply = "stun"'), r":6: step\[1\].at: the key 'to' is missing"),
        (step("{ start = 0, to = 1 }", 'apply = "stun"'), r"at.start: unknown key; a range is written"),
        (step('{ from = "a", to = 1 }', 'apply = "stun"'), "at.from: expected a number"),
        (step("{ from = -1, to = 1 }", 'apply = "stun"'), "cannot be negative"),
        (step("{ from = 0, to = 5 }", 'apply = "stun"'), "5 s is after the end"),
        (step("{ from = 0, to = 1 }", 'apply = "stan"'), r":8: .*did you mean 'stun'"),
        ("[explore]\nrtt = [200]\n", ":6: explore.rtt: rtt is in seconds"),
        ('[explore]\nkinds = ["cues"]\n', ":6: explore.kinds: .*did you mean 'cue'"),
        ('[explore]\nhost = "alicia"\n', ":6: explore.host: .*did you mean 'alice'"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, text, message):
    with pytest.raises(gas.FileError, match=message):
        explore_scenario(write(steps=text), jobs=1)


def test_a_range_is_written_as_it_was_read(write):
    read = scenario.read(write())
    Path("again.toml").write_text(scenario.dumps(read), "utf-8")
    again = scenario.read("again.toml")
    assert (again, again.step[0].at.latest) == (read, 0.5)


def test_a_plain_run_picks_a_tick_by_its_seed(write):
    def stunned_at(seed):
        return run_scenario(write(), seed=seed).lab.trace.select(kind="effect.apply")[0].time

    assert stunned_at(1) == stunned_at(1)
    assert len({stunned_at(seed) for seed in range(8)}) > 4


def test_the_fuzzer_checks_only_what_is_marked_to_hold_on_any_network(write):
    steps = step(0, 'apply = "stun"') + step(0.3, 'activate = "Fireball"')
    assert run_scenario(write(NEVER_REJECTED, steps)).passed
    assert fuzz_scenario(write(NEVER_REJECTED, steps), seeds=20, jobs=1) is None
    failure = fuzz_scenario(write(NEVER_REJECTED + "any_network = true\n", steps), seeds=20, jobs=1)
    assert (failure.kind, failure.message) == ("expectation", "across all machines: never key.reject")
    assert len(scenario.read(failure.scenario).step) >= 2
    assert "'key.reject' happened" in run_scenario(failure.scenario).report


def test_what_holds_on_any_network_is_judged_once_that_is_quiet(write):
    holds = '[[expect]]\nany_network = true\nactor = "alice"\nattributes = { mana = 70 }\n'
    holds += 'count = { "server: ability.commit" = 1 }\n'
    done = command("fuzz", write(holds, step(1, 'activate = "Fireball"')), "--seeds", 24)
    assert done.returncode == 0, done.stdout
    assert "Each has met 1 expectation marked `any_network`." in done.stdout
