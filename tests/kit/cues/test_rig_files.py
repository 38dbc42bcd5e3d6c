import math

import pytest

import cues
import gas
from gas.scene import Scene
from tests.kit.cues.figures import bone, edited_rig, figure_of, sounds


def test_a_rig_gives_a_renderer_its_bones_in_the_order_of_a_figure_s(make_show):
    rig = edited_rig("offset = [0, 0, 30]", "offset = [0, 0, 40]")
    assert tuple(rig.bones) == cues.BONES
    assert (rig.bones["head"].parent, rig.bones["head"].size) == ("chest", (21, 18, 24))
    figure = figure_of(make_show(rig=rig).his[-1])
    assert math.dist(bone(figure, "chest").position, bone(figure, "head").position) == pytest.approx(40)


@pytest.mark.parametrize("rig", ["rig.toml", cues.Rig()], ids=["a path", "an empty one"])
def test_a_rig_must_have_been_loaded(show, rig):
    with pytest.raises(gas.UsageError, match=r"takes a rig from `cues\.load_rig`"):
        cues.Presenter(show.alice.client, rig)


def test_a_montage_s_word_matches_in_any_letter_case(make_show):
    show = make_show(rig=edited_rig('\nkick = "kick"', '\nKICK = "kick"'))
    show.tap("kick", 1)
    assert max(bone(figure_of(it), "foot_r").position[2] for it in show.hers) > 90


def test_a_plant_in_a_montage_s_clip_is_one_footstep(make_show):
    keys = "[clips.kick.keys]"
    show = make_show(rig=edited_rig(keys, f"[clips.kick]\nnotifies.plant = [0.8]\n{keys}"))
    show.tap("kick", 1.5)
    assert [len(sounds(frames, "step")) for frames in (show.hers, show.his)] == [1, 1]


def test_a_plant_in_a_vault_s_clip_is_one_footstep(make_show):
    show = make_show(rig=edited_rig("[clips.vault]", "[clips.vault]\nnotifies.plant = [0.3]"))
    Scene.of(show.alice.server).pawn(show.alice.server).teleport((130, 2000, 0), yaw=0)
    show.run(0.5)
    show.tap("jump", 1.3)
    assert [len(sounds(frames, "step")) for frames in (show.hers, show.his)] == [1, 1]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("threshold = 50", "threshold = -1", "threshold.*at least 1"),
        ("threshold = 50", "threshold = 100", "turning.threshold: this must be below most_lag, which is 100"),
        (
            "forward_within = 55",
            "forward_within = 120",
            "forward_within: this cannot be above backward_beyond",
        ),
        ('collapsed = "spine"', 'collapsed = "neck"', "no bone called 'neck'"),
        ('name = "shin_l"', 'name = "calf"', "the bones must be"),
        ('"head", parent = "chest"', '"head", parent = "pelvis"', "parent: head must hang from chest"),
        ('name = "pelvis",', 'name = "pelvis", parent = "head",', "parent: pelvis must hang from nothing"),
        ("offset = [0, 0, -43]", "offset = [3, 0, -43]", "offset: shin_l must hang straight down"),
        ("mass = 12", "mass = 0.001", "mass: this must be at least 0.01"),
        ("hinge = [0, 145]", "hinge = [145, 0]", "hinge: the lower limit comes first"),
        ("\nreach = ", "\nraech = ", "no control 'raech'"),
        ('default_layer = "rifle"', 'default_layer = "RIFLE"', "default_layer: there is no layer 'RIFLE'"),
        ('melee = "swing"', 'melee = "slash"', "montages: there is no clip 'slash'"),
        ("[clips.stop]", "[clips.halt]", "'stop' is missing"),
        ("[stances.prone", "[stances.lying", "stances: these must be stand, crouch, prone"),
        ("[stances.crouch.turns]", "[stances.prone.turns]", "a prone figure does not turn in place"),
        ("{ angle = 60,", "{ angle = -60,", "angles above 0"),
        ("[0.5, 0.55], [0.8", "[0.5, 0.05], [0.8", "must rise"),
        ("plant = [0.45]", "plant = [1.5]", "a notify must be"),
        ("plant = [0.45]", "step = [0.45]", "no notify 'step'; choose from plant, land"),
        ("version = 1", "version = 2", "upgrade"),
    ],
)
def test_a_mistake_in_a_rig_is_named_with_its_line(right, wrong, message):
    with pytest.raises(gas.FileError, match=rf"rig\.toml:\d+: .*{message}"):
        edited_rig(right, wrong)
