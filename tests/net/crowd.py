"""A game of many moving bodies and one attribute that changes at each tick, and how fresh a client has them.

`python -m tests.net.crowd` prints the figures of docs/multiplayer/transport.md.
The clocks are virtual, so they hold on any machine.
"""

import statistics
from typing import NamedTuple

import gas
from gas._base.clock import FLICKS
from gas.net import Game
from gas.scene import Ball, Levels, Scene
from tests.net.virtual import VirtualNetwork
from tests.scene.grounds import level


class Counter(gas.AttributeSet):
    tick = gas.Attribute(0)


class Freshness(NamedTuple):
    """Ages are seconds behind the server."""

    state_age: float
    worst_state_age: float
    poses_a_second: float
    """For each body. The server sends 20."""
    pose_age: float
    worst_pose_age: float

    def __str__(self):
        return "state {:.2f} s, worst {:.2f}; poses {:4.1f}/s, {:.2f} s, worst {:.2f}".format(*self)


class Crowd:
    def __init__(self, server, client, step, bodies):
        self.server, self.client, self._step = server, client, step
        self.counter = server.world.spawn("counter", [Counter])
        self.bodies = [
            Scene.of(server.world).spawn(f"ball {number}", (200 * number, 0, 500), Ball(20), mass=1)
            for number in range(bodies)
        ]
        for body in self.bodies:
            body.weightless, body.velocity = True, (0, 0, 100)

    @classmethod
    def in_the_lab(cls, bodies=48, **conditions):
        lab = gas.Lab(space=Levels(level()), trace=False, **conditions)
        alice = lab.join("alice")
        crowd = cls(lab.server, alice._client, lab.step, bodies)
        crowd.lab, crowd.outage = lab, lab.outage
        return crowd

    @classmethod
    def on_quic(cls, bodies=48, **conditions):
        game, net = Game(gas.Catalog(Counter), space=Levels(level())), VirtualNetwork(**conditions)
        host = net.host(game)
        alice = net.join(host, game)
        crowd = cls(host.server, alice.client, net.step, bodies)
        crowd.net, crowd.host, crowd.alice = net, host, alice
        crowd.outage = lambda seconds: net.outage(alice, seconds)
        return crowd

    def run(self, seconds):
        for _ in range(round(seconds * 60)):
            self.counter.set_base(Counter.tick, self.server.ticks + 1)
            self._step()
        return self

    def measure(self, seconds):
        seen = Scene.of(self.client.world)
        counter = self.client.world._runtime.actors.front(self.counter.id)
        tracks = [seen._entities.by_id[body.actor.id]._track for body in self.bodies]
        state_ages, pose_ages, poses, ends = [], [], 0, [track.end for track in tracks]
        for _ in range(round(seconds * 60)):
            self.run(1 / 60)
            before, ends = ends, [track.end for track in tracks]
            poses += sum(old != new for old, new in zip(before, ends, strict=True))
            state_ages.append((self.server.ticks - counter[Counter.tick]) / 60)
            pose_ages += [(self.server.world._clock.now - end) / FLICKS for end in ends]
        assert self.client.left is None, self.client.left
        mean = statistics.fmean
        return Freshness(
            mean(state_ages), max(state_ages), poses / len(tracks) / seconds, mean(pose_ages), max(pose_ages)
        )


if __name__ == "__main__":
    for conditions in (
        {"rtt": 0.05},
        {"rtt": 0.3, "loss": 0.05},
        {"rtt": 0.05, "bandwidth": 200_000},
        {"rtt": 0.3, "loss": 0.05, "bandwidth": 200_000},
    ):
        for make in (Crowd.on_quic, Crowd.in_the_lab):
            print(f"{conditions!s:52} {make.__name__:11}", make(**conditions).run(5).measure(60))
