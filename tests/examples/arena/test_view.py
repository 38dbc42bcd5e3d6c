"""What can be told of the view without a window."""

import io
import math
import wave
from types import SimpleNamespace

import attrs
import numpy as np
import pytest
from panda3d.core import NodePath

import cues
import gas
from abilities.inventory import Inventory
from abilities.weapons import WEAPONS, Loadout
from examples.arena.view import furniture, hud, lettering
from examples.arena.view.figures import Figures
from examples.arena.view.sounds import RECIPES, recipe_for, synthesise
from examples.arena.view.stage import SEEN, SHADOWS
from examples.arena.view.weapons import Models
from examples.arena.view.widgets import Label
from examples.arena.window import Mesh, Window
from gas.scene import Pawn
from gas.scene.vectors import direction, dot, sub

IN_NO_FONT = "\N{CUNEIFORM SIGN A}"
MODELS = Models(WEAPONS, {})


def test_a_name_is_drawn_as_text_whatever_is_in_it():
    label = Label(NodePath("canvas"), 0, 0, 10)
    label.write("\x01red\x01Zoë\x02\n<b>")
    assert label.node.node().get_wtext() == "?red?Zoë??<b>"


@pytest.mark.parametrize("letter", "ŁЖΣ")
def test_a_letter_that_the_hud_s_font_lacks_comes_from_the_system_s(letter):
    if not lettering._installed():
        pytest.skip("this needs one of the fonts that desktops come with")

    def width(text):
        label = Label(NodePath("canvas"), 0, 0, 10)
        label.write(text)
        return label.node.node().get_width()

    assert width(letter) != width(IN_NO_FONT) > 0
    assert width(f"a{letter}b") == pytest.approx(width("a") + width(letter) + width("b"))


@pytest.mark.parametrize(
    ("weapon", "layer"),
    [("pistol", "pistol"), ("rifle", "rifle"), ("shotgun", "shotgun"), ("rocket launcher", "launcher")],
)
def test_a_weapon_ends_at_its_muzzle_and_keeps_below_the_line_of_sight(weapon, layer):
    _, high = MODELS.of(weapon).get_tight_bounds()
    assert high.x == pytest.approx(cues.RIG._file.layers[layer].muzzle[0], abs=0.5)
    assert high.z == pytest.approx(cues.RIG._file.layers[layer].sight, abs=0.1)


@pytest.mark.parametrize("like", WEAPONS)
def test_a_game_s_weapon_is_drawn_as_the_kit_s_of_its_layer(like):
    models = Models({"own": attrs.evolve(WEAPONS[like], name="own")}, {})
    assert models.of("own").get_tight_bounds() == MODELS.of(like).get_tight_bounds()
    assert models.of("own").get_tight_bounds() != models.of("own ammo").get_tight_bounds()


def test_a_game_s_own_model_comes_first():
    models = Models(WEAPONS, {"rifle": Mesh().box((2, 2, 2), (0, 0, 0), (1, 1, 1, 1))})
    assert models.of("rifle").get_tight_bounds() == ((-1, -1, -1), (1, 1, 1))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"keys": {"J": "dash"}}, "no key 'J'"),
        ({"keys": {"left mouse": "dash"}}, "no key 'left mouse'"),
        ({"models": {"bow": "bow.egg"}}, "'bow' must be a Mesh"),
        ({"glows": {"Cue.Charge": "blue"}}, "'Cue.Charge' needs a colour"),
    ],
)
def test_a_mistake_in_a_window_is_named_before_it_opens(given, said):
    with pytest.raises(gas.UsageError, match=said):
        Window(**given)


def test_everything_in_the_yard_has_a_model_and_so_do_a_totem_and_a_dropped_weapon(seat):
    seat.run(0.2)
    seat.hold("totem", 1.5)
    seat.hold("drop")
    things = [thing for thing in seat.scene.things if not isinstance(thing, Pawn)]
    assert {"totem", "dropped rifle"} <= {thing.actor.name for thing in things}
    for thing in things:
        node = NodePath("prop")
        furniture.build(thing, node, MODELS)
        assert node.get_tight_bounds(), thing.actor.name


def test_a_surface_has_its_sound_in_any_letter_case():
    assert recipe_for("impact.STEEL") == "impact.steel"


def test_every_sound_that_the_kit_names_is_made():
    named = [weapon.cosmetics.sound for weapon in WEAPONS.values()] + [
        *cues.RIG._file.effects.sounds.values()
    ]
    for name in (*named, "step.unheard of", "land.mud", "impact.flesh"):
        with wave.open(io.BytesIO(synthesise(RECIPES[recipe_for(name)]))) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        assert samples.std() > 200
        assert abs(samples[-1]) < 50  # no click at its end


def test_the_camera_sees_her_legs_ahead_of_her_hips_and_the_sun_sees_all_of_her(seat):
    seat.me.steer(pitch=-75)
    seat.run(0.5)
    frame = cues.Presenter(seat.me).frame(0)
    stage = SimpleNamespace(world=NodePath("world"), arms=NodePath("arms"), lamps=[])
    Figures(stage, MODELS).show(frame)
    (body,) = stage.world.children
    parts = dict(zip((*cues.BONES, "weapon"), body.children, strict=True))
    assert {name for name, node in parts.items() if not node.is_hidden(SEEN)} == frame.figures[0].visible
    assert not any(node.is_hidden(SHADOWS) for node in parts.values())

    def degrees_down(name, ahead):
        at = stage.world.get_relative_point(parts[name], (ahead, 0, 0))
        away = sub(tuple(at), frame.camera.position)
        return math.degrees(math.atan2(-away[2], dot(away, direction(seat.pawn.view[0]))))

    assert degrees_down("foot_l", 6) < degrees_down("pelvis", 10)


def test_the_list_of_what_she_carries_leaves_out_all_of_a_weapons_items():
    items = {"rifle": 1, "rifle ammo": 9, "rifle spent": 3, "key": 2}
    assert hud._carried(gas.World().spawn("alice", [Inventory(items), Loadout])) == "key x2"
