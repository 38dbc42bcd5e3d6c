"""Scenarios that name a game, drop its players, and save and load."""

import pytest
from typer.testing import CliRunner

import gas
from gas.cli.app import make_app
from gas.lab import draw_timeline, explore, explore_scenario, fuzz_scenario, recording, scenario
from gas.lab.scenario.toml import dumps
from tests.lab import camp
from tests.lab.pages import PAINTED_WORDS

TOP = f"load = [{camp.__file__!r}]\nnetwork = {{ rtt = 0.2 }}\n".replace("\\\\", "/")
GAME = 'game = "game"\nplayers.alice = {}\n'
OWN = 'players.alice = { attributes = ["Vitals"], abilities = ["Bolt"] }\n'
AWAY = """step = [
    { at = 0, player = "alice", save = "rested" },
    { at = 0.1, player = "alice", activate = "Bolt" },
    { at = 0.5, drop = "alice" },
    { at = 1, player = "alice", load = "rested" },
    { at = 1.5, resume = "alice" },
    { at = 2, player = "alice", activate = "Bolt" },
    { at = 2.5, restart = "alice" },
    { at = 2.5, player = "alice", add_base = { mana = -1 } },
]
expect = [
    { at = 1.2, machine = "alice", attributes = { mana = 90 } },
    { at = 1.2, actor = "alice", attributes = { mana = 100 } },
    { actor = "alice", attributes = { mana = 89 } },
]
"""


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "camp.toml").write_text(TOP + text)
        return tmp_path / "camp.toml"

    return write


@pytest.fixture
def run(write):
    return lambda text, **options: scenario.run(scenario.read(write(text)), **options)


def command(*arguments):
    return CliRunner().invoke(make_app(list(arguments)), arguments)


def assert_passed(outcome):
    assert outcome.passed, [text for good, text in outcome.report() if not good]


@pytest.mark.parametrize("top", [GAME, OWN, 'game = "plain"\n' + OWN])
def test_a_player_is_dropped_loaded_resumed_and_restarted(run, top):
    outcome = run(top + AWAY)
    assert_passed(outcome)
    assert outcome.lab.tick_rate == (20 if top == GAME else 60)


def test_an_actor_that_the_game_spawns_can_be_named_and_a_wrong_name_fails(run):
    text = GAME + 'step = [{ at = 0, actor = "well", apply = "stun" }]\n'
    assert_passed(run(text + 'expect = [{ at = 0.5, actor = "well", tags = ["State.Stunned"] }]'))
    (verdict,) = run(text + 'expect = [{ actor = "wel", never = ["effect.apply"] }]').verdicts
    assert verdict.fault == "the game has spawned no actor 'wel'; did you mean 'well'?"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('game = "gam"\nplayers.alice = {}', "game: unknown game 'gam'; did you mean 'game'"),
        ("tick_rate = 60\n" + GAME, "tick_rate: this does not go with `game`, which ticks 20 times"),
        ('level = "yard.toml"\n' + GAME, "level: this does not go with `game`"),
        ('sendable = { "Event.Hi" = "" }\n' + GAME, "sendable: this does not go with `game`"),
        (OWN + 'game = "game"', "players.alice.attributes: this does not go with `game`, whose on_join"),
        ("grace = -1\n" + GAME, "grace: this is in seconds"),
        ('step = [{ at = 0, player = "alice", apply = "unlisted" }]\n' + GAME, "not in the game's catalog"),
        ('step = [{ at = 0, resume = "alice" }]\n' + GAME, "alice has not been dropped"),
        ('step = [{ at = 0, drop = "alice" }, { at = 1, drop = "alice" }]\n' + GAME, "already dropped"),
        ('step = [{ at = 0, drop = "alcie" }]\n' + GAME, "unknown direction or player 'alcie'"),
        ('step = [{ at = 0, restart = "alice" }]\nhost = "alice"\n' + GAME, "is the host"),
        ('step = [{ at = 0, player = "alice", load = "x" }]\n' + GAME, "no earlier step saves 'x'"),
        ('step = [{ at = 0, player = "alice", machine = "alice", save = "x" }]\n' + GAME, "only the server"),
    ],
)
def test_a_mistake_gives_its_line_and_cause(run, text, cause):
    with pytest.raises(gas.FileError) as raised:
        run(text)
    assert cause in raised.value.cause
    assert raised.value.line == 3


def test_the_new_keys_are_written_as_they_are_read(write):
    path = write("grace = 2\nfuzz = { saves = false }\n" + GAME + AWAY)
    read = scenario.read(path)
    path.write_text(dumps(read))
    assert scenario.read(path) == read


@pytest.mark.parametrize("top", [GAME, OWN, 'game = "plain"\n' + OWN])
def test_a_recording_replays_with_its_own_game_and_grace(run, tmp_path, top):
    steps = AWAY.replace("]\nexpect", '{ at = 3, drop = "alice" }]\nexpect')
    outcome = run("grace = 1.5\n" + top + steps, record=tmp_path / "run.gasrec")
    assert outcome.lab.players["alice"].left
    result = command("replay", str(tmp_path / "run.gasrec"))
    assert result.exit_code == 0, result.output
    assert "alice leaves: the grace has ended" in result.output


def test_a_lab_with_a_game_replays_only_with_one(tmp_path):
    with gas.Lab(game=camp.game, host="bob", rtt=0.2, record=tmp_path / "run.gasrec") as lab:
        for name in ("alice", "bob"):
            lab.join(name).client.activate(camp.Bolt)
        lab.actor("well").server.apply(camp.stun)
        lab.settle()
    assert recording.replay(tmp_path / "run.gasrec", camp.game).same
    with pytest.raises(gas.FileError, match=r"holds no gas\.net\.Game"):
        recording.replay(tmp_path / "run.gasrec", camp.game.catalog)


def test_a_game_is_swept_fuzzed_and_explored(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert fuzz_scenario(write(GAME), seeds=8, jobs=1, out=tmp_path) is None
    ranged = '{ at = { from = 0, to = 0.2 }, drop = "alice" }, { at = 0.5, resume = "alice" }'
    path = write(GAME + f'step = [{{ at = 0, player = "alice", activate = "Bolt" }}, {ranged}]')
    assert command("sweep", str(path), "--rtt", "0.1", "--seeds", "1").exit_code == 0
    result = explore_scenario(path, jobs=1, out=tmp_path)
    assert (result.passed, result.runs) == (True, 6)


def cast_and_drop(lab):
    alice = lab.join("alice")
    lab.sometime(lambda: lab.drop(alice), within=0.2)
    alice.client.activate(camp.Bolt)
    lab.run(0.5)
    lab.resume(alice)
    assert alice.client[camp.Vitals.mana] == alice.server[camp.Vitals.mana]


def test_a_story_is_explored_with_a_game():
    result = explore(cast_and_drop, game=camp.game)
    assert result.passed, result
    assert len(result.outcomes) > 1


@pytest.mark.gas_lab(game=camp.game)
def test_the_fixture_takes_a_game(lab):
    cast_and_drop(lab)


@pytest.mark.gas_explore(game=camp.game)
def test_the_marker_takes_a_game(lab):
    cast_and_drop(lab)


def test_the_timeline_tells_a_drop_from_a_leave(run):
    text = draw_timeline(run(GAME + AWAY).lab)
    notes = [line.partition(" # ")[2] for line in text.splitlines() if " # " in line]
    assert notes == [
        "alice is dropped: the connection was lost",
        "alice connects again",
        "alice is back",
        "alice's client crashes",
        "alice is back, with a new client",
    ]


def test_the_page_shows_a_dropped_client_with_the_state_that_it_keeps(run, show):
    page = show(run(GAME + AWAY).lab)
    assert "dropped" in str(page.evaluate(PAINTED_WORDS))
    page.evaluate("goTo(1.2)")
    assert "dropped at 0.500 s" in page.inner_text("#state")
    assert "90" in page.inner_text("#state")
    page.evaluate("goTo(2)")
    assert "dropped" not in page.inner_text("#state")


@pytest.mark.parametrize("explored", ["", "[explore]\nrtt = [0.1, 0.2]"])
def test_pytest_collects_a_scenario_with_a_game(pytester, write, explored):
    pytester.runpytest_inprocess(write(GAME + AWAY + explored)).assert_outcomes(passed=1)
