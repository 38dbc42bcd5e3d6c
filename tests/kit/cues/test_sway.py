import math

import attrs
import pytest

from abilities.weapons.sway_settings import SwayChannel, SwaySettings
from cues.sway import SwayState, sway
from gas import Curve, DefinitionError
from gas.scene.vectors import ZERO, add, wrap

EASE = SwayChannel(response="ease", frequency=2, reference=100, shift=(1, 2, 3), turn=(4, 5, 6))
SPRING = attrs.evolve(EASE, response="spring", damping=0.4, limit=2)
ALL = SwaySettings(look=SPRING, move=SPRING, idle=attrs.evolve(EASE, reference=300))


def run(settings, seconds=3, aim=lambda time: (0, 0), velocity=lambda time: ZERO, fps=60, aiming=0):
    state, offsets = sway(settings, SwayState(), aim(0), ZERO, 1e-9)[0], []
    for frame in range(1, round(seconds * fps) + 1):
        state, offset = sway(
            settings, state, aim(frame / fps), velocity((frame - 0.5) / fps), 1 / fps, aiming
        )
        offsets.append(offset)
    return offsets


def sideways(channel, speed=100):
    return [it.location[1] for it in run(SwaySettings(move=channel), velocity=lambda time: (0, speed, 0))]


def test_the_same_inputs_give_the_same_result():
    state, _ = sway(ALL, SwayState(), (0, 0), ZERO, 0.1)
    assert sway(ALL, state, (5, 2), (50, 0, 0), 0.02) == sway(ALL, state, (5, 2), (50, 0, 0), 0.02)


def test_the_first_frame_is_no_turn():
    assert sway(SwaySettings(look=EASE), SwayState(), (120, 40), ZERO, 0.02)[1] == (ZERO, ZERO)


def test_look_lags_behind_a_turn():
    last = run(SwaySettings(look=EASE), 2, aim=lambda time: (50 * time, 25 * time))[-1]
    assert last.location == pytest.approx((0, -1, -0.75))
    assert last.rotation == pytest.approx((-2, -1.25, 3))


def test_a_turn_across_the_seam_is_like_any_other():
    plain = run(SwaySettings(look=SPRING), 1, aim=lambda time: (50 * time, 0))
    across = run(SwaySettings(look=SPRING), 1, aim=lambda time: (wrap(160 + 50 * time), 0))
    assert [it.location[1] for it in across] == pytest.approx([it.location[1] for it in plain])


def test_move_leans_with_the_velocity_as_the_view_sees_it():
    last = run(SwaySettings(move=EASE), aim=lambda time: (90, 0), velocity=lambda time: (-50, 100, 0))[-1]
    assert last.location == pytest.approx((1, 1, 0))
    assert last.rotation == pytest.approx((2, 0, -3))


def test_idle_drifts_at_rest_and_fades_with_movement():
    def drift(speed):
        return max(
            abs(it.location[2]) for it in run(SwaySettings(idle=EASE), velocity=lambda _: (speed, 0, 0))
        )

    assert drift(0) == pytest.approx(3, rel=0.02)
    assert drift(50) == pytest.approx(drift(0) / 2)
    assert drift(100) == pytest.approx(0, abs=1e-6)


def test_the_channels_add_up():
    inputs = {"aim": lambda time: (30 * time, 0), "velocity": lambda time: (40, 20, 0)}
    look, move, idle = (
        run(SwaySettings(**{name: getattr(ALL, name)}), **inputs)[-1].location
        for name in ("look", "move", "idle")
    )
    assert all(map(any, (look, move, idle)))
    assert run(ALL, **inputs)[-1].location == pytest.approx(add(add(look, move), idle))


def test_a_spring_overshoots_and_settles_and_an_ease_never_overshoots():
    assert max(sideways(SPRING)) > 2.4
    assert sideways(SPRING)[-1] == pytest.approx(2, abs=1e-3)
    assert sideways(EASE) == sorted(sideways(EASE))
    assert sideways(EASE)[-1] == pytest.approx(2)


def test_a_curve_shapes_the_response_alike_to_either_side():
    curved = attrs.evolve(EASE, curve=Curve({0: 0, 0.25: 0.75, 1: 1}))
    assert sideways(curved, 25)[-1] == pytest.approx(1.5)
    assert sideways(curved, -25)[-1] == pytest.approx(-1.5)


@pytest.mark.parametrize("seconds", [0, 1e-9, 1 / 60, 1])
@pytest.mark.parametrize("channel", [EASE, attrs.evolve(SPRING, limit=1, damping=0.05)])
def test_the_limit_holds_at_any_delta_time(channel, seconds):
    settings, state = SwaySettings(look=channel), SwayState()
    for frame in range(60):
        state, offset = sway(settings, state, (wrap(170.0 * frame), 0), ZERO, seconds)
        assert abs(offset.location[1]) <= 2
        assert abs(offset.rotation[0]) <= 4


def test_aiming_turns_it_all_down():
    inputs = {"aim": lambda time: (30 * time, 0), "velocity": lambda time: (40, 20, 0)}
    hip, aimed = run(ALL, **inputs)[-1], run(ALL, aiming=1, **inputs)[-1]
    assert [*aimed.location, *aimed.rotation] == pytest.approx(
        [it / 4 for it in (*hip.location, *hip.rotation)]
    )


def test_it_looks_the_same_at_30_and_240_frames_a_second():
    inputs = {
        "aim": lambda time: (30 * math.sin(3 * time), 0),
        "velocity": lambda time: (0, 80 * (time < 1), 0),
    }
    slow, quick = run(ALL, fps=30, **inputs), run(ALL, fps=240, **inputs)[7::8]
    assert max(abs(it.location[1]) for it in slow) > 1
    assert max(math.dist(a.location, b.location) for a, b in zip(slow, quick, strict=True)) < 0.05


@pytest.mark.parametrize("wrong", [{"frequency": 0}, {"damping": 1}, {"reference": 0}, {"limit": -1}])
def test_settings_that_cannot_work_are_refused(wrong):
    with pytest.raises(DefinitionError, match=next(iter(wrong))):
        SwayChannel(**wrong)
