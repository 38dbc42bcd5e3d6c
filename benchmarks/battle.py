"""The rifle match with 64 and with 128 players, under the shooter's rules of visibility.

So many clients in one process are slow, as each draws all the others. So the match is first played by clients that
are told of nobody else, and aim by the server's pawns. Then a server alone is fed what they sent, and is timed.
"""

import statistics
from collections import defaultdict
from typing import NamedTuple

import attrs
import msgpack

import gas
from abilities import shooter
from abilities.locomotion import Character, runner
from abilities.weapons import WeaponTags, armed
from attributes import Mobility, Vitals
from benchmarks.measure import Line, budget, frozen_heap, timed
from benchmarks.scaling import Outbox
from benchmarks.weapons import yard
from gas.net import Client, Server, wire
from gas.scene import Scene
from gas.scene.vectors import angles_of, sub

TRIP = 3
"""Ticks each way, for a round trip of 100 ms."""
JOINING, STARTING, TIMED = 80, 288, 300
"""Ticks. The players open fire one after another, so that they reload in turn."""
KIT = armed({"rifle": 1, "rifle ammo": 1000})


class Result(NamedTuple):
    seconds: list[float]
    """Of each tick."""
    sent: float
    """Bytes a second to a client, as the rest are a second."""
    poses: float
    shots: float
    hits: float


def game_for(players):
    """64 stand on the ring of the match of 16. Twice as many would be jammed there, so their ring is twice as long."""

    def join(player):
        actor = player.spawn(None, [Mobility, Character, Vitals(max_health=1e6, health=1e6)])
        actor.give_set(runner)
        actor.give_set(KIT)

    return shooter.game(*yard(players, radius=1500 * max(1, players / 64)), on_join=join, definitions=[KIT])


def record(players):
    """For each tick, what reaches the server from each client."""
    game = attrs.evolve(game_for(players), visibility=gas.Visibility(radius=1e-3, margin=0))
    server, ups, downs = Server(game, seed=1), *([Outbox() for _ in range(players)] for _ in "ud")
    ends = [server.connect(down) for down in downs]
    clients = [Client(f"player {number}", up, game) for number, up in enumerate(ups)]
    scene, inputs, outputs = Scene.of(server.world), defaultdict(list), defaultdict(list)
    for tick in range(JOINING + STARTING + TIMED):
        for number, client in enumerate(clients):
            if (frame := tick - JOINING) >= 0:
                me, foe = client.actors[0], ends[(number + players * 7 // 16) % players].actors[0]
                x, y, z = scene.pawn(foe).position_before(0.15)  # where the client would draw it
                yaw, pitch = angles_of(sub((x, y, z + 160), Scene.of(me).pawn(me).eye))
                me.steer(right=1 if (frame + 7 * number) % 120 < 60 else -1, yaw=yaw, pitch=pitch - 1)
                if frame == number * STARTING // players:
                    me.press("fire")
            client.flush()
            inputs[tick + TRIP] += [(number, data) for data in ups[number]]
        for number, data in inputs[tick]:
            ends[number].receive(data)
        server.tick()
        outputs[tick + TRIP - 1] = [(number, data) for number, down in enumerate(downs) for data in down]
        for number, data in outputs.pop(tick, ()):
            clients[number].receive(data)
        for client in clients:
            client.tick()
        for box in (*ups, *downs):
            box.clear()
    return [inputs[tick] for tick in range(JOINING + STARTING + TIMED)]


def serve(game, players, inputs):
    server, downs = Server(game, seed=1), [Outbox() for _ in range(players)]
    ends = [server.connect(down) for down in downs]
    seconds, shots, hits, sent = [], [], [], defaultdict(int)

    def play(ticks):
        for messages in ticks:
            for number, data in messages:
                ends[number].receive(data)
            seconds.extend(timed(server.tick, 1))
            for down in downs:
                for data in down:
                    sent[msgpack.unpackb(data, strict_map_key=False)[0] == wire.POSES] += len(data)
                down.clear()

    play(inputs[:-TIMED])
    for player in server.players:
        player.actors[0].on_ability(WeaponTags.FIRE, lambda it: it.kind == "commit" and shots.append(None))
        player.actors[0].watch(Vitals.health, lambda _: hits.append(None))
    del seconds[:], hits[:]
    sent.clear()
    with frozen_heap():
        play(inputs[-TIMED:])
    rates = (sum(sent.values()) / players, sent[True] / players, len(shots), len(hits))
    return Result(seconds, *(it * 60 / TIMED for it in rates))


def battle(scale):
    few, many = (serve(game_for(players), players, record(players)) for players in (64, 128))
    what = f"A server's tick: 64 moving, {few.shots:.0f} shots and {few.hits:.0f} hits/s"
    yield budget(what, few.seconds, 12, scale)
    sent, poses = f"{few.sent / 1e3:.1f} kB/s", f"poses {few.poses / 1e3:.1f} kB/s"
    yield Line("  to each client, who sees or hears all", sent, poses, "20 kB/s", few.sent <= 20_000)
    mean = statistics.fmean(many.seconds)
    ratio = mean / 2 / statistics.fmean(few.seconds)
    what = f"  for each of 128, with {many.shots:.0f} shots and {many.hits:.0f} hits/s"
    yield Line(what, f"{mean * 1e3:.2f} ms, {ratio:.2f}x", "", "1.3x", ratio <= 1.3)
