import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from examples.arena.game import game
from examples.arena.match import Match, contestants
from gas.net import Server
from gas.scene import Scene
from gas.scene.vectors import angles_of, sub


class Seat:
    """A listen host, and the person who plays on it."""

    def __init__(self, server=None, **choices):
        self.server = server or Server(game, seed=1, listen_host=True, on_error=self._fail)
        self.world = self.server.world
        self.world.spawn("match", [Match(host="alice", **choices)])
        self.server.tick()
        self.me = contestants(self.world)[0]
        self.scene = Scene.of(self.world)

    @staticmethod
    def _fail(error):
        raise error

    @property
    def pawn(self):
        return self.scene.pawn(self.me)

    def named(self, name):
        return next(actor for actor in self.world.actors if actor.name == name)

    def run(self, seconds):
        for _ in range(round(seconds * 60)):
            self.server.tick()

    def go(self, at, yaw=0):
        self.pawn.teleport(at, yaw)
        self.run(0.2)

    def look_at(self, name):
        yaw, pitch = angles_of(sub(self.scene.thing(self.named(name)).position, self.pawn.eye))
        self.me.steer(yaw=yaw, pitch=pitch)
        self.run(0.25)

    def hold(self, name, seconds=0.05):
        self.me.press(name)
        self.run(seconds)
        self.me.release(name)
        self.run(0.05)

    def walk(self, seconds):
        self.me.steer(forward=1)
        self.run(seconds)
        self.me.steer(forward=0)


@pytest.fixture
def sit():
    return Seat


@pytest.fixture
def seat():
    return Seat()


@pytest.fixture
def start(tmp_path):
    """Starts `gas arena` in an empty folder, with no display but the one given, and ends it with the test."""
    with contextlib.ExitStack() as stack:

        def start(*arguments, display=None, command=("-m", "gas", "arena"), audio="none"):
            environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
            environment |= {"PYTHONUTF8": "1", "ALSOFT_DRIVERS": audio}
            environment |= {"DISPLAY": display} if display else {}
            process = subprocess.Popen(
                [sys.executable, *command, *map(str, arguments)],
                cwd=tmp_path,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("GAS_REQUIRE_DISPLAY") else pytest.skip)("this needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
