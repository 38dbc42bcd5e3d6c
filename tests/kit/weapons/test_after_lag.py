"""A player who keeps moving and firing through a lag spike is soon as quick, and as accurate, as before."""

import math

import pytest

from gas.scene import Scene
from tests.kit.weapons.firing_range import open_range, pawn, refusals, shots, stand, tap, wounds
from tests.prediction.test_recovery import troubles


@troubles
def test_delay_and_hits_are_as_before(trouble):
    lab = open_range(rtt=0.05)
    alice, bob = stand(lab, "alice", "line", "machine gun"), stand(lab, "bob", "ten metres")
    lab.run(1)
    step = lab.step

    def strafe():
        """Bob turns every 1.5 s, and Alice, who is never still, every 0.4."""
        bob.client.steer(right=1 if lab.time % 3 < 1.5 else -1)
        alice.client.steer(right=0.3 if lab.time % 0.8 < 0.4 else -0.3)
        step()

    lab.step = strafe

    def ten_shots():
        hits, delays, corrections = 0, set(), Scene.of(alice.client).corrections(alice.client)
        for _ in range(10):
            (x, y, z), (east, north, up) = pawn(alice.client).eye, pawn(bob.seen_by(alice)).position
            far = math.hypot(east - x, north - y)
            yaw, pitch = math.atan2(north - y, east - x), math.atan2(up + 120 - z, far)
            alice.client.steer(yaw=math.degrees(yaw), pitch=math.degrees(pitch))
            before, fired = wounds(bob), lab.time
            tap(alice, "fire")
            lab.run(0.3)
            hits += wounds(bob) > before
            delays.add(round(shots(lab)[-1].time - fired, 3))
        return hits, delays, Scene.of(alice.client).corrections(alice.client) - corrections

    before = ten_shots()
    trouble(lab, alice)
    lab.run(3)

    assert ten_shots() == before == (10, {0.033}, 0)
    assert refusals(lab) == []
    assert math.dist(pawn(alice.client).position, pawn(alice.server).position) == pytest.approx(0, abs=20)
