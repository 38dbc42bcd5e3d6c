import ast
from pathlib import Path
from random import Random

import pytest

from abilities.weapons import recoil as module
from abilities.weapons.recoil import Kick, Recoil, RecoilState, Shake
from gas import Curve


def volley(recoil, shots, *, state=None, scale=1, seed=0, gap=0.1):
    state, random = state or RecoilState(), Random(seed)
    return [state.fire(recoil, scale, shot * gap, random) for shot in range(shots)]


def test_without_a_curve_each_shot_kicks_by_the_base_and_never_recovers():
    state = RecoilState()
    assert volley(Recoil(kick=Kick(yaw=-0.5, pitch=1)), 3, state=state) == [(-0.5, 1)] * 3
    assert state.recover(10) == (0, 0)


@pytest.mark.parametrize(("loop", "pitches"), [(False, [1, 2, 3, 3, 3, 3]), (True, [1, 2, 3, 1, 2, 3])])
def test_a_curve_is_read_by_shot_and_is_clamped_or_looped(loop, pitches):
    kick = Kick(pitch=9, yaw=0.25, pitch_curve=Curve({0: 1, 2: 3}), loop=loop)
    assert volley(Recoil(kick=kick), 6) == [(0.25, pitch) for pitch in pitches]


def test_the_pattern_starts_again_after_a_pause():
    recoil = Recoil(kick=Kick(pitch_curve=Curve({0: 1, 2: 3}), reset_after=0.4))
    assert volley(recoil, 3, gap=0.5) == [(0, 1)] * 3


def test_the_random_part_is_seeded_and_keeps_to_its_range():
    recoil = Recoil(kick=Kick(pitch=1, random_yaw=0.5, random_pitch=0.1))
    turns = volley(recoil, 200)
    assert turns == volley(recoil, 200) != volley(recoil, 200, seed=1)
    yaws, pitches = zip(*turns, strict=True)
    assert -0.5 <= min(yaws) < -0.4 < 0.4 < max(yaws) <= 0.5
    assert 0.9 <= min(pitches) < max(pitches) <= 1.1


@pytest.mark.parametrize("rate", [30, 240])
def test_shake_adds_up_and_bleeds_back_to_exactly_zero(rate):
    state = RecoilState()
    turns = volley(Recoil(shake=Shake(pitch=1, random_yaw=0.3, recovery=4)), 3, state=state)
    assert state.shake[1] == 3
    turns += [state.recover(1 / rate) for _ in range(rate // 2)]
    assert state.shake[1] == pytest.approx(1, abs=0.1)
    turns += [state.recover(1 / rate) for _ in range(rate // 2)]
    assert state.shake == (0, 0)
    assert [sum(axis) for axis in zip(*turns, strict=True)] == pytest.approx([0, 0], abs=1e-12)


@pytest.mark.parametrize(("kick", "shake", "pitch"), [(1, 1, 3), (1, 0, 1), (0, 1, 2), (0, 0, 0)])
def test_either_part_can_be_switched_off(kick, shake, pitch):
    recoil = Recoil(kick=Kick(enabled=bool(kick), pitch=1), shake=Shake(enabled=bool(shake), pitch=2))
    assert volley(recoil, 1) == [(0, pitch)]


def test_one_scale_folds_in_stance_movement_and_aiming():
    recoil = Recoil(kick=Kick(pitch=1), shake=Shake(pitch=2), aiming=0.5, moving=3, crouched=0.25, prone=0.1)
    scale = recoil.scale(aiming=True, moving=True, crouched=True, prone=False, falling=False)
    assert scale == 0.375
    assert volley(recoil, 1, scale=scale) == [(0, 3 * 0.375)]


def test_recoil_imports_nothing_else_of_the_shooter():
    nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text())))
    names = [it.module for it in nodes if isinstance(it, ast.ImportFrom)]
    names += [alias.name for it in nodes if isinstance(it, ast.Import) for alias in it.names]
    assert not {name.split(".")[0] for name in names} & {"abilities", "attributes", "effects", "cues"}
