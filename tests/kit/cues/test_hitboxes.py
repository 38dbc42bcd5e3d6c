"""What a player's client draws of another is what the server's rewind finds."""

import math
from collections import Counter

import pytest

import cues
from gas.scene import Box, Scene
from gas.scene.vectors import direction, inverse, rotate, step, sub
from tests.kit.cues.figures import figure_of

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


def watch(show, name, frames=80):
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
    assert found["head", "head"] == 80 * 4
    assert not any(found[bone, None] for bone in ("pelvis", "spine", "chest"))
    missed = sum(found[bone, None] for bone in cues.BONES) / found.total()
    assert missed <= (0 if name in ("sprinting", "prone") else 0.02)
