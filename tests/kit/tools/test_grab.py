import math

import pytest

from abilities.death import Death
from abilities.tools import HELD, NOT_GRABBABLE, Grab
from attributes import Tags
from effects import deal_damage
from gas.scene import Box, Hinge, Scene
from gas.scene.vectors import step
from tests.kit.damage.yard import in_yard, join, pawn_of, scene_of, thing_named

pytestmark = in_yard


def crate_ahead(lab, x=150, mass=20, **more):
    """On a post, at the height of her eye."""
    scene_of(lab).spawn("post", (x, 0, 70), Box((20, 20, 140)), blocks=["move"])
    crate = scene_of(lab).spawn("crate", (x, 0, 161), Box((40, 40, 40)), mass=mass, **more)
    lab.settle()
    return crate


def tap(player, name):
    result = player.client.press(name)
    player.client.release(name)
    return result


@pytest.fixture
def holding(lab):
    alice, crate = join(lab, "alice", [Grab, Death]), crate_ahead(lab)
    assert tap(alice, "grab")
    assert alice.client.has_tag(Tags.GRABBING)
    lab.run(0.3)
    alice.client.steer(yaw=180)
    lab.run(0.8)
    assert crate.actor.has_tag(HELD)
    return alice, crate


def assert_dropped(lab, crate):
    lab.run(1)
    assert crate.position[2] < 80
    assert not crate.weightless
    assert "move" in crate.blocks
    assert not crate.actor.has_tag(HELD)


@pytest.mark.gas_networks("average", host="alice")
def test_she_carries_it_ahead_of_her_view_with_no_correction_and_a_press_drops_it(lab, holding):
    alice, crate = holding
    corrections = Scene.of(alice.client).corrections(alice.client)
    alice.client.steer(forward=1, pitch=20)
    lab.run(1)
    alice.client.steer(forward=0)
    lab.run(1)
    pawn = pawn_of(alice.server)
    assert pawn.position[0] < -300
    assert math.dist(thing_named(alice.client, "crate").position, step(pawn.eye, pawn.forward, 130)) < 5
    assert Scene.of(alice.client).corrections(alice.client) == corrections

    tap(alice, "grab")
    assert not alice.client.has_tag(Tags.GRABBING)
    assert_dropped(lab, crate)


def test_a_throw_sends_it_along_her_view(lab, holding):
    alice, crate = holding
    tap(alice, "throw")
    lab.run(0.2)
    assert crate.velocity[:2] == pytest.approx((-Grab.settings.throw_speed, 0), abs=10)
    assert_dropped(lab, crate)


@pytest.mark.parametrize("unfit", [{"mass": 41}, {"mass": 0}, {"x": 260}, {"hinge": Hinge((0, 20, 0))}])
def test_what_is_too_heavy_fixed_too_far_or_hinged_is_refused(lab, unfit):
    alice = join(lab, "alice", [Grab])
    crate_ahead(lab, **unfit)
    assert tap(alice, "grab").reason == alice.server.activate(Grab).reason == "can_activate"


def test_the_server_refuses_a_body_that_has_just_been_marked_not_grabbable(lab):
    alice, crate = join(lab, "alice", [Grab]), crate_ahead(lab)
    crate.actor.add_tag(NOT_GRABBABLE)
    assert tap(alice, "grab")
    lab.settle()
    assert not alice.client.has_tag(Tags.GRABBING)
    assert not crate.actor.has_tag(HELD)


def test_of_two_who_grab_at_once_only_one_holds_it(lab):
    alice, bob = join(lab, "alice", [Grab]), join(lab, "bob", [Grab])
    pawn_of(bob.server).teleport((300, 0, 0), yaw=180)
    crate_ahead(lab)
    assert tap(alice, "grab")
    assert tap(bob, "grab")
    lab.settle()
    assert sorted(each.client.has_tag(Tags.GRABBING) for each in (alice, bob)) == [False, True]


def test_it_drops_when_it_is_stuck_behind_a_wall(lab, holding):
    alice, crate = holding
    scene_of(lab).spawn("wall", (-75, 0, 300), Box((20, 2000, 600)))
    alice.client.steer(yaw=0)
    lab.run(0.7)
    assert_dropped(lab, crate)
    assert crate.position[0] < -85
    assert not alice.client.has_tag(Tags.GRABBING)


@pytest.mark.parametrize(
    "end",
    [
        lambda lab, alice: deal_damage(alice.server, 100),
        lambda lab, alice: lab.disconnect(alice),
        lambda lab, alice: scene_of(lab).restart(alice.server),
        lambda lab, alice: alice.server.add_tag(Tags.VAULTING),
        lambda lab, alice: alice.server.add_tag(Tags.CLIMBING),
    ],
    ids=["death", "disconnect", "new pawn", "vault", "climb"],
)
def test_it_drops_when_its_holder_is_gone_or_needs_her_hands(lab, holding, end):
    alice, crate = holding
    end(lab, alice)
    assert_dropped(lab, crate)


@pytest.mark.parametrize("travel", [False, True])
def test_her_hands_are_free_when_the_body_is_gone(lab, holding, travel):
    alice, crate = holding
    if travel:
        scene_of(lab).travel("roof")
    else:
        crate.actor.despawn()
    lab.run(0.3)
    assert not alice.client.has_tag(Tags.GRABBING)
