"""The window, on SDL's dummy driver, in front of a lab."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

import gas
from gas.topdown import Map, Walker, line_of_sight
from gas.topdown.view import Window, icon


class Shout(gas.Ability):
    input = "shout"
    cooldown = gas.Effect("shout cooldown", duration=2, granted_tags="Cooldown.Shout")


haste = gas.Effect("haste", duration=2)
MAP = Map(
    walls=[((3, -2), (3, 2)), ((-40, 30), (40, 30)), ((-40, -30), (40, -30))],
    solids=[[(-6, 3), (-3, 3), (-3, 6), (-6, 6)]],
)
GAME = gas.net.Game(
    gas.Catalog(Shout, haste),
    on_join=lambda player: player.spawn(
        attributes=[Walker(position=(0, 0)), gas.Team(side="a")], abilities=[Shout]
    ),
    space=MAP,
    visibility=gas.Visibility(radius=9, rule=line_of_sight),
)


@pytest.fixture
def table(monkeypatch):
    """`show(draw)` draws one frame, and `at(point)` then gives the brightness of a place on the map."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    lab, drawing = gas.Lab(game=GAME, rtt=0.1), []
    ann = lab.join("ann")
    session = gas.net.PlaySession(GAME, ann.world, lab.step, ann.client)
    icons = {"Shout": icon("star", "white"), "haste": icon("star", "white")}
    window = Window(
        "", lambda me: drawing[-1](), keys={"q": "shout", "up": "shout"}, icons=icons, size=(640, 400)
    )

    def show(draw=lambda: None, *events, seconds=0):
        drawing.append(draw)
        for kind, fields in events:
            pygame.event.post(pygame.Event(kind, fields))
        window.frame(session, seconds)
        return pygame.image.tobytes(window.canvas.surface, "RGB")

    def at(point):
        return sum(window.canvas.surface.get_at(window.camera.to_screen(point))[:3]) / 3

    with window:
        yield SimpleNamespace(lab=lab, ann=ann, window=window, session=session, show=show, at=at)


def key(name, down=True):
    return pygame.KEYDOWN if down else pygame.KEYUP, {"scancode": getattr(pygame, f"KSCAN_{name}")}


def fog(table):
    table.show(lambda: (table.window.canvas.surface.fill("white"), table.window.draw_fog("black")))


def test_the_geometry_alone_loads_no_pygame():
    subprocess.run(
        [sys.executable, "-c", "import gas.topdown, sys; sys.exit('pygame' in sys.modules)"], check=True
    )


def test_keys_are_a_stick_of_length_one_until_they_are_let_go(table):
    walker = Walker.of(table.ann.client)
    table.show(lambda: None, key("A"), key("W"), key("LEFT"))
    table.lab.run(0.2)
    assert walker.velocity == pytest.approx((-3.54, -3.54), abs=0.05)
    table.show(lambda: None, key("A", False), key("W", False), key("LEFT", False))
    table.lab.run(0.2)
    assert walker.velocity == (0, 0)


def test_a_click_that_is_over_within_a_frame_walks_to_the_pointer(table, monkeypatch):
    table.show()
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: table.window.camera.to_screen((5, 0)))
    table.show(lambda: None, (pygame.MOUSEBUTTONDOWN, {"button": 3}), (pygame.MOUSEBUTTONUP, {"button": 3}))
    table.show()
    table.lab.run(2)
    assert table.ann.client.aim == pytest.approx((5, 0))
    assert Walker.of(table.ann.server).position == pytest.approx((5, 0), abs=0.01)


def test_a_bound_key_presses_its_input_and_does_not_walk(table):
    table.show(lambda: None, key("UP"))
    table.lab.run(0.2)
    assert table.ann.server.has_tag("Cooldown.Shout")
    assert Walker.of(table.ann.client).position == (0, 0)


def test_escape_ends_the_loop(table):
    table.show()
    pygame.event.post(pygame.Event(*key("ESCAPE")))
    start = table.lab.time
    table.window.run(table.session, until=lambda: table.lab.time > start + 1)
    assert table.lab.time < start + 0.1


def test_an_unknown_key_is_refused_with_a_hint():
    with pytest.raises(gas.UsageError, match="did you mean 'space'"):
        Window("", print, keys={"spcae": "jump"})


def test_fog_covers_what_is_far_or_behind_a_wall(table):
    fog(table)
    assert min(table.at((2, 0)), table.at((0, -5)), table.at((3, 4))) > 240
    assert max(table.at((5, 0)), table.at((-11, 0)), table.at((-5, 5))) < 10


def test_a_wall_that_the_player_leans_on_hides_all_behind_it(table):
    Walker.of(table.ann.server).teleport((0, 29.49))
    table.lab.run(0.3)
    fog(table)
    assert table.at((0, 27)) > 240
    assert max(table.at((x, 31)) for x in range(-8, 9)) < 10


def test_an_ally_lifts_the_fog(table):
    Walker.of(table.lab.join("ben").server).teleport((7, 0))
    table.lab.run(0.5)
    fog(table)
    assert table.at((5, 0)) > 240


def test_the_map_has_floor_walls_and_solids_at_any_zoom(table):
    for span in (20, 14):
        table.window.camera.span = span
        table.show(lambda: table.window.draw_map("#808080", "white"))
        assert table.at((-4.5, 4.5)) < 60 < table.at((1.5, 1.5)) < 130 < table.at((3, 0))


def test_a_cooldown_sweeps_clockwise_and_clears(table):
    def halves():
        table.show(lambda: table.window.hud.abilities(table.ann.client))
        return [sum(table.window.canvas.surface.get_at((x, 360))[:3]) for x in (297, 343)]

    ready = halves()
    table.ann.client.activate(Shout)
    table.lab.run(1)
    left, right = halves()
    assert left < 0.7 * right
    table.lab.run(1.1)
    assert halves() == ready


def test_a_buff_is_shown_and_darkens_until_it_ends(table):
    def brightness():
        return sum(table.show(lambda: table.window.hud.effects(table.ann.client.effects())))

    none = brightness()
    table.ann.server.apply(haste)
    table.lab.run(0.2)
    early = brightness()
    table.lab.run(1.5)
    assert early > brightness() > none
    table.lab.run(1)
    assert brightness() == none


def test_animations_outlive_their_actor_and_then_end(table):
    empty, animations = table.show(), table.window.animations
    ben = table.lab.join("ben")
    seen = ben.seen_by(table.ann)
    animations.number(seen, "-5", "red")
    animations.ring(seen, 2, "red")
    animations.trail(seen, 1, "red")
    animations.swing(seen, seen, gas.Cone(range=2, angle=90), "red")
    table.lab.disconnect(ben)
    table.lab.run(0.3)
    assert table.show(table.window.draw_animations, seconds=5) != empty
    assert table.show(table.window.draw_animations) == empty


@pytest.mark.parametrize("name", ["", "a\0b", "\u200b", "\u0301", "\U0001f525\n", "\ud800"], ids=ascii)
def test_any_name_can_be_drawn(table, name):
    window = table.window
    assert (
        table.show(lambda: (window.canvas.text((0, 0), name), window.hud.notice("Hi", name))) != table.show()
    )


def test_the_manuals_small_game_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    page = (Path(__file__).parents[2] / "docs/topdown/topdown-window.md").read_text("utf-8")
    (tmp_path / "field.py").write_text(page.split('title="field.py"')[1].split("```")[0], "utf-8")
    options = ["--seconds", "0.1", "--screenshot", "a.png"]
    subprocess.run([sys.executable, "field.py", *options], cwd=tmp_path, check=True)
    assert pygame.image.load(tmp_path / "a.png").get_at((640, 360)) == pygame.Color("skyblue")


def test_a_line_and_a_bar_need_no_width(table):
    canvas, blank = table.window.canvas, table.show()
    assert table.show(lambda: canvas.line((0, 0), (2, 2), "white")) != blank
    assert table.show(lambda: canvas.bar((0, 0), 0.5, "white")) != blank
