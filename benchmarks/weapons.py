"""Sixteen players who move and fire rifles at each other, with nobody dying."""

import math
import random
import statistics
import tempfile
from pathlib import Path
from unittest import mock

import gas
from abilities.locomotion import Character, runner
from abilities.weapons import Loadout, WeaponTags, armed
from attributes import Mobility, Vitals
from benchmarks.measure import Line, budget, frozen_heap, timing
from gas.lab.recording import RecordedServer
from gas.scene import Levels, Scene, load_level
from gas.scene.vectors import angles_of, sub

PLAYERS = 16
SECONDS = 5
"""One magazine and one reload."""


def yard(players=PLAYERS, radius=1500):
    """A ring of spawn points, which face a scatter of crates."""
    chance = random.Random(0)
    boxes = [([0, 0, -50], [9000, 9000, 100])]
    boxes += [([chance.uniform(-3000, 3000) for _ in "xy"] + [50], [100, 100, 100]) for _ in range(60)]
    text = "".join(f"[[box]]\nat = {at}\nsize = {size}\n" for at, size in boxes)
    for number in range(players):
        angle = math.tau * number / players
        at = [radius * math.cos(angle), radius * math.sin(angle), 110]
        text += f"[[spawn]]\nat = {at}\nyaw = {math.degrees(angle) - 180}\n"
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "yard.toml")).write_text(text)
        return Levels(load_level(path))


def join_armed(lab):
    body = [Mobility, Character, Vitals(max_health=1e6, health=1e6)]
    kit = [runner, armed({"rifle": 1, "rifle ammo": 1000})]
    players = [lab.join(f"player {number}", body, sets=kit, wait=False) for number in range(PLAYERS)]
    lab.run(1)
    return players


def strafing(players, number, frame):
    """How a player steers in a frame: from side to side, with her aim on a foe across the ring."""
    player = players[number]
    scene, foe = Scene.of(player.client), players[(number + 7) % PLAYERS].seen_by(player)
    yaw, pitch = angles_of(sub(scene.pawn(foe).eye, scene.pawn(player.client).eye))
    return {"right": 1 if (frame + 7 * number) % 120 < 60 else -1, "yaw": yaw, "pitch": pitch - 1}


def play(firing):
    """The server's ticks in seconds, the bytes a second to a client, and the shots and hits a second."""
    lab = gas.Lab(rtt=0.1, trace=False, space=yard())
    players = join_armed(lab)
    shots, hits = [], []
    for player in players:
        player.server.on_ability(WeaponTags.FIRE, lambda it: it.kind == "commit" and shots.append(it))
        player.server.watch(Vitals.health, hits.append)
        if firing:
            player.client.press("fire")
        lab.run(0.3)  # so that they reload in turn

    seconds = timing(lab.server)
    before = [player.down.bytes_sent for player in players]
    del shots[:], hits[:]
    with frozen_heap():
        for frame in range(SECONDS * 60):
            for number, player in enumerate(players):
                player.client.steer(**strafing(players, number, frame))
            lab.step()
    assert all(Loadout.of(player.server).reserve < 970 for player in players) == firing
    sent = statistics.fmean(player.down.bytes_sent - was for player, was in zip(players, before, strict=True))
    return seconds, sent / SECONDS, len(shots) / SECONDS, len(hits) / SECONDS


def recorded_bytes():
    """The bytes a second that `gas serve --record` writes of that match."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "match.gasrec")
        with mock.patch("gas.lab.simulation.Server", lambda game, **rest: RecordedServer(game, path, **rest)):
            lab = gas.Lab(rtt=0.1, trace=False, space=yard())
        players = join_armed(lab)
        for player in players:
            player.client.press("fire")
            lab.run(0.3)
        lab.run(math.ceil(lab.time) - lab.time)  # the file is written at each whole second
        before = path.stat().st_size
        for frame in range(SECONDS * 60):
            for number, player in enumerate(players):
                player.client.steer(**strafing(players, number, frame))
            lab.step()
        size = path.stat().st_size - before
        lab.server.close()
        return size / SECONDS


def recording(scale):
    size = recorded_bytes()
    yield Line(
        "A server's recording of the rifle match", f"{size / 1e3:.1f} kB/s", "", "20 kB/s", size <= 20_000
    )


def rifles(scale):
    calm, calm_bytes, _, _ = play(firing=False)
    seconds, sent, shots, hits = play(firing=True)
    what = f"A server's tick: {PLAYERS} moving, {shots:.0f} shots and {hits:.0f} hits/s"
    yield budget(what, seconds, 8, scale)._replace(baseline=f"no fire {statistics.fmean(calm) * 1e3:.2f} ms")
    yield Line(
        "To each client in that match",
        f"{sent / 1e3:.1f} kB/s",
        f"no fire {calm_bytes / 1e3:.1f} kB/s",
        "12 kB/s",
        sent <= 12_000,
    )
