import subprocess
import sys

import attrs
import pytest

import gas
from gas.lab import scenario, sweep
from gas.lab.loading import load_code
from gas.lab.recording import replay
from tests.lab import yard

TOP = """\
load = ["yard.py"]
level = ["levels/yard.toml", "levels/cellar.toml"]
duration = 1.5
network = { rtt = 0.1 }
actors = { bot = { sets = ["walker"], values = { start = "north" } }, ghost = {} }
players = { alice = { sets = ["walker"] }, bob = {} }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return yard.write_into(tmp_path_factory.mktemp("yard"))


@pytest.fixture
def read(folder):
    def read(steps=(), expect=(), top=TOP):
        lists = (("step", steps), ("expect", expect))
        lines = [f"{key} = [{', '.join(f'{{ {it} }}' for it in tables)}]" for key, tables in lists]
        (folder / "case.toml").write_text(top + "\n".join(lines))
        return scenario.read(folder / "case.toml")

    return read


@pytest.fixture
def faults(read):
    def faults(steps, expect, **options):
        outcome = scenario.run(read(steps, expect, **options))
        assert (outcome.crash, outcome.findings) == (None, [])
        return [it.fault for it in [*outcome.skipped, *outcome.verdicts]]

    return faults


def test_a_set_brings_its_effects_abilities_and_values_and_the_file_overrides_those(faults):
    steps = ['at = 0, player = "alice", press = "reload"']
    expect = [
        'actor = "alice", attributes = { rounds = 3, start = "west" }, tags = ["State.Vigorous"]',
        'actor = "bot", attributes = { rounds = 2 }, position = [0, 500, 0]',
        'actor = "alice", at = 0.4, active = ["Reload", "Ability.Reload"]',
        'machine = "alice", inactive = ["Reload"], order = ["montage.play reloading", "montage.notify shell in"]',
    ]
    assert faults(steps, expect) == [None] * 9


def test_players_and_the_servers_actors_move_where_they_look(faults):
    steps = ['at = 0, player = "alice", look = [-90, 10]', 'at = 0, player = "alice", move = [1, 0]']
    steps += ['at = 0, actor = "bot", move = [0, -1]']
    steps += ['at = 0.5, player = "alice", move = [0, 0]', 'at = 0.5, actor = "bot", move = [0, 0]']
    expect = ['actor = "alice", position = { x = 0, y = { max = -200 } }, corrections = 0']
    expect += ['actor = "bot", position = { x = 0, y = { min = 700 } }']
    assert faults(steps, expect) == [None] * 3


def test_a_shift_is_a_correction_and_a_teleport_is_not(faults):
    steps = ['at = 0.1, player = "alice", teleport = [-900, 900, 0]']
    steps += ['at = 0.6, player = "alice", shift = [0, 30, 0]']
    expect = ["at = 0.6, corrections = 0", 'actor = "alice", since = 0.6, corrections = { min = 1, max = 1 }']
    assert faults(steps, [*expect, 'actor = "alice", position = [-900, 930, 0]']) == [None] * 3


def test_a_teleport_takes_a_spawn_points_name(faults):
    steps = [
        'at = 0, actor = "bot", teleport = [900, 900, 0]',
        'at = 0.6, player = "alice", teleport = "north"',
    ]
    assert faults(steps, ['actor = "alice", position = [0, 500, 0], corrections = 0']) == [None] * 2


def test_a_pawn_is_pushed_by_an_offset(faults):
    steps = ['at = 0, player = "alice", push = [0, -100, 0]']
    assert (
        faults(steps, ['actor = "alice", position = [0, -100, 0], corrections = { min = 1 }']) == [None] * 2
    )


def test_the_levels_actors_are_named_like_any_other(faults):
    steps = ['at = 0, actor = "gate", set = { swing = "OPEN", sign = "welcome", knocks = 2 }']
    steps += ['at = 0, actor = "crate", teleport = [900, 900, 40]', 'at = 1, despawn = "gate"']
    fields = 'locked = true, swing = "OPEN", sign = "welcome", knocks = { min = 2 }, strength = 100'
    expect = [f'actor = "gate", attributes = {{ {fields} }}', 'actor = "crate", position = [900, 900, 40]']
    assert faults(steps, expect) == [None] * 6


def test_travel_brings_the_next_levels_actors(faults):
    steps = ['at = 0.1, actor = "hatch", add_tag = "Early"', 'at = 0.2, travel = "cellar"']
    expect = [
        'actor = "alice", position = [300, 300, 0], within = 80',
        'actor = "hatch", no_tags = ["Early"]',
    ]
    assert faults(steps, [*expect, 'actor = "crate", machine = "bob", position = [0, 0, 0]']) == [
        "not done: hatch is not in this level",
        None,
        None,
        "crate is despawned",
    ]


def test_a_failed_expectation_says_what_is_so(faults):
    steps = ['at = 0, player = "alice", shift = [0, 30, 0]', 'at = 1.4, player = "alice", press = "reload"']
    expect = ["corrections = 0", "corrections = { min = 2 }, since = 1"]
    expect += ['machine = "alice", inactive = ["Reload"], position = [0, 0, 0], within = 29']
    expect += ['machine = "bob", actor = "gate", attributes = { locked = false, swing = "OPEN", sign = "" }']
    corrected, *rest = faults(steps, expect)
    assert corrected.startswith("there was 1\n")
    assert corrected.endswith("alice, by 30 cm")
    assert rest == [
        *("there were none", "what is active is Reload", "it is at [0, 30, 0]"),
        *("it is true", "it is SHUT", "it is 'keep out'"),
    ]


def test_values_reach_a_set_whose_init_takes_other_arguments(faults, folder):
    (folder / "heat.py").write_text(
        "import gas\nclass Heat(gas.AttributeSet):\n    heat = gas.Attribute(0)\n    fuel = gas.Attribute(0)\n"
        "    def __init__(self, level=1):\n        super().__init__(heat=level * 10)\n"
    )
    top = 'load = ["heat.py"]\nplayers.alice = { attributes = ["Heat"], values = { fuel = 3 } }\n'
    assert faults([], ['actor = "alice", attributes = { heat = 10, fuel = 3 }'], top=top) == [None, None]


def test_a_modules_levels_serve_when_the_file_names_none(faults, folder):
    (folder / "whole.py").write_text(
        "from pathlib import Path\nimport yard\nfrom yard import Gate, walker\n"
        "from gas.scene import Levels, Scene, load_level\n"
        "maps = Levels(load_level(Path(__file__).parent / 'levels/yard.toml'), uses=[yard])\n"
        "def appoint(lab):\n    lab.actor('gate').server.set(Gate.keeper, lab.actor('alice').server)\n"
    )
    top = 'load = ["whole.py"]\nduration = 0.1\nplayers = { alice = { sets = ["walker"] } }\n'
    expect = ['actor = "gate", attributes = { keeper = "alice" }']
    assert faults(['at = 0, call = "appoint"'], expect, top=top) == [None]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('player = "alice", move = [2, 0]', r"step\[1\]\.move: .*from -1 to 1"),
        ('player = "alice", move = [1]', r"move: expected a list of 2"),
        ('player = "alice", look = [0, 91]', r"look: .*-90 to 90, not 91"),
        ('player = "bob", move = [1, 0]', r"move: bob has no pawn"),
        ('actor = "ghost", shift = [1, 0, 0]', r"shift: ghost has no pawn"),
        ('actor = "crate", move = [1, 0]', r"crate has no pawn to steer"),
        ('player = "alice", teleport = [1e9, 0, 0]', r"teleport: a place is three numbers, each within"),
        ('player = "alice", machine = "bob", shift = [1, 0, 0]', r"machine: only the server can shift"),
        ('player = "alice", go_to = [1, 0]', r"go_to: this needs a map"),
        ('actor = "crate", push = [1, 0, 0]', r"crate is no pawn or walker"),
        ('travel = "celar"', r"travel: unknown level 'celar'; did you mean 'cellar'"),
        ('actor = "gaet", add_tag = "A"', r"actor: unknown actor 'gaet'; did you mean 'gate'"),
    ],
)
def test_a_bad_step_is_blamed_on_its_line_and_key(read, step, message):
    with pytest.raises(gas.FileError, match=rf"case\.toml:7: .*{message}"):
        scenario.run(read([f"at = 0, {step}"]))


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ('actor = "alice", position = [1, 2]', r"position: expected \[x, y, z\]"),
        ('actor = "alice", position = [1, 2, nan]', r"expected a number, not nan"),
        ('actor = "alice", position = { w = 1 }', r"unknown axis 'w'"),
        ('actor = "alice", position = { x = { min = 2, max = 1 } }', r"min: this is above `max`"),
        ('actor = "alice", position = [0, 0, 0], within = -1', r"within: a distance cannot be negative"),
        ("corrections = 0, within = 1", r"within: this goes only with position"),
        ("position = [0, 0, 0]", r"say whose state this is"),
        ("corrections = 0.5", r"corrections: expected a count"),
        ("corrections = { most = 1 }", r"unknown bound 'most'"),
        ('machine = "server", corrections = 0', r"machine: only a pawn's remote owner is corrected"),
        ('actor = "bot", corrections = 0', r"actor: only a pawn's remote owner is corrected"),
        ('never = ["move.correct alice"]', r"a correction has no name"),
        ('actor = "alice", active = ["Relaod"]', r"did you mean 'Reload'"),
        ('actor = "alice", machine = "bob", inactive = ["Reload"]', r"bob is not told of alice's abilities"),
        ('actor = "gate", attributes = { swing = "AJAR" }', r"unknown Swing 'AJAR'"),
        ('actor = "gate", attributes = { locked = "yes" }', r"locked: expected bool"),
    ],
)
def test_a_bad_expectation_is_blamed_on_its_line_and_key(read, expectation, message):
    with pytest.raises(gas.FileError, match=rf"case\.toml:8: .*{message}"):
        scenario.run(read(expect=[expectation]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("levels/cellar", "levels/celar", r"case\.toml:2: .*did you mean 'levels/cellar\.toml'"),
        ('["yard.py"]', "[]", r"yard\.toml:\d+: .*unknown kind of actor 'gate'"),
        ('alice = { sets = ["walker"]', 'alice = { sets = ["waker"]', r":6: .*did you mean 'walker'"),
        ("ghost", "crate", r"case\.toml:5: .*'crate' is taken by an actor of the level"),
        ("level = ", "# ", r"case\.toml:7: .*this needs a level"),
    ],
)
def test_a_bad_level_or_set_is_blamed_on_its_file_and_line(read, old, new, message):
    with pytest.raises(gas.FileError, match=message):
        scenario.run(read(['at = 0, player = "alice", move = [1, 0]'], top=TOP.replace(old, new)))


def test_a_placeable_that_raises_is_blamed_on_its_line(read, folder):
    (folder / "rotten.py").write_text(
        "from yard import GateSettings, bog, placeable, walker\n"
        "@placeable('gate', GateSettings)\ndef gate(scene, placed, settings):\n    settings.lockd\n"
    )
    with pytest.raises(gas.FileError, match=r"rotten\.py:4: AttributeError: .*did you mean 'locked'"):
        scenario.run(read(top=TOP.replace("yard.py", "rotten.py")))


def test_a_scenario_with_levels_is_written_back_as_it_was_read(read, folder):
    steps = ['at = 0, player = "alice", move = [1, 0]', 'at = 1, travel = "cellar"']
    first = read(steps, ['actor = "alice", position = { x = { min = 1 } }, corrections = 0'])
    (folder / "again.toml").write_text(scenario.dumps(first))
    assert scenario.read(folder / "again.toml") == first


def test_a_sweep_counts_the_corrections_of_moves(read):
    shifted = read(['at = 0.1, player = "alice", shift = [0, 30, 0]'])
    grid = sweep.Grid(rtt=[0.2], loss=[0], seeds=1)
    assert [sweep.sweep(it, grid)[0].corrections for it in (shifted, attrs.evolve(shifted, step=()))] == [
        1,
        0,
    ]


def test_without_panda3d_only_a_scenario_with_a_level_is_refused(read, folder):
    read()
    (folder / "plain.toml").write_text("duration = 0.1\n[players.alice]")
    script = """
import sys
sys.modules["panda3d"] = None
import gas
from gas.lab import recording, scenario, write_page
outcome = scenario.run(scenario.read("plain.toml"), record="plain.gasrec")
outcome.lab.settle()
write_page("plain.html", outcome.lab)
assert outcome.passed and recording.replay("plain.gasrec", []).same and "gas.scene" not in sys.modules
try:
    scenario.run(scenario.Scenario(level=("levels/yard.toml",), players={"alice": scenario.Player()}))
except gas.FileError as error:
    print(error)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=True
    )
    assert "level: levels need the extra `shooter`" in result.stdout


@pytest.mark.parametrize("level", ["", 'level = "hall.toml"'])
def test_a_scenario_plays_and_replays_in_the_catalog_and_levels_of_a_servers_game(tmp_path, level):
    (tmp_path / "hall.toml").write_text(
        "box = [{ at = [0, 0, -50], size = [4000, 4000, 100] }]\nspawn = [{ at = [0, 0, 0] }]\n"
        'actor = [{ kind = "door", name = "door", at = [200, 0, 100] }]'
    )
    (tmp_path / "siege.py").write_text(
        "from pathlib import Path\nimport gas\nfrom abilities import shooter\n"
        "game = shooter.game(Path(__file__).with_name('hall.toml'))\n"
        "player = gas.AbilitySet(**shooter.outfit())"
    )
    (tmp_path / "case.toml").write_text(
        f'load = ["siege.py"]\nduration = 0.2\n{level}\nplayers.alice.sets = ["player"]'
    )
    outcome = scenario.run(scenario.read(tmp_path / "case.toml"), record=tmp_path / "run.gasrec")
    assert outcome.passed
    assert "door" in [actor.name for actor in outcome.lab.server.world.actors]
    assert replay(tmp_path / "run.gasrec", load_code([tmp_path / "siege.py"])).difference is None


def test_a_replay_finds_the_definitions_that_an_ability_set_keeps_in_plain_fields(tmp_path):
    (tmp_path / "hall.toml").write_text(
        "box = [{ at = [0, 0, -50], size = [400, 400, 100] }]\nspawn = [{ at = [0, 0, 0] }]"
    )
    (tmp_path / "siege.py").write_text(
        "import gas\nfrom abilities import shooter\nplayer = gas.AbilitySet(**shooter.outfit())"
    )
    (tmp_path / "case.toml").write_text(
        'load = ["siege.py"]\nlevel = "hall.toml"\nduration = 0.2\nplayers.alice.sets = ["player"]'
    )
    assert scenario.run(scenario.read(tmp_path / "case.toml"), record=tmp_path / "run.gasrec").passed
    assert replay(tmp_path / "run.gasrec", load_code([tmp_path / "siege.py"])).difference is None
