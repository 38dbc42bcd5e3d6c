import subprocess
import sys

import pytest

import gas
from gas.lab import scenario
from tests.lab import cave

INLINE = "map = { walls = [[[6, -4], [6, 4]]], solids = [[[0, 8], [2, 8], [2, 9]]], "
INLINE += "spawns = [{ name = 'start', position = [1, 1] }] }"
TOP = f"""\
load = ["cave.py"]
{INLINE}
network = {{ rtt = 0.1 }}
actors.bot = {{ attributes = ["Vitals"], position = [4, 0] }}
actors.tower = {{ attributes = ["Placement"], values = {{ position = [9, 9] }} }}
players = {{ ann = {{ attributes = ["Walker"], abilities = ["Bolt"], position = [0, 0] }}, bob = {{}} }}
"""
TILED = 'load = ["cave.py"]\nlevel = "maps/cave.tmx"\nplayers.ann = { attributes = ["Walker"], abilities = ["Bolt"] }\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return cave.write_into(tmp_path_factory.mktemp("cave"))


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


def test_a_stick_is_x_and_y_and_a_click_goes_round_the_walls(faults):
    steps = ['at = 0, player = "ann", move = [0, -1]', 'at = 0.4, player = "ann", move = [0, 0]']
    steps += ['at = 0.1, actor = "bot", go_to = [7, 0]']
    expect = [
        'actor = "ann", position = [0, -2], corrections = 0',
        'actor = "bot", position = { x = 7, y = 0 }',
    ]
    assert faults(steps, [*expect, 'actor = "tower", position = [9, 9]']) == [None] * 4


def test_a_push_and_a_shift_are_corrections_and_stop_at_walls_and_a_teleport_does_neither(faults):
    steps = [
        'at = 0, player = "ann", teleport = [8, 0]',
        'at = 0.5, player = "ann", push = [0, 2], seconds = 0.5',
    ]
    steps += ['at = 1.5, player = "ann", shift = [-5, 0]']
    expect = [
        "at = 0.5, corrections = 0",
        'at = 0.8, machine = "server", actor = "ann", position = { y = { max = 1.5 } }',
    ]
    expect += [
        "at = 1.5, corrections = { min = 1 }",
        'since = 1.5, actor = "ann", corrections = 1, position = [6.5, 2]',
    ]
    assert faults(steps, expect) == [None] * 5


def test_a_teleport_takes_a_spawn_points_name(faults):
    steps = ['at = 0, player = "ann", teleport = "Start"']
    assert faults(steps, ['actor = "ann", position = [1, 1]']) == [None]


def test_a_failed_expectation_is_in_the_maps_own_units(faults):
    steps = ['at = 0, player = "ann", shift = [0.125, 0]']
    corrected, misplaced = faults(steps, ['actor = "ann", corrections = 0, position = [0, 0]'])
    assert corrected.endswith("ann, by 0.125 units")
    assert misplaced.startswith("on server it is at [0.125, 0]")


def test_a_tiled_map_brings_its_spawn_points_zones_and_actors(faults):
    steps = ['at = 0, player = "ann", activate = "Bolt"', 'at = 0.5, player = "ann", go_to = [1, 9]']
    steps += ['at = 1, actor = "imp", push = [1, 0]']
    expect = [
        'actor = "imp", attributes = { health = 90 }, position = [10, 1]',
        'actor = "ann", effects = { mud = 1 }',
    ]
    assert (
        faults(steps, [*expect, 'machine = "server", count = { "missile.hit bolt" = 1 }'], top=TILED)
        == [None] * 4
    )


@pytest.mark.parametrize("game", ["", 'game = "game"'])
def test_the_codes_map_serves_when_the_file_names_none(faults, folder, game):
    (folder / "whole.py").write_text(
        "import gas\nfrom gas.topdown import Map\nroom = Map([((2, -4), (2, 4))])\n"
        "game = gas.net.Game(gas.Catalog(), space=room)"
    )
    top = f'load = ["whole.py"]\n{game}\nduration = 1\nplayers.ann.position = [0, 0]\n'
    assert faults(
        ['at = 0, player = "ann", move = [1, 0]'], ['actor = "ann", position = [1.5, 0]'], top=top
    ) == [None]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('player = "ann", move = [2, 0]', r"move: .*x and y, each from -1 to 1"),
        ('player = "ann", look = [0, 0]', r"look: this needs a level, and the game is played in a map"),
        ('travel = "cave"', r"travel: this needs a level"),
        (
            'player = "bob", go_to = [1, 0]',
            r"go_to: bob has no walker; give it a `position`, or a gas.topdown.Walker",
        ),
        ('player = "ann", go_to = [1e9, 0]', r"go_to: a place is two numbers"),
        ('player = "ann", teleport = [1, 2, 3]', r"teleport: a place is two numbers"),
        ('player = "ann", teleport = "stat"', r"teleport: unknown spawn point 'stat'; did you mean 'start'"),
        ('player = "ann", teleport = [1.5, 8.2]', r"inside a solid"),
        ('player = "ann", push = [1, 0], seconds = 0', r"seconds: a push takes more than no time"),
        ('player = "ann", push = [1, 0], machine = "ann"', r"machine: only the server can push"),
    ],
)
def test_a_bad_step_is_blamed_on_its_line_and_key(read, step, message):
    with pytest.raises(gas.FileError, match=rf"case\.toml:7: .*{message}"):
        scenario.run(read([f"at = 0, {step}"]))


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ('actor = "ann", position = [1, 2, 3]', r"position: expected \[x, y\]"),
        ('actor = "ann", position = { z = 1 }', r"unknown axis 'z'"),
        ('actor = "bob", position = [0, 0]', r"bob has no walker"),
        ('actor = "bot", corrections = 0', r"only a walker's remote owner"),
        ('never = ["missile.hit blot"]', r"unknown missile 'blot'; did you mean 'bolt'"),
    ],
)
def test_a_bad_expectation_is_blamed_on_its_line_and_key(read, expectation, message):
    with pytest.raises(gas.FileError, match=rf"case\.toml:8: .*{message}"):
        scenario.run(read(expect=[expectation]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('map = "cave.tmx"', r":2: map: .*write level = "),
        ("map = { walls = [[[1, 1]]] }", r":2: map\.walls: wall 0 needs two different points"),
        ("map = { solids = [[[1, 1]]] }", r":2: map\.solids: "),
        (
            'map.zones = [{ name = "a", outline = [[0, 0]] }]',
            r":2: map\.zones\[1\]\.outline: .*three corners",
        ),
        ('map.zones = [{ name = "a", outline = [], effect = "mudd" }]', r":2: .*did you mean 'mud'"),
        ('level = "maps/cav.tmx"', r":2: .*did you mean 'maps/cave.tmx'"),
        ('level = ["maps/cave.tmx", "yard.toml"]', r":2: .*a map goes alone"),
        ('map = {}\nlevel = "maps/cave.tmx"', r":2: map: this does not go with `level`"),
        ("", r":4: actors\.bot\.position: this needs a map; add one at the top"),
    ],
)
def test_a_bad_map_is_blamed_on_its_line_and_key(read, line, message):
    with pytest.raises(gas.FileError, match=message):
        scenario.run(read(top=TOP.replace(INLINE, line)))


@pytest.mark.parametrize("line", [INLINE, "map = {}"])
def test_a_scenario_with_a_map_is_written_back_as_it_was_read(read, folder, line):
    first = read(['at = 0, player = "ann", push = [1, 0], seconds = 1'], top=TOP.replace(INLINE, line))
    (folder / "again.toml").write_text(scenario.dumps(first))
    assert scenario.read(folder / "again.toml") == first


def test_the_explorer_tells_a_hit_from_a_dodge(read, folder):
    steps = [
        'at = 0.3, player = "ann", activate = "Bolt"',
        'at = { from = 0.15, to = 0.3 }, actor = "bot", move = [0, 1]',
    ]
    top = TOP.replace("[4, 0]", "[5, 0]") + 'duration = 1\nexplore = { kinds = ["missile"] }\n'
    read(steps, ['machine = "server", count = { "missile.hit" = 1 }'], top=top)
    result = gas.lab.explore_scenario(folder / "case.toml", jobs=1, out=folder / "explored")
    assert (result.complete, len(result.outcomes), result.passed) == (True, 2, False)
    (failure,) = (folder / "explored").glob("*.toml")
    assert [it.fault is None for it in scenario.run(scenario.read(failure)).verdicts] == [False]


def test_no_tool_imports_panda3d_or_numpy_for_a_map(read, folder):
    read(['at = 0, player = "ann", activate = "Bolt"'], top=TILED + "duration = 0.6\n")
    script = """
import sys
from pathlib import Path
from gas.graph import lint, survey
from gas.lab import loading, recording, scenario, write_page
from gas.lab.fuzz import plan, trial
case = scenario.read("case.toml")
write_page("case.html", scenario.run(case, record="case.gasrec").lab)
assert recording.replay("case.gasrec", loading.load_code([Path("cave.py")])).same
assert not trial.attempt_seed(plan.make_plan(case, True), 0).faults
lint.check(survey.survey([Path("case.toml")]))
print({"panda3d", "numpy", "gas.scene"} & sys.modules.keys())
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("set()\n", "")
