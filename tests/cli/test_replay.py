import json
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import gas
from gas.cli.replay import replay
from gas.lab.loading import load_code
from gas.lab.recorder import trust
from tests.lab import yard

GAME = """
import gas
from prices import PRICE

print("the game is loading")

class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100)

class Fireball(gas.Ability):
    cost = gas.Effect("fireball cost", modifiers=[gas.Modifier(Vitals.mana, "add", -PRICE)])

    async def activate(self):
        self.commit()

wet = gas.Effect("wet", duration=1)
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GAS_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "game.py").write_text(GAME)
    (folder / "prices.py").write_text("PRICE = 30\n")
    return folder


@pytest.fixture
def recording(folder):
    return record(folder, [folder / "game.py"])


def record(folder, code):
    [game] = load_code([folder / "game.py"])
    with gas.Lab(rtt=0.2, record=folder / "run.gasrec", code=code) as lab:
        alice = lab.join("alice", [game.Vitals], [game.Fireball])
        alice.client.activate(game.Fireball)
        alice.server.apply(game.wet)
        lab.settle()
    return folder / "run.gasrec"


def run(*arguments):
    app = typer.Typer()
    app.command()(replay)
    result = CliRunner().invoke(app, [str(each) for each in arguments])
    assert result.exception is None or isinstance(result.exception, SystemExit)
    return result


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def assert_refused_unrun(result):
    assert result.exit_code == 2
    assert "--load" in result.stderr
    assert "the game is loading" not in result.output


def test_a_recording_replays_from_any_folder_and_prints_its_timeline(recording):
    result = run(recording)
    assert result.exit_code == 0
    assert "mana 100 -> 70" in result.stdout
    assert "Same as recorded" in result.stdout


def test_edited_code_is_loaded_and_the_first_difference_is_shown(folder, recording):
    edit(folder / "game.py", "-PRICE", "-45")
    result = run(recording)
    assert result.exit_code == 1
    *_, recorded, now = result.stdout.splitlines()
    assert ("recorded" in recorded, "new=70" in recorded, "new=55" in now) == (True, True, True)


def test_json_is_one_object_whatever_the_game_prints(folder, recording):
    report = json.loads(run(recording, "--json").stdout)
    assert (report["same"], report["difference"], report["cut_at"]) == (True, None, None)
    assert report["events"][0]["kind"] == "key.open"

    edit(folder / "prices.py", "30", "45")
    difference = json.loads(run(recording, "--json").stdout)["difference"]
    assert (difference["recorded"]["detail"]["new"], difference["now"]["detail"]["new"]) == (70, 55)


def test_a_new_exception_is_blamed_on_its_line(folder, recording):
    edit(folder / "game.py", "self.commit()", "self.comit()")
    result = run(recording)
    assert result.exit_code == 1
    assert "game.py:14: AttributeError" in result.stdout


@pytest.mark.parametrize(("old", "new"), [("class Fireball", "class Firebolt"), ('"wet"', '"wetter"')])
def test_a_renamed_definition_is_a_difference(folder, recording, old, new):
    edit(folder / "game.py", old, new)
    result = run(recording)
    assert result.exit_code == 1
    assert "did you mean" in result.stdout


def test_code_that_no_longer_loads_is_an_error_with_its_line(folder, recording):
    edit(folder / "prices.py", "30", "(")
    result = run(recording)
    assert result.exit_code == 2
    assert "prices.py:1" in result.stderr


@pytest.mark.parametrize("kept", [13, 30, -1, -200])
def test_a_cut_recording_replays_and_says_so(recording, kept):
    recording.write_bytes(recording.read_bytes()[:kept])
    result = run(recording)
    assert result.exit_code == 0
    assert f"cut short at byte {recording.stat().st_size}" in result.stdout


def test_a_damaged_recording_is_refused_before_any_code_is_loaded(recording):
    recording.write_bytes(recording.read_bytes()[:-1] + b"!")
    result = run(recording)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"error: {recording}: damaged at byte ")


def test_a_strangers_recording_runs_nothing_until_its_code_is_named(folder, recording, tmp_path):
    shutil.rmtree(tmp_path / "state")
    result = run(recording)
    assert_refused_unrun(result)
    assert str(folder / "game.py") in result.stderr
    assert run(recording, "--load", "project/game.py").exit_code == 0
    assert_refused_unrun(run(recording))


def test_load_replaces_the_listed_code(folder, recording):
    shutil.move(folder / "game.py", folder / "other.py")
    assert_refused_unrun(run(recording))
    assert run(recording, "--load", folder / "other.py").exit_code == 0


def test_a_copy_of_the_folder_is_known_by_its_content(folder, recording, tmp_path):
    moved = shutil.move(folder, tmp_path / "moved")
    assert run(moved / "run.gasrec").exit_code == 0


@pytest.mark.parametrize("name", ["game.py", "prices.py", "__init__.py", "prices/__init__.py"])
def test_a_copy_is_not_known_if_anything_that_it_would_run_differs(folder, recording, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).parent.mkdir(exist_ok=True)
    with (copy / name).open("a") as file:
        file.write("PRICE = 30\n")
    assert_refused_unrun(run(copy / "run.gasrec"))


def test_a_modules_name_is_known_only_where_it_means_the_same_module(folder, tmp_path):
    recording = record(folder, [folder / "game.py", "msgpack"])
    assert run(recording).exit_code == 0
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert run(copy / "run.gasrec").exit_code == 0
    (copy / "msgpack.py").write_text("print('the game is loading')")
    assert_refused_unrun(run(copy / "run.gasrec"))


def test_a_recording_that_lists_no_code_asks_for_it(folder):
    assert_refused_unrun(run(record(folder, [])))


def test_a_state_folder_that_cannot_be_written_is_no_error(folder, tmp_path):
    (tmp_path / "state").write_text("a file is in the way")
    assert_refused_unrun(run(record(folder, [folder / "game.py"])))


def test_only_so_much_code_is_remembered(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(trust, "MAX_MARKS", 5)
    trust.remember([folder / f"{number}.py" for number in range(20)])
    assert len(list((tmp_path / "state" / "named-code").iterdir())) == 5


def test_a_scenario_with_levels_replays_until_its_level_changes(command, tmp_path):
    yard.write_into(tmp_path)
    (tmp_path / "walk.toml").write_text(
        'load = ["yard.py"]\nlevel = "levels/yard.toml"\nduration = 1\nplayers.alice.sets = ["walker"]\n'
        'step = [{ at = 0, player = "alice", move = [1, 0] }, { at = 0.3, player = "alice", shift = [0, 9, 0] }]'
    )
    assert command("run", "walk.toml", "--record", "walk.gasrec")[0] == 0
    status, out, _ = command("replay", "walk.gasrec", "--check", "--html", "walk.html")
    assert (status, "CORRECTED by" in out, "Same as recorded" in out) == (0, True, True)
    (tmp_path / "levels" / "yard.toml").write_text(yard.YARD.replace("600, 0, 50", "700, 0, 50"))
    status, _, errors = command("replay", "walk.gasrec")
    assert (status, "its level has changed since it was recorded" in errors) == (2, True)


def test_a_replay_is_checked_only_when_asked(command, tmp_path):
    wrong = Path(__file__).parents[2] / "examples" / "pitfalls" / "lost_commit.wrong.toml"
    command("run", wrong, "--record", "wrong.gasrec")
    assert command("replay", "wrong.gasrec")[0] == 0
    status, out, _ = command("replay", "wrong.gasrec", "--check")
    assert (status, "[lost_commit]" in out) == (1, True)


def test_only_the_end_of_a_long_replay_is_printed(command):
    with gas.Lab(record="long.gasrec") as lab:
        boss = lab.spawn("boss").server
        for number in range(1003):
            boss.cue(f"Cue.N{number}")
    out = command("replay", "long.gasrec")[1]
    assert "The first 3 events are left out" in out
    assert ("Cue.N2\n" in out, "Cue.N3\n" in out) == (False, True)
