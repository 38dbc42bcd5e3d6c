"""A client's whole frame in the match of sixteen rifles, with no drawing."""

from functools import partial
from unittest import mock

import cues
import gas
from abilities.weapons import Loadout
from benchmarks.measure import Line, budget, frozen_heap, timed
from benchmarks.weapons import SECONDS, join_armed, strafing, yard
from gas.net import Client
from gas.scene import Scene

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
    players = join_armed(lab)
    for player in players:
        player.client.press("fire")
        lab.run(0.3)  # so that they reload in turn

    seats = {player.world: Seat(player.client) for player in players[::4]}
    charging = mock.patch.multiple(
        Client, flush=charged(Client.flush, seats), tick=charged(Client.tick, seats)
    )
    with frozen_heap(), charging:
        for frame in range(SECONDS * 60):
            for number, player in enumerate(players):
                steer = partial(player.client.steer, **strafing(players, number, frame))
                if (seat := seats.get(player.world)) is None:
                    steer()
                    continue
                seat.do(steer)
                if shoved and frame % SHOVE_EVERY == number:
                    Scene.of(player.server).pawn(player.server).launch((150, 150, 0))
            lab.step()
            for seat in seats.values():
                seat.end_frame()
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
