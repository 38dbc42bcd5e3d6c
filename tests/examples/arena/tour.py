"""Plays in a window, tick by tick, and prints what the HUD says and the picture shows.

It is a process of its own, because one that loses its display is ended.
"""

import json
from types import SimpleNamespace

from panda3d.core import PNMImage

from gas.net import PlaySession, Server
from gas.scene import Scene
from gas_arena.game import game
from gas_arena.match import Match, contestant, contestants
from gas_arena.window import Window


def tour(window):
    server = Server(game, seed=1, listen_host=True)
    world, scene = server.world, Scene.of(server.world)
    world.spawn("match", [Match(host="alice")])
    server.tick()
    (me,), bob = contestants(world), world.spawn("bob", **contestant())
    window._sit(session := PlaySession(game, world, server.tick, me))
    hud = window._hud

    def play(seconds, key=None, down=True):
        window._take_input([(key, down)] if key else [], (0, 0))
        for _ in range(round(seconds * 60)):
            server.tick()
        window._draw(seconds)

    def names():
        return [line for label in hud.names for line in label.lines]

    def picture():
        image = PNMImage()
        for _ in range(2):  # the window shows the frame before
            window._draw(0)
        window._display.output.get_screenshot(image)
        return [image.get_xel(x, y) for x in range(image.get_x_size()) for y in range(image.get_y_size())]

    def brightness():
        return sum(sum(pixel) for pixel in picture())

    def covered_by(node):
        """How many pixels change if it is hidden."""
        shown = picture()
        node.hide()
        hidden = picture()
        node.show()
        return sum(a != b for a, b in zip(shown, hidden, strict=True))

    play(0.1)
    scene.pawn(bob).teleport((-2100, 1300, 1), 0)
    scene.pawn(me).teleport((-1600, 1300, 1), 180)
    play(0.5)
    yield "in the dark", names()
    for moment, reconnecting in {"away": True, "back": False}.items():
        session.client = SimpleNamespace(reconnecting=reconnecting, left=None)
        window._draw(0)
        yield moment, hud.notice.lines
    session.client = None
    play(0.1, "f5")
    yield "F5 with no server", hud.notice.lines
    play(5, "f5", down=False)
    dark = brightness()
    bob.press("flashlight")
    for where, at in {"behind a wall": (-1300, 1100, 1), "in the room": (-1550, 1100, 1)}.items():
        scene.pawn(bob).teleport(at, 180)
        play(0.2)
        yield f"lit from {where}", brightness() / dark
    scene.pawn(bob).teleport((-2100, 1300, 1), 0)
    play(0.2, "n")
    yield "with night vision", names()

    scene.pawn(me).teleport((-1950, 1600, 1), 90)
    me.steer(pitch=-43)
    play(0.5)
    play(0.5, "e")
    yield (
        "in mid-hold",
        [*hud.prompt.text.lines, *hud.prompt.hint.lines, not hud.prompt.gauge.node.is_hidden()],
    )
    play(1.5)
    yield "found", hud.items.lines

    scene.pawn(me).teleport((-1750, -150, 1), 0)
    for number in "1234567":
        play(1, number)
        play(0.05, "mouse1")
        yield number, [*hud.weapon.lines, *hud.rounds.lines]
        play(0.5, "mouse1", down=False)

    play(1)
    in_the_open = covered_by(window._stage.arms)
    scene.pawn(me).teleport((-1366, 1100, 1), 180)
    play(0.5)
    yield "knife at a wall", covered_by(window._stage.arms) / in_the_open


if __name__ == "__main__":
    with Window(size=(160, 100), mute=True) as window:
        print(json.dumps(dict(tour(window))))
