import math
import os
import subprocess
import sys

import attrs
import pytest

import gas
from abilities.ballistics import Blast, Bounce, Launch, Projectile
from gas.scene.vectors import direction

GRENADE = """
speed = 1400
radius = 5

[impacts]
default = "Cue.Impact.Bounce"

[bounce]
restitution = 0.5

[blast]
radius = 450
fuse = 2.5
"""


def load(tmp_path, text):
    (tmp_path / "grenade.toml").write_text(text)
    return gas.files.load(tmp_path / "grenade.toml", Projectile)


def test_a_file_gives_what_code_does_under_the_same_name_on_the_wire(tmp_path):
    built = Projectile(
        speed=1400,
        radius=5,
        impacts={"default": "Cue.Impact.Bounce"},
        bounce=Bounce(restitution=0.5),
        blast=Blast(radius=450, fuse=2.5),
    )
    assert Launch.of(load(tmp_path, GRENADE), (0, 0, 0), [(1, 0, 0)]).projectile == built


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("speed = 1400", "speed = 0", "speed: this must be above 0"),
        ("radius = 5", "substep = 0", "substep: this must be at least 0.001"),
        ("radius = 5", "radius = 0.001", "radius: this must be 0, or at least 0.1"),
        ("radius = 5", "lifetime = 2", "lifetime: this must be at least the blast's fuse, 2.5"),
        ("Cue.Impact.Bounce", "Cue..Bounce", "impacts: .*Cue..Bounce"),
        ("restitution = 0.5", "restitution = 2", "bounce.restitution: .*at most 1"),
        ("fuse = 2.5", "inner_radius = 500", "blast.inner_radius: this must be at most the radius, 450"),
    ],
)
def test_a_mistake_is_named_with_its_file_field_and_cause(tmp_path, right, wrong, message):
    with pytest.raises(gas.FileError, match=rf"grenade\.toml.*{message}"):
        load(tmp_path, GRENADE.replace(right, wrong))


def test_another_process_gives_a_projectile_the_same_name():
    code = (
        "from abilities.ballistics import *;"
        "it = Projectile(speed=77.0, impacts={'b': 'Cue.B', 'a': 'Cue.A'});"
        "print(Launch.of(it, (0, 0, 0), [(1, 0, 0)]).packed.hex())"
    )
    there = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": "7"})
    here = Projectile(speed=77, impacts={"a": "Cue.A", "b": "Cue.B"})
    assert Launch(packed=bytes.fromhex(there.decode())).projectile == here


def test_projectiles_that_differ_only_in_their_impacts_are_told_apart():
    hole = Projectile(speed=1500, impacts={"default": "Cue.Impact.Hole"})
    for each in (hole, attrs.evolve(hole, impacts={"default": "Cue.Impact.Scorch"})):
        assert Launch.of(each, (0, 0, 0), [(1, 0, 0)]).projectile == each


def test_packing_moves_an_aim_by_under_a_centimetre_at_a_hundred_metres():
    aims = [direction(yaw * 1.37, pitch) for yaw in range(-140, 140) for pitch in (-90, -31.7, 0, 63.1, 90)]
    values = Launch.of(Projectile(speed=1), (12_345.67, -0.5, 170), aims)
    assert max(map(math.dist, values.directions, aims)) * 10_000 < 1
    assert values.origin == pytest.approx((12_345.67, -0.5, 170), abs=0.001)


@pytest.mark.parametrize(
    ("origin", "directions"),
    [
        ((0, 0, math.nan), [(1, 0, 0)]),
        ((0, 0, 1e300), [(1, 0, 0)]),
        ((0, 0), [(1, 0, 0)]),
        ((0, 0, 0), []),
        ((0, 0, 0), [(0, 0, 0)]),
        ((0, 0, 0), [(1, math.inf, 0)]),
        ((0, 0, 0), [(1, math.nan, 0)]),
    ],
)
def test_a_launch_needs_a_place_and_directions(origin, directions):
    with pytest.raises(gas.UsageError, match="a launch"):
        Launch.of(Projectile(speed=1), origin, directions)


@pytest.mark.parametrize("packed", [b"", bytes(15), bytes(20), b"\xff" * 19])
def test_malformed_launch_values_are_refused(packed):
    with pytest.raises(gas.DataError):
        Launch(packed=packed)
