"""What a player's client draws of another is what the server's rewind finds."""

import math
from collections import Counter
from random import Random

import pytest

import cues
from abilities.tools import PlantTotem
from abilities.weapons import armed
from attributes import Tags
from gas.scene import Box, Scene
from gas.scene.gestures import Gesture
from gas.scene.humanoid import Humanoid, reach
from gas.scene.legs import Stride
from gas.scene.poses import PawnPose
from gas.scene.vectors import add, direction, inverse, lerp, rotate, scale, step, sub
from tests.kit.cues.figures import edited_rig, figure_of

SIDES = [direction(yaw) for yaw in (0, 90, 180, 270)]


def pawn_of(actor):
    return Scene.of(actor).pawn(actor)


def centres(figure):
    return {
        name: it.point(cues.RIG.bones[name].centre) for name, it in zip(cues.BONES, figure.bones, strict=True)
    }


def distance_to(figure, point, names=cues.BONES):
    """From a point to the nearest of some drawn boxes."""

    def to_box(name):
        bone, placed = cues.RIG.bones[name], figure.bones[cues.BONES.index(name)]
        local = sub(rotate(sub(point, placed.position), inverse(placed.rotation)), bone.centre)
        return math.hypot(*(max(0, abs(it) - size / 2) for it, size in zip(local, bone.size, strict=True)))

    return min(map(to_box, names))


def part_struck(show, point, heading):
    """By a ray of Bob's through a point, as the server will judge it."""
    scene = Scene.of(show.bob.server)
    rewind = scene.world.time - show.bob.client.world.time + 0.1
    ends = step(point, heading, -300), step(point, heading, 300)
    contact = scene.trace(*ends, rewind=rewind, among=[pawn_of(show.alice.server)])
    return contact and contact.part


def aims(client, frame):
    client.steer(yaw=frame * 3, pitch=89 * math.sin(frame / 8))


def strafes(client, frame):
    client.steer(right=1 if frame // 25 % 2 else -1)


def runs_and_stops(client, frame):
    client.steer(forward=float(frame < 45))


def keeps_still(client, frame):
    pass


def sprints(client, frame):
    client.press("sprint")
    client.steer(forward=1)


def jumps(client, frame):
    client.steer(forward=0.5)
    if frame == 5:
        client.press("jump")


def crosses_a_ledge(client, frame):
    if frame == 0:
        client.press("jump")


def gets_up(client, frame):
    if frame in (0, 40):
        client.press("prone")


MOVES = {
    "standing": (None, keeps_still),
    "sprinting": (None, sprints),
    "stopping": (None, runs_and_stops),
    "strafing": (None, strafes),
    "aiming": (None, aims),
    "jumping": (None, jumps),
    "vaulting": (90, crosses_a_ledge),
    "climbing": (200, crosses_a_ledge),
    "crouched and aiming": ("crouch", aims),
    "crouched and strafing": ("crouch", strafes),
    "crouched and stopping": ("crouch", runs_and_stops),
    "prone": ("prone", keeps_still),
    "prone and aiming": ("prone", aims),
    "crawling": ("prone", runs_and_stops),
    "lying down and getting up": (None, gets_up),
}


def watch(show, name, frames=70):
    """Alice's figure in each of Bob's frames."""
    setting, play = MOVES[name]
    if isinstance(setting, str):
        show.alice.client.press(setting)
    elif setting:
        depth = 30 if setting < 100 else 300
        Scene.of(show.alice.server).spawn(
            "ledge", (60 + depth / 2, 0, setting / 2), Box((depth, 400, setting))
        )
    show.run(0.7 if setting else 0)
    for frame in range(frames):
        play(show.alice.client, frame)
        show.run(1 / 60)
        yield figure_of(show.his[-1])


def rays(show, name):
    """How many rays through the middle of each bone found each part.

    One at the head that goes through the drawn trunk first may find that.
    """
    found = Counter()
    for figure in watch(show, name):
        for bone, point in centres(figure).items():
            for heading in SIDES:
                part = part_struck(show, point, heading)
                if bone == "head" and part not in ("head", None):
                    way = (step(point, heading, -far) for far in range(10, 150, 5))
                    part = "head" if min(distance_to(figure, it, cues.BONES[:3]) for it in way) < 8 else part
                found[bone, part] += 1
    return found


@pytest.mark.parametrize("name", MOVES)
def test_a_ray_through_a_drawn_bone_hits_and_one_through_the_head_is_a_head_hit(make_show, name):
    found = rays(make_show(rig=cues.RIG), name)
    assert found["head", "head"] == 70 * 4
    assert not any(found[bone, None] for bone in ("pelvis", "spine", "chest"))
    # A toe can leave its shin's hitbox for a frame.
    assert sum(found[bone, None] for bone in cues.BONES[10:]) / found.total() <= 0.01
    if name in ("prone", "aiming"):
        assert not any(found[bone, None] for bone in cues.BONES[10:])
    if name not in ("climbing", "prone and aiming"):
        assert sum(found[bone, None] for bone in cues.ARM_BONES) / found.total() <= 0.002 * (name != "prone")


@pytest.mark.parametrize("items", [{}, {"melee": 1}, {"pistol": 1}])
@pytest.mark.parametrize("name", ["prone", "standing"])
def test_the_arms_are_hit_where_they_are_whatever_they_hold(make_show, items, name):
    show = make_show(armed(items))
    (figure,) = watch(show, name, 1)
    assert all(part_struck(show, it, heading) for it in centres(figure).values() for heading in SIDES)
    if name == "standing":
        assert bool(part_struck(show, (40, 0, 135), SIDES[1])) == bool(items)


@pytest.mark.parametrize(("name", "margin"), [("standing", 18), ("prone", 15), ("sprinting", 20)])
def test_what_is_hit_is_near_what_is_drawn(make_show, name, margin):
    show = make_show()
    *_, figure = watch(show, name, 50)
    scene, (x, y, _) = Scene.of(show.bob.client), figure.pawn.position
    lines = [
        ((x + ahead, y - 300, z), (x + ahead, y + 300, z))
        for ahead in range(-200, 200, 10)
        for z in range(5, 200, 10)
    ]
    points = [it.point for line in lines if (it := scene.trace(*line, among=[figure.pawn]))]
    assert len(points) > 30
    assert max(distance_to(figure, it) for it in points) < margin


def test_a_shot_between_a_runner_s_legs_misses(show):
    gaps = 0
    for figure in watch(show, "sprinting"):
        at = centres(figure)
        between = lerp(at["foot_l"], at["foot_r"], 0.5)
        beside = (step(between, SIDES[1], left) for left in range(-30, 31, 5))
        if min(distance_to(figure, it) for it in beside) > 14:
            gaps += 1
            assert part_struck(show, between, SIDES[1]) is None
    assert gaps > 10


@pytest.mark.parametrize("rtt", [0.05, 0.2])
def test_a_kicking_leg_is_hit_where_it_is_drawn_and_not_where_it_stood(make_show, rtt):
    show, kicked = make_show(rtt=rtt), 0
    show.alice.client.press("kick")
    for figure in watch(show, "standing"):
        at = centres(figure)
        assert [part_struck(show, at[it], SIDES[1]) for it in ("shin_r", "foot_r")] == ["legs"] * 2
        if at["foot_r"][0] > 85:
            kicked += 1
            assert part_struck(show, (0, -18, 15), SIDES[0]) is None
            assert any(it.offset[0] > 60 for it in figure.pawn.hitboxes)
    assert kicked > 5
    assert part_struck(show, (90, 0, 115), SIDES[1]) is None


def test_a_kick_that_is_cut_short_leaves_no_hitbox_in_the_air(show):
    show.tap("kick", 0.33)
    assert part_struck(show, (80, 0, 112), SIDES[1]) == "legs"
    show.alice.server.add_tag(Tags.STUNNED)
    show.run(0.08)
    assert part_struck(show, (80, 0, 112), SIDES[1]) is None


def test_arms_that_a_wall_lifts_are_hit_up_there_and_not_down_where_they_were(show):
    Scene.of(show.alice.server).spawn("wall", (75, 0, 150), Box((10, 400, 300)))
    lifted = 0
    show.run(0.5)
    assert part_struck(show, (52, 0, 135), SIDES[1]) is None
    show.alice.client.steer(forward=-0.1)
    for figure in watch(show, "standing", 45):
        at = centres(figure)
        lifted += at["hand_l"][2] > 175
        assert all(part_struck(show, at[it], SIDES[1]) for it in cues.ARM_BONES)
    assert 5 < lifted < 40


@pytest.mark.parametrize(
    ("items", "input"),
    [
        ({"grenade": 1, "grenade ammo": 1}, "fire"),
        ({"melee": 1}, "fire"),
        ({"rifle": 1, "rifle ammo": 60, "rifle spent": 9}, "reload"),
        ({"rifle": 1}, "totem"),
    ],
)
def test_hands_that_a_montage_moves_are_hit(make_show, items, input):
    show = make_show(armed(items))
    show.alice.server.give(PlantTotem)
    show.run(0.2)
    assert show.alice.client.press(input)
    for figure in watch(show, "standing", 60):
        at = centres(figure)
        assert all(part_struck(show, at[it], side) for it in ("hand_l", "hand_r") for side in SIDES[:2])


def test_a_sprinter_s_head_is_hit_as_it_is_drawn_between_ticks(show):
    for _ in watch(show, "sprinting", 50):
        pass
    for between in (0, 0.5) * 10:
        show.lab.step()
        head = centres(figure_of(show.presenters[1].frame(1 / 60, between)))["head"]
        assert part_struck(show, head, SIDES[1]) == "head"


def test_a_figure_that_is_seldom_posed_keeps_its_head_in_its_hitbox(make_show):
    show = make_show(rig=edited_rig("interval = [[600, 0], [1200, 0.034], [3000, 0.067]]", "interval = 0.2"))
    for figure in watch(show, "lying down and getting up"):
        assert math.dist(centres(figure)["head"], add(figure.pawn.position, figure.pawn.posture.head)) < 6.1


@pytest.mark.parametrize("input", ["kick", "jump"])
def test_no_clip_takes_the_head_out_of_its_hitbox(show, input):
    show.alice.client.press(input)
    for figure in watch(show, "standing"):
        assert math.dist(centres(figure)["head"], add(figure.pawn.position, figure.pawn.posture.head)) < 3.01


def test_hands_are_not_hit_through_a_thin_door(show):
    scene = Scene.of(show.alice.server)
    line = (45, -300, 135), (45, 300, 135)
    assert scene.trace(*line).actor is show.alice.server
    scene.spawn("door", (37, 0, 100), Box((4, 200, 200)))
    assert scene.trace(*line) is None


def test_no_limb_reaches_beyond_the_bounds_that_a_broad_phase_is_given():
    rolls = Random(0)
    for _ in range(2000):
        eye, progress = rolls.choice([160, rolls.uniform(35, 160)]), rolls.choice([0, rolls.random()])
        angles = rolls.uniform(-180, 180), 0, rolls.uniform(-89, 89)
        pose = PawnPose((0, 0, 0), *angles, 88, eye, progress, rolls.random() < 0.8, True, 0, 0)
        velocity = scale(
            direction(rolls.choice([0, rolls.uniform(0, 360)])), rolls.choice([0, 300, 950, 3000])
        )
        kick, hand = rolls.choice([0, 0, rolls.random()]), rolls.choice([None, "reload", "plant"])
        figure, raised = Humanoid(pose, velocity, 160, Gesture(kick, hand)), rolls.random() < 0.5
        trunk, legs = figure.trunk(34, 1 / 60), figure.legs(34, 1 / 60, Stride(velocity, rolls.random()))
        arms = figure.arms(34, raised)
        for limb in trunk + legs + arms:
            farthest = max(math.hypot(*it[:2]) for it in (limb.start, limb.end)) + limb.radius
            # The slack round a planting hand can stick out, if the figure also looks straight down.
            assert farthest < reach(34, eye, 160, bool(kick)) + 4 * (hand == "plant" and limb is arms[-1])
        trunk_bottom, arms_bottom, legs_top = figure.heights(34)
        for limbs, bottom in ((trunk, trunk_bottom), (arms, arms_bottom)):
            assert all(min(it.start[2], it.end[2]) - it.radius >= bottom for it in limbs)
        assert all(max(it.start[2], it.end[2]) + it.radius <= legs_top for it in legs)
