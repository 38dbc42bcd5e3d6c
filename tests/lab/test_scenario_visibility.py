"""Scenarios with rules of visibility, teams, and expectations of who sees whom."""

import attrs
import pytest

import gas
from gas.lab import explore_scenario, fuzz_scenario, recording, run_scenario, scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.trial import attempt_seed
from gas.lab.scenario.game import Game
from tests.lab import camp, heist

TOP = f"load = [{heist.__file__!r}]\nnetwork = {{ rtt = 0.1 }}\ntick_rate = 20\n".replace("\\\\", "/")
CAST = """
sendable = { "Event.Mark" = "" }
[players.ann]
team = "red"
attributes = ["Vitals", "Placement"]
abilities = ["Cloak", "Stab", "Pray", "Leap", "Mark"]
[players.amy]
team = "red"
[players.ben]
team = "blue"
attributes = ["Vitals", "Placement"]
abilities = ["Cloak", "Stab", "Pray", "Leap", "Mark"]
values = { position = [5, 0] }
[actors.orc]
attributes = ["Vitals", "Placement"]
values = { position = [-9, 0] }
"""
RULES = """
[visibility]
radius = 10
margin = 0.5
hidden_by = "State.Hidden"
revealed_by = ["State.Revealed"]
team_only = ["mana", "Cooldown", "cloak", { tag = "Team.Ping" }]
server_only = ["Vitals.luck", "Secret"]
rule = "is_awake"
"""
HIDE = 'duration = 0.6\nstep = [{ at = 0, player = "ann", press = "cloak" }]\n'


@pytest.fixture
def write(tmp_path):
    def write(text, rules=RULES):
        (tmp_path / "heist.toml").write_text(TOP + text + CAST + rules)
        return tmp_path / "heist.toml"

    return write


@pytest.fixture
def faults(write):
    def faults(expect, steps=HIDE):
        outcome = scenario.run(scenario.read(write(f"{steps}expect = [{expect}]")))
        assert (outcome.crash, outcome.findings) == (None, [])
        return [it.fault for it in outcome.verdicts]

    return faults


def test_the_table_has_every_argument_of_the_rules(write):
    game = Game(scenario.read(write("")))
    vitals, rules = game.catalog.find("attribute set", "Vitals"), game.visibility
    assert attrs.evolve(rules, rule=None) == gas.Visibility(
        radius=10,
        margin=0.5,
        hidden_by="State.Hidden",
        revealed_by="State.Revealed",
        team_only=[vitals.mana, "Cooldown", game.catalog.find("effect", "cloak"), "Team.Ping"],
        server_only=[vitals.luck, "Secret"],
    )
    assert rules.rule.__name__ == "is_awake"
    assert attrs.fields_dict(scenario.model.Rules).keys() == attrs.fields_dict(gas.Visibility).keys()


def test_a_player_is_expected_to_see_an_actor_or_not(faults):
    assert faults(
        '{ machine = "amy", sees = ["ann", "orc"] }, { machine = "ben", does_not_see = ["ann", "orc"] },'
        '{ machine = "ben", sees = ["ann"] }, { machine = "ben", at = 0, does_not_see = ["ann"] },'
        '{ count = { "ben: view.leave ann" = 1 } }'
    ) == [None] * 4 + ["ben does not see ann", "ben sees ann", None]


def test_a_step_changes_a_side(faults):
    steps = HIDE.replace("}]", '}, { at = 0.3, player = "ben", set = { side = "red" } }]')
    assert faults('{ machine = "ben", sees = ["ann"] }', steps) == [None]


def test_state_is_expected_only_of_the_machines_that_are_told(faults):
    assert faults(
        '{ actor = "ann", tags = ["State.Hidden"], effects = { cloak = 1 } },'
        '{ actor = "ben", attributes = { mana = 100, luck = 1 } }, { actor = "orc", attributes = { health = 1 } }'
    ) == [None] * 4 + ["\n".join(f"on {it} it is 100" for it in ("server", "ann", "amy"))]


def test_what_a_client_last_saw_meets_no_expectation(faults):
    assert faults('{ machine = "ben", actor = "ann", attributes = { health = 100 } }') == [
        "ann is out of view"
    ]


@pytest.mark.parametrize(
    ("text", "rules", "cause"),
    [
        ("", "radius = -1", "visibility.radius: a radius is above 0"),
        ("", "radios = 1", "did you mean 'radius'"),
        ("", 'hidden_by = "a..b"', r"visibility.hidden_by\[1\]"),
        ("", 'team_only = ["mnaa"]', r"team_only\[1\]: unknown secret 'mnaa'; did you mean 'mana'"),
        ("", 'team_only = ["Mana"]', "did you mean 'mana'"),
        ("", 'server_only = ["Vitals.xp"]', "unknown secret 'Vitals.xp'"),
        ("", "team_only = [3]", "expected a name"),
        ("", 'rule = "is_awak"', "did you mean 'is_awake'"),
        ('expect = [{ sees = ["ann"] }]', "", "say which player's view"),
        ('expect = [{ machine = "ben", does_not_see = ["anne"] }]', "", "did you mean 'ann'"),
        ('expect = [{ never = ["view.leave anne"] }]', "", "did you mean 'ann'"),
        ("", '[actors.cat]\nteam = "red"\nvalues = { side = "blue" }', "another side"),
    ],
)
def test_a_mistake_is_named(write, text, rules, cause):
    with pytest.raises(gas.FileError, match=cause):
        run_scenario(write(text, f"[visibility]\n{rules}"))


@pytest.mark.parametrize("text", ["players.ann = {}\nvisibility = {}", 'players.ann.team = "red"'])
def test_a_game_brings_its_own_rules_and_teams(tmp_path, text):
    (tmp_path / "camp.toml").write_text(f'load = ["{camp.__name__}"]\ngame = "game"\n{text}')
    with pytest.raises(gas.FileError, match="does not go with `game`"):
        run_scenario(tmp_path / "camp.toml")


def test_rules_in_the_code_are_used_unless_the_file_has_its_own(tmp_path):
    (tmp_path / "fog.py").write_text("import gas\nrules = gas.Visibility(hidden_by='Fog')")
    text = 'load = ["fog.py"]\nplayers.ann = {}\nactors.orc = {}\nduration = 0.1\n'
    text += 'step = [{ at = 0, actor = "orc", add_tag = "Fog" }]\n'
    for table, sight in (("", "does_not_see"), ("visibility = {}", "sees")):
        (tmp_path / "fog.toml").write_text(
            f'{text}expect = [{{ machine = "ann", {sight} = ["orc"] }}]\n{table}'
        )
        assert run_scenario(tmp_path / "fog.toml", record=tmp_path / f"{sight}.gasrec").passed
        assert recording.replay(tmp_path / f"{sight}.gasrec", [gas.Visibility(hidden_by="Fog")]).same


def test_a_recording_keeps_the_rules(write, tmp_path):
    assert run_scenario(write(HIDE), record=tmp_path / "run.gasrec").passed
    replayed = recording.replay(tmp_path / "run.gasrec", [heist])
    assert replayed.same
    assert [it.machine for it in replayed.trace.select(kind="view.leave")] == ["ben"]
    with pytest.raises(gas.FileError, match="no `rule` named 'is_awake'"):
        recording.replay(tmp_path / "run.gasrec", [heist.Vitals, heist.cloak])


def test_a_failure_of_the_fuzzer_keeps_the_rules_and_the_teams(write, tmp_path):
    path = write(HIDE + 'expect = [{ machine = "ben", sees = ["orc"], any_network = true }]')
    failure = fuzz_scenario(path, seeds=4, jobs=1, out=tmp_path / "failures")
    saved, given = scenario.read(failure.scenario), scenario.read(path)
    assert (saved.visibility, saved.players["ben"].team) == (given.visibility, "blue")
    assert [it.fault for it in scenario.run(saved).verdicts] == ["ben does not see orc"]


def test_the_explorer_keeps_the_rules(write, tmp_path):
    steps = HIDE.replace("at = 0,", "at = { to = 0.1 },")
    path = write(steps + 'expect = [{ machine = "ben", at = 0.15, does_not_see = ["ann"] }]')
    result = explore_scenario(path, jobs=1, out=tmp_path / "failures")
    assert result.runs == 3
    (failure,) = result.failures  # only the latest start is too late
    assert scenario.read(failure.scenario).visibility == scenario.read(path).visibility


def test_random_play_hides_actors_and_aims_at_them_with_no_finding(write):
    plan = make_plan(scenario.read(write("duration = 3\n")), True)
    steps = [step for seed in range(60) for step in plan.case(seed).step]
    assert {"State.Hidden", "State.Revealed"} <= {it.add_tag for it in steps}
    assert "orc" in {it.target for it in steps if it.player == "ben"}
    assert [str(fault) for seed in range(20) for fault in attempt_seed(plan, seed).faults] == []
