"""A recording names each part of a scene that a test made, so the kit's parts keep the names that they had."""

import pytest

import gas
from abilities import shooter
from cues import Presenter
from gas.lab.recording.scenes import make_part
from gas.scene import Levels, Scene
from tests.scene.grounds import level

RELEASED = [
    "abilities.ballistics.bullets:Bullets",
    "abilities.ballistics.shields:Shields",
    "abilities.classes:_Choices",
    "abilities.interaction.act.hooks:Hooks",
    "abilities.interaction.request.server:_Turns",
    "abilities.interaction.request.watch:Vigil",
    "abilities.interaction.target.steward:Steward",
    "abilities.weapons.loadout:_Ticker",
    "cues.combat:Unshown",
]
LOADED = (shooter, Presenter)
"""A replay makes only what is loaded."""


@pytest.mark.parametrize("name", RELEASED)
def test_a_part_that_a_released_recording_names_is_made(name):
    world = gas.World(space=Levels(level()))
    make_part(world, name)
    assert Scene.of(world)._parts
