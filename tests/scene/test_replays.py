"""After a correction, each later move is made again as it was first made."""

import pytest

import gas
from gas.scene.vectors import add
from tests.scene.grounds import LANES, corrections, join, on_the_course, pawn_of


def nudge(player, by):
    pawn = pawn_of(player.server)
    pawn.place(add(pawn.position, (0, by, 0)))


@pytest.mark.parametrize("input", ["sprint", "fast_walk", "crouch", "prone"])
@pytest.mark.parametrize("frames", [6, 12])
def test_a_replay_changes_gait_and_stance_at_the_tick_of_the_press(input, frames):
    def walk(nudged):
        lab = gas.Lab(rtt=0.6, space=on_the_course())
        alice = join(lab)
        alice.client.steer(forward=1)
        lab.run(1)
        nudge(alice, 30 * nudged)
        lab.run(frames / 60)
        alice.client.press(input)
        path = []
        for _ in range(70):
            lab.step()
            path += pawn_of(alice.client).eye[0], pawn_of(alice.client).eye[2]
        assert corrections(alice) == nudged
        return path

    assert walk(nudged=True) == pytest.approx(walk(nudged=False), abs=0.1)


def test_a_correction_on_a_moving_platform_is_relative_to_it():
    lab = gas.Lab(rtt=0.3, space=on_the_course())
    alice = join(lab, start="ferry")
    pawn = pawn_of(alice.client)
    pawn_of(alice.server).teleport((400, LANES["ferry"], 21))
    while pawn.position[0] < 500:
        lab.step()
    nudge(alice, 40)
    strides = []
    for _ in range(90):
        before = pawn.position[0]
        lab.step()
        strides.append(pawn.position[0] - before)
    assert strides == pytest.approx([250 / 60] * 90, abs=0.05)
    assert (corrections(alice), pawn.position[1]) == (1, pytest.approx(LANES["ferry"] + 40))
