import pytest

import gas
from attributes import Tags
from tests.scene.grounds import alone, join, on_the_course, pawn_of, speed, tap, ticks


@pytest.mark.parametrize(
    ("input", "half_height", "eye", "pace", "tag"),
    [("crouch", 60, 105, 300, Tags.CROUCHED), ("prone", 34, 35, 120, Tags.PRONE)],
)
def test_the_feet_stay_the_capsule_changes_at_once_and_the_eye_glides(input, half_height, eye, pace, tag):
    hero, pawn = alone()
    feet = pawn.position
    hero.press(input)
    eyes = [(pawn.half_height, pawn.eye[2] - feet[2]) for _ in ticks(hero, 0.5)]
    assert eyes[:2] == [(half_height, pytest.approx(155)), (half_height, pytest.approx(150))]
    assert (eyes[-1][1], pawn.position, hero.has_tag(tag)) == (pytest.approx(eye), feet, True)

    hero.steer(forward=1)
    hero.world.advance(0.5)
    assert speed(pawn) == pytest.approx(pace)


@pytest.mark.parametrize(
    ("lane", "input", "tag"), [("low ceiling", "crouch", Tags.CROUCHED), ("crawl space", "prone", Tags.PRONE)]
)
def test_rising_waits_for_room(lane, input, tag):
    hero, pawn = alone(lane)
    hero.steer(forward=1)
    hero.world.advance(1)
    assert pawn.position[0] < 300
    hero.press(input)
    hero.world.advance(1)
    low = pawn.half_height
    hero.press("stand")
    hero.world.advance(0.3)
    assert (pawn.half_height, hero.has_tag(tag)) == (low, True)

    hero.world.advance(1.5)
    assert (pawn.half_height, hero.has_tag(tag), speed(pawn)) == (88, False, pytest.approx(600))


def test_each_stance_ends_the_other_and_prone_is_a_toggle():
    hero, pawn = alone()
    heights = []
    for input in ("crouch", "prone", "crouch", "prone", "prone"):
        hero.press(input)
        hero.world.advance(0.1)
        heights.append(pawn.half_height)
    assert heights == [60, 34, 60, 34, 88]


def test_prone_limits_the_pitch_on_every_machine():
    lab = gas.Lab(rtt=0.1, space=on_the_course())
    alice, bob = join(lab), join(lab, "bob", "crate")
    alice.client.steer(pitch=80)
    tap(alice.client, "prone")
    lab.run(1)
    for actor in (alice.client, alice.server, alice.seen_by(bob)):
        assert (pawn_of(actor).view[1], pawn_of(actor).half_height) == (pytest.approx(40, abs=0.1), 34)
        assert actor.has_tag(Tags.PRONE)
    alice.client.steer(pitch=-80)
    assert pawn_of(alice.client).view[1] == pytest.approx(-25, abs=0.01)


def test_she_cannot_jump_while_prone():
    hero, _ = alone()
    tap(hero, "prone")
    hero.world.advance(0.1)
    assert hero.press("jump").reason == "blocked_tags"


def test_she_cannot_go_prone_in_the_air():
    hero, _ = alone()
    tap(hero, "jump")
    hero.world.advance(0.1)
    assert hero.press("prone").reason == "blocked_tags"
