"""The game that `gas new --template shooter` writes, used from its own folder."""

import json

import pytest
from panda3d.core import Filename, PNMImage

PLAIN = """
import json

import gas
from abilities import shooter
from abilities.weapons import Loadout
from coil.game import HERE
from coil.screen import window
from coil.weapons import Armory

offered = shooter.load_classes(HERE / "classes.toml", Armory)
game = shooter.game(HERE / "court.toml", offered=offered, cues=window.cues)
lab = gas.Lab(game=game, rtt=0.1)
me = lab.join("ann")
window.size, window.mute, shown = (160, 100), True, []
with window:
    window._sit(gas.net.PlaySession(game, me.world, lab.step, me.client))
    for key, seconds in (("w", 0.5), ("b", 0.3), ("s", 0.25), ("2", 0.5)):
        window._take_input([(key, True), (key, False)], (0, 0))
        lab.run(seconds)
        window._draw(seconds)
        glows = window._sparks._at_hand.get_num_children() > 1
        shown.append([*window._hud.weapon.lines, *window._hud.modes.lines, glows])
print(json.dumps(shown))
"""


@pytest.fixture
def python(start, tmp_path):
    """Runs Python in a folder that has the game, whose package is `coil`."""

    def run(*arguments, status=0, **options):
        process = start(*arguments, command=(), **options)
        printed, complaints = process.communicate(timeout=120)
        assert process.returncode == status, printed + complaints
        return printed + complaints

    assert "python -m coil --rtt 0.2" in run("-m", "gas", "new", "coil", "--template", "shooter")
    (tmp_path / "coil").rename(tmp_path / "written")
    for path in list((tmp_path / "written").iterdir()):
        path.rename(tmp_path / path.name)
    return run


def test_its_own_tests_and_scenario_pass_and_lint_is_silent(python):
    assert "lance.toml::lance PASSED" in python("-m", "pytest", "-v")
    assert python("-m", "gas", "lint", ".") == ""


def test_gas_serve_runs_it(python):
    assert "gas://" in python("-m", "gas", "serve", "coil.game", "--port", 0, "--seconds", 0.1)


def test_the_window_draws_its_weapon_and_the_match_replays(python, display, tmp_path):
    options = ("--size", "320x180", "--mute", "--seconds", 1, "--screenshot", "a.png", "--record", "a.gasrec")
    assert len(python("-m", "coil", *options, display=display).splitlines()) == 4
    assert "Same as recorded" in python("-m", "gas", "replay", "a.gasrec")

    picture = PNMImage(Filename.from_os_specific(str(tmp_path / "a.png")))
    in_hand = [picture.get_xel(x, y) for x in range(165, 215) for y in range(100, 150)]
    assert sum(red > 1.4 * green > 2.2 * blue for red, green, blue in in_hand) > 50  # the copper coils


def test_the_window_shows_the_lance_in_a_game_that_is_no_deathmatch(python, display):
    assert json.loads(python("-c", PLAIN, display=display)) == [
        ["lancer: coilgun", "B: Lance", False],
        ["lancer: coilgun", "B: Lance", True],
        ["lancer: coilgun", "B: Lance in 4", False],
        ["lancer: pistol", False],
    ]


def test_the_arena_s_options_need_a_deathmatch(python):
    program = "from abilities import shooter; from gas_arena.command import play; "
    program += "play(shooter.game('coil/court.toml'))"
    assert "not made by `deathmatch`" in python("-c", program, "--dedicated", status=2)
