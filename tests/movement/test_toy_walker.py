"""A geometry of one dimension, on `gas._movement` alone. It is also the least that a new geometry must supply."""

import subprocess
import sys
from collections import deque
from typing import NamedTuple

import pytest

import gas
from gas._base.clock import tick_length
from gas._core.results import DONE
from gas._core.scenery import Poses, Scenery
from gas._movement.mover import Mover
from gas._movement.scheduler import MoveScheduler
from gas._movement.timing import Timing
from gas._movement.track import Track
from gas.net import Client, Game, Server

LATENCY = 6
"""Ticks, each way."""


class Feet(gas.AttributeSet):
    report = gas.Replicated((), owner_only=True)


class Dot:
    def __init__(self, id):
        self.id, self.motion = id, None

    def set_motion(self, motion):
        self.motion = motion


class LineMover(Mover):
    """A state is a whole number, and an input is a stride."""

    stride = 0
    applied = 0

    def step(self, state, input):
        return state + input

    def next_input(self, time):
        return self.stride

    def bare_input(self, time, steered):
        return self.stride if steered else 0

    def apply(self, before, input, after):
        self.pawn.set_motion(after)
        self.applied += before != after

    def agree(self, predicted, actual):
        return predicted == actual

    def distance(self, one, other, time):
        return abs(one - other)

    def encode(self, state):
        return (state,)

    def decode(self, fields):
        return int(*fields)

    def send_reliably(self, report):
        self.actor.front.set(Feet.report, report)


class Line:
    """As much of a `LiveSpace` as one walker needs."""

    def __init__(self, timing):
        self.timing, self.mover = timing, None
        self.scheduler = MoveScheduler(timing, lambda: None, lambda: None)

    def begin(self):
        pass

    def sync(self, system):
        if self.mover is None:
            self.mover = LineMover(self.timing, system._actor)
            self.mover.pawn = Dot(system.id)
            self.scheduler.add(self.mover)
            if system.is_authority:
                self.mover.pawn.set_motion(0)
                self.mover.announce_placement(turn=False)
        if not system.is_authority and system[Feet.report]:
            self.mover.receive(system[Feet.report])

    def shown_time(self):
        return self.timing.clock.now - self.timing.delay

    def steer(self, system, changes):
        self.mover.stride = round(changes["forward"])
        self.mover.send_controls(self.mover.stride)
        return DONE

    def obey(self, system, steering):
        self.mover.stride = steering

    def end_tick(self):
        pass

    def poses(self):
        if self.mover and not self.timing.clock.now % self.timing.delay and (it := self.mover.report_due()):
            return Poses({self.mover.actor.peer: [it]}, [])
        return None

    def introduced(self, system, viewer):
        pass

    def present(self, system):
        return {}

    def hear(self, datagram):
        self.mover.receive(datagram[1][0])


class Lines(Scenery):
    def _open(self, world, tick_rate):
        return Line(Timing(world._runtime, tick_length(tick_rate)))

    def _definitions(self):
        return [Feet]

    def _contents(self):
        return {}


class Wire:
    backlog = 0

    def __init__(self):
        self.batches = deque([] for _ in range(LATENCY))

    def send(self, data, reliable):
        self.batches[-1].append(data)

    def deliver(self, receiver):
        self.batches.append([])
        for data in self.batches.popleft():
            receiver.receive(data)


class Match:
    def __init__(self):
        game = Game(gas.Catalog(), on_join=lambda player: player.spawn(attributes=[Feet]), space=Lines())
        self.up, self.down, self.server = Wire(), Wire(), Server(game, seed=1)
        self.player, self.client = self.server.connect(self.down), Client("alice", self.up, game)
        self.run(60)
        self.actual, self.predicted = self.server.world.space.mover, self.client.world.space.mover
        self.steer = self.client.actors[0].steer

    def run(self, ticks):
        for _ in range(ticks):
            self.client.flush()
            self.up.deliver(self.player)
            self.server.tick()
            self.down.deliver(self.client)
            self.client.tick()

    @property
    def places(self):
        return self.predicted.pawn.motion, self.actual.pawn.motion


@pytest.fixture
def match():
    return Match()


def test_the_owner_moves_at_once_and_the_server_comes_to_the_same_place(match):
    match.steer(forward=1)
    match.run(3)
    assert match.places == (3, 0)
    match.run(37)
    match.steer(forward=0)
    match.run(60)
    assert match.places == (40, 40)
    assert match.predicted.corrections == 0


def test_a_push_on_the_server_is_one_correction_that_keeps_the_later_moves(match):
    match.steer(forward=1)
    match.run(30)
    match.actual.pawn.motion += 100
    match.run(30)
    assert match.predicted.pawn.motion == 160
    assert (match.predicted.corrections, match.predicted.applied) == (1, 60)
    match.steer(forward=0)
    match.run(60)
    assert match.places == (160, 160)
    assert match.predicted.corrections == 1


def test_a_placement_is_no_correction_and_a_pawn_at_rest_is_not_reported(match):
    match.actual.pawn.set_motion(500)
    match.actual.announce_placement(turn=False)
    match.run(60)
    assert match.places == (500, 500)
    assert match.predicted.corrections == 0
    assert match.actual.report_due() is None


def test_reports_are_ordered_by_their_news_even_if_the_timeline_has_gone_back(match):
    match.steer(forward=1)
    match.run(30)
    before = match.actual._report()
    assert match.actual._report() == before
    match.actual.time -= 10 * match.actual.timing.tick
    after = match.actual._report()
    for report in (before, after, before):
        match.predicted.receive(report)
    assert match.predicted.reported_time == match.actual.time


class Spot(NamedTuple):
    x: float

    def jumps_to(self, other):
        return False

    def towards(self, other, part):
        return Spot(self.x + (other.x - self.x) * part)


def test_a_track_holds_a_pose_of_rest_and_interpolates_across_a_loss():
    track = Track(0, Spot(0))
    track.add(100, Spot(10), gap=10, held=False)
    track.add(140, Spot(50), gap=10, held=False)
    assert [track.at(time)[0].x for time in (50, 95, 120, 200)] == [0, 5, 30, 50]


def test_it_imports_no_geometry():
    modules = ", ".join(
        f"gas._movement.{it}" for it in ("effects", "mover", "reporting", "scheduler", "track", "travel")
    )
    code = (
        f"import sys, {modules}; sys.exit(any(it in sys.modules for it in ('gas.scene', 'numpy', 'panda3d')))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
