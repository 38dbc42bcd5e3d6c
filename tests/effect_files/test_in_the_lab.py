"""Files of effects go wherever a game's code does: named under `load`, or loaded by a module."""

import shutil
import types

import pytest

import gas
from gas.lab import fuzz, scenario
from gas.lab.fuzz.plan import make_plan
from gas.lab.fuzz.processes import Worker
from gas.lab.fuzz.source_bundle import pack
from gas.lab.fuzz.trial import attempt_seed
from tests.cli.conftest import command  # noqa: F401 (a fixture)

CODE = """\
from pathlib import Path

import gas

class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)

def seconds(inputs):
    return 5
"""
LOADS = """
effects = gas.load_effects(Path(__file__).parent / "tuning" / "effects.toml", Vitals, seconds)
game = gas.net.Game(gas.Catalog(Vitals, effects), on_join=lambda player: player.spawn(attributes=[Vitals]))
"""
EFFECTS = """\
[effects.burn]
duration = "seconds"
modifiers = [
    { attribute = "Vitals.health", op = "add", magnitude = { table = "../../tables/damage.csv", row = "Burn" } },
]
"""
STORY = """
duration = 0.5
tick_rate = 60
fuzz = { drops = false, saves = false }
step = [{ at = { to = 0.03 }, player = "ann", apply = "burn" }]
expect = [{ machine = "server", actor = "ann", attributes = { health = 90 }, any_network = true }]
"""
TOPS = {
    "listed": 'load = ["tuning/effects.toml", "game.py"]\nplayers.ann.attributes = ["Vitals"]',
    "by a module": 'load = ["game.py"]\nplayers.ann.attributes = ["Vitals"]',
    "by a served game": 'load = ["game.py"]\ngame = "game"\nplayers.ann = {}',
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("GAS_STATE_DIR", str(tmp_path / "state"))

    def write(way="listed", top=None, effects=EFFECTS):
        files = {
            "game/game.py": CODE + LOADS * (way != "listed"),
            "game/tuning/effects.toml": effects,
            "tables/damage.csv": "---,1\nBurn,-10\n",
            "game/story.toml": (top or TOPS[way]) + STORY,
        }
        for name, text in files.items():
            (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "project" / name).write_text(text)
        return tmp_path / "project" / "game" / "story.toml"

    return write


@pytest.mark.parametrize("way", TOPS)
def test_a_recording_replays_after_a_move_and_notices_a_changed_number(write, command, tmp_path, way):  # noqa: F811
    assert command("run", write(way), "--record", "project/run.gasrec")[0] == 0
    shutil.move(tmp_path / "project", tmp_path / "moved")
    assert command("replay", "moved/run.gasrec")[0] == 0
    (tmp_path / "moved" / "tables" / "damage.csv").write_text("---,1\nBurn,-20\n")
    assert command("replay", "moved/run.gasrec")[0] == 1


def test_a_replay_loads_no_file_of_effects_that_the_user_has_not_named(write, command, tmp_path):  # noqa: F811
    command("run", write(), "--record", "project/run.gasrec")
    shutil.move(tmp_path / "project", tmp_path / "moved")
    (tmp_path / "moved/game/tuning/effects.toml").write_text(EFFECTS + "[effects.other]")
    status, _, errors = command("replay", "moved/run.gasrec")
    assert (status, "you have not named" in errors) == (2, True)
    named = ("--load", "moved/game/game.py", "--load", "moved/game/tuning/effects.toml")
    assert command("replay", "moved/run.gasrec", *named)[0] == 0


def test_a_loaded_effect_that_a_test_applies_is_recorded_in_full(load, tmp_path):
    with gas.Lab(record=tmp_path / "run.gasrec") as lab:
        effects = load("[effects.a]\nduration = 1")
        lab.join("ann").server.apply(effects["a"])
    assert gas.lab.recording.replay(tmp_path / "run.gasrec", effects).same
    assert gas.lab.recording.replay(tmp_path / "run.gasrec", []).same


@pytest.mark.parametrize("way", ["listed", "by a module"])
def test_a_source_bundle_carries_the_file_and_its_tables(write, tmp_path, way):
    with Worker() as worker:
        bundle = worker.call(60, pack, make_plan(scenario.read(write(way)), random=False))
    assert bundle.files.keys() == {"game/game.py", "game/tuning/effects.toml", "tables/damage.csv"}
    shutil.rmtree(tmp_path / "project")
    assert attempt_seed(bundle.unpack(tmp_path / "worker"), 0).faults == ()


def test_a_failure_of_the_fuzzer_finds_the_file_from_its_own_folder(write, tmp_path):
    path = write(effects=EFFECTS.replace('"add"', '"override"'))
    saved = scenario.read(fuzz.save(fuzz.run(path, 1, jobs=1).failure, tmp_path / "failures"))
    assert saved.load[0] == "../project/game/tuning/effects.toml"
    assert not scenario.run(saved).passed


@pytest.mark.parametrize("way", ["listed", "by a module"])
def test_the_explorer_runs_it_in_its_workers(write, tmp_path, way):
    result = gas.lab.explore_scenario(write(way), jobs=1, out=tmp_path / "failures")
    assert (result.passed, result.runs) == (True, 3)


def test_a_server_serves_a_module_that_loads_one(write, command):  # noqa: F811
    pytest.importorskip("qh3")
    code = write("by a served game").with_name("game.py")
    assert command("serve", code, "--port", "0", "--seconds", "0.05", "--record", "run.gasrec")[0] == 0
    assert command("replay", "run.gasrec")[0] == 0


@pytest.mark.parametrize("way", TOPS)
def test_a_mistake_in_the_file_is_shown_with_its_own_line(write, way):
    with pytest.raises(
        gas.FileError, match=r"effects.toml:2: effects.burn.duration: .* did you mean 'seconds'"
    ):
        scenario.run(scenario.read(write(way, effects=EFFECTS.replace("seconds", "secnds"))))


def test_a_later_file_can_name_the_effects_of_an_earlier_one(write):
    path = write(
        top=TOPS["listed"].replace('["tuning', '["first.toml", "tuning'),
        effects=EFFECTS + 'on_expire = "ash"',
    )
    path.with_name("first.toml").write_text("[effects.ash]")
    assert scenario.run(scenario.read(path)).passed


def test_a_missing_file_is_blamed_on_the_scenario(write):
    path = write(top='load = ["spels.toml"]\nplayers.ann = {}')
    path.with_name("spells.toml").touch()
    with pytest.raises(gas.FileError, match=r"story.toml:1: load\[1\]: there is no file .* 'spells.toml'"):
        scenario.run(scenario.read(path))


def test_a_game_takes_no_effects_that_its_real_server_would_lack(write):
    top = TOPS["by a served game"].replace('"game.py"', '"game.py", "tuning/effects.toml"')
    with pytest.raises(gas.FileError, match=r"load\[2\]: this does not go with `game`"):
        scenario.run(scenario.read(write("by a served game", top)))


def test_a_level_can_name_the_effects_of_a_file(load, tmp_path):
    pytest.importorskip("panda3d")
    module = types.ModuleType("hazards")
    module.effects = load('[effects.bog]\nduration = "infinite"')
    volume = 'volume = [{ name = "bog", at = [0, 0, 0], size = [100, 100, 100], effect = "bog" }]'
    floor = "box = [{ at = [0, 0, -50], size = [600, 600, 100] }]\nspawn = [{ at = [0, 0, 0] }]"
    (tmp_path / "marsh.toml").write_text(f"{floor}\n{volume}")
    for holder in (module, module.effects):
        levels = gas.scene.Levels(gas.scene.load_level(tmp_path / "marsh.toml"), uses=[holder])
        assert module.effects["bog"] in levels._definitions()
