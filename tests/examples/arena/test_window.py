"""The game in a real window, on a virtual screen."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from panda3d.core import Filename, PNMImage

from abilities.weapons import WEAPONS
from examples.arena.game import game
from gas.lab.recording import replay


def xdotool(display, script):
    environment = {**os.environ, "DISPLAY": display}
    return subprocess.check_output(["xdotool", *script.split()], env=environment, timeout=60, text=True)


def test_it_saves_a_picture_and_plays_on_without_an_audio_device(start, display, tmp_path):
    process = start(
        "--bots", 4, "--seconds", 1, "--size", "480x270", "--screenshot", "a.png", display=display
    )
    printed, complaints = process.communicate(timeout=120)
    assert (process.returncode, complaints) == (0, "There is no audio device, so the game is silent.\n")
    assert len(printed.splitlines()) == 5

    picture = PNMImage(Filename.from_os_specific(str(tmp_path / "a.png")))
    assert tuple(picture.size) == (480, 270)
    sky, ground, health = picture.get_xel(240, 5), picture.get_xel(160, 255), picture.get_xel(14, 251)
    assert sky.z > sky.x + 0.2
    assert 0.2 < ground.x < 0.9
    assert health.y > health.x + 0.2


def test_real_keys_and_the_mouse_play_it_and_save_a_recording(start, display, tmp_path):
    process = start(
        "--bots",
        0,
        "--seconds",
        90,
        "--size",
        "320x180",
        "--host",
        "--port",
        0,
        display=display,
        audio="null",
    )
    assert process.stdout.readline().startswith("gas://127.0.0.1:")
    window = xdotool(display, "search --name gas.arena").strip()
    xdotool(display, f"windowfocus --sync {window} mousemove --window {window} 160 90 key F3")

    def play_until(script, *wanted):
        """However slow the machine, by looking at what the game saves."""
        for _ in range(20):
            xdotool(display, f"{script} key F5")
            again = replay(tmp_path / process.stdout.readline().split()[1].rstrip("."), game)
            assert again.same
            if {*wanted} <= {event.name for event in again.trace}:
                return
            time.sleep(0.2)
        raise AssertionError(f"{wanted} never came of {script}")

    play_until(
        "key 3 keydown Shift_L keydown w sleep 0.4 keyup w keyup Shift_L",
        "SelectShotgun",
        "Movement.Sprinting",
    )
    play_until("mousemove_relative 30 0 sleep 0.3 click 1", "Cue.Weapon.Fire")
    xdotool(display, "key Escape sleep 0.5 key Escape")
    _, complaints = process.communicate(timeout=60)
    assert (process.returncode, complaints) == (0, "")


def test_the_hud_and_the_picture_follow_a_tour_of_the_dark_room_the_chest_and_every_weapon(start, display):
    process = start(command=[Path(__file__).with_name("tour.py")], display=display)
    printed, complaints = process.communicate(timeout=120)
    assert (process.returncode, complaints) == (0, "")
    shown = json.loads(printed)
    assert (shown["in the dark"], shown["with night vision"]) == ([], ["bob"])
    assert shown["lit from behind a wall"] < 1.05 < 1.5 < shown["lit from in the room"]
    assert shown["away"] == ["Connection lost. Reconnecting..."] != shown["back"]
    assert shown["F5 with no server"][0].startswith("Only the server has the recording")
    assert shown["knife at a wall"] == pytest.approx(1, abs=0.1)
    assert shown["in mid-hold"] == ["Search", "Hold E", True]
    assert shown["found"] == ["key,  scrap x4"]
    assert shown["1"] == ["soldier: pistol", "11 / 48"]
    assert [shown[key][0].split(",")[0] for key in "1234567"] == [f"soldier: {name}" for name in WEAPONS]
