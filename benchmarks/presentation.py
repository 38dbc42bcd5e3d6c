"""A client's whole frame in the match of sixteen rifles, with no drawing."""

import gc
from functools import partial
from unittest import mock

import cues
import gas
from abilities.locomotion import Character, runner
from abilities.weapons import Loadout, armed
from attributes import Mobility, Vitals
from benchmarks.measure import Line, budget, timed
from benchmarks.weapons import PLAYERS, SECONDS, yard
from gas.net import Client
from gas.scene import Scene
from gas.scene.vectors import angles_of, sub

REPLAY_RTT = 0.22
"""Over 200 ms, since the newest move is made and not replayed."""
SHOVE_EVERY = 20
"""Ticks, which is more than a round trip."""


class Seat:
    """Adds up all that one player's machine does in a frame: steer, send, read, tick and present."""

    def __init__(self, actor):
        self.frames, self.replays, self.presenting = [], [], []
        self._actor, self._presenter = actor, cues.Presenter(actor)
        self._spent, self._corrections = 0.0, Scene.of(actor).corrections(actor)

    def do(self, work):
        (seconds,) = timed(work, 1)
        self._spent += seconds
        return seconds

    def end_frame(self):
        self.presenting.append(self.do(lambda: self._presenter.frame(1 / 60)))
        before, self._corrections = self._corrections, Scene.of(self._actor).corrections(self._actor)
        self.frames.append(self._spent)
        if self._corrections > before:
            self.replays.append(self._spent)
        self._spent = 0.0


def charged(method, seats):
    """The lab steps every machine in one call, so the time of each is taken inside its `Client`."""

    def call(client):
        seat = seats.get(client.world)
        return seat.do(partial(method, client)) if seat else method(client)

    return call


def play(rtt, shoved=False):
    """A shove on the server is one that its victim could not foresee, so she replays a round trip of moves."""
    lab = gas.Lab(rtt=rtt, trace=False, space=yard(), cues=cues.handlers())
    body = [Mobility, Character, Vitals(max_health=1e6, health=1e6)]
    kit = [runner, armed({"rifle": 1, "rifle ammo": 1000})]
    players = [lab.join(f"player {number}", body, sets=kit, wait=False) for number in range(PLAYERS)]
    lab.run(1)
    for player in players:
        player.client.press("fire")
        lab.run(0.3)  # so that they reload in turn

    seats = {player.world: Seat(player.client) for player in players[::4]}
    gc.collect()
    gc.freeze()  # the other machines share this process, and no real client would have to scan them
    with mock.patch.multiple(Client, flush=charged(Client.flush, seats), tick=charged(Client.tick, seats)):
        for frame in range(SECONDS * 60):
            for number, player in enumerate(players):
                scene, foe = Scene.of(player.client), players[(number + 7) % PLAYERS].seen_by(player)
                yaw, pitch = angles_of(sub(scene.pawn(foe).eye, scene.pawn(player.client).eye))
                right = 1 if (frame + 7 * number) % 120 < 60 else -1
                steer = partial(player.client.steer, right=right, yaw=yaw, pitch=pitch - 1)
                if (seat := seats.get(player.world)) is None:
                    steer()
                    continue
                seat.do(steer)
                if shoved and frame % SHOVE_EVERY == number:
                    Scene.of(player.server).pawn(player.server).launch((150, 150, 0))
            lab.step()
            for seat in seats.values():
                seat.end_frame()
    gc.unfreeze()
    assert all(Loadout.of(player.server).reserve < 970 for player in players)
    return seats.values()


def presentation(scale):
    seats = play(rtt=0.1)
    yield budget("A client's frame among 16 rifles", [it for seat in seats for it in seat.frames], 6, scale)
    presenting = budget(
        "  of which the presenter", [it for seat in seats for it in seat.presenting], 6, scale
    )
    yield Line(presenting.what, presenting.measured)
    replays = [it for seat in play(rtt=REPLAY_RTT, shoved=True) for it in seat.replays]
    yield budget(f"  the {len(replays)} frames that replay 200 ms of moves", replays, 12, scale)
