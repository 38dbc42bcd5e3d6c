"""The game that `gas new --template topdown` writes, used from its own folder."""

import importlib
import json
import os
import subprocess
import sys

import attrs
import pygame
import pytest

import gas
from gas.topdown import Walker


@pytest.fixture
def folder(command, tmp_path, monkeypatch):
    assert "python -m my_crypt --rtt 0.2" in command("new", "My Crypt", "--template", "topdown")[1]
    monkeypatch.chdir(tmp_path / "My Crypt")
    monkeypatch.syspath_prepend(tmp_path / "My Crypt")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    yield tmp_path / "My Crypt"
    for name in [it for it in sys.modules if it.startswith("my_crypt")]:
        del sys.modules[name]


def python(*arguments):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=120, check=False
    )


def test_its_own_tests_and_scenario_pass_and_print_no_errors(folder):
    done = python("-m", "pytest", "-v")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "firebolt.toml::firebolt PASSED" in done.stdout


def test_lint_is_silent_until_a_cue_is_misspelt(folder):
    done = python("-m", "gas", "lint", ".")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    spells = folder / "my_crypt/spells.py"
    spells.write_text(spells.read_text().replace("Cue.Nova", "Cue.Nvoa"))
    assert "Cue.Nvoa" in python("-m", "gas", "lint", ".").stdout


def test_its_files_of_effects_point_at_the_schema(folder):
    for file in (folder / "my_crypt").glob("*.toml"):
        schema = file.parent / file.read_text().splitlines()[0].removeprefix("#:schema ")
        assert "effects" in json.loads(schema.read_text())["properties"]


def test_a_host_prints_only_its_invitation_and_a_second_window_joins(folder):
    hosting = [sys.executable, "-m", "my_crypt", "--host", "--port", "0", "--seconds", "60"]
    with subprocess.Popen(hosting, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as host:
        try:
            invitation = host.stdout.readline().strip()
            guest = python(
                "-m", "my_crypt", "--join", invitation, "--seconds", "0.1", "--screenshot", "a.png"
            )
        finally:
            host.terminate()
        logged = host.communicate(timeout=60)[1]
    assert (guest.returncode, guest.stdout, guest.stderr) == (0, "", "")
    assert "guest " in logged
    assert pygame.image.load("a.png").get_size() == (1280, 720)


def test_it_is_served_with_no_pygame(folder):
    no_pygame = "import sys; sys.modules['pygame'] = None; from gas.cli import main; main()"
    done = python("-c", no_pygame, "serve", "my_crypt.game", "--port", "0", "--seconds", "0.1")
    assert (done.returncode, done.stdout[:6]) == (0, "gas://"), done.stderr


def test_with_no_display_it_says_so_and_does_not_run_unseen(folder, monkeypatch):
    if os.name == "nt" or sys.platform == "darwin":
        pytest.skip("there is always a display here")
    for name in ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    done = python("-m", "my_crypt", "--seconds", "0")
    assert done.returncode == 2
    assert "the window cannot open" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "--join", "gas://x"], "--host does not apply"),
        (["--port", "1"], "need --host"),
        (["--seconds", "nan"], "--seconds"),
        (["--screenshot", "missing/a.png"], "a folder that exists"),
        (["--join", "nonsense"], "invitation"),
        (["--name", " "], "could not join"),
    ],
)
def test_bad_options_are_refused(folder, monkeypatch, capsys, options, cause):
    main = importlib.import_module("my_crypt.__main__")
    monkeypatch.setattr(sys, "argv", ["my_crypt", "--seconds", "0", *options])
    with pytest.raises(SystemExit) as ended:
        main.play(main.game, main.window)
    assert ended.value.code == 2
    assert cause in capsys.readouterr().err


def test_every_spell_and_a_death_are_drawn_with_no_error(folder, caplog):
    main = importlib.import_module("my_crypt.__main__")
    window, lab = main.window, gas.Lab(game=attrs.evolve(main.game, cues=main.window.cues), rtt=0.1)
    window.camera.size = (320, 180)
    mage, rogue = lab.join("mage"), lab.join("rogue")
    session = gas.net.PlaySession(main.game, mage.world, lab.step, mage.client)
    for hero in (mage, rogue):
        Walker.of(hero.server).teleport((25, 17))
    lab.run(0.2)
    mage.client.aim = rogue.client.aim = (27, 17)
    with window:
        for input in ("attack", "skill", "special", *[""] * 6):
            for hero in (mage, rogue) if input else ():
                hero.client.press(input)
                hero.client.release(input)
            lab.run(0.3)
            window.frame(session, 0.1)
        mage.server.set_base(sys.modules["my_crypt.spells"].Vitals.health, 0)
        lab.run(0.3)
        window.frame(session, 0.1)
    played = {it.name for it in lab.trace.select(machine="mage", kind="cue.execute")}
    assert played == set(sys.modules["my_crypt.screen"].HANDLERS)
    assert caplog.records == []


def test_a_returning_hero_is_still_a_rogue_and_still_respawns(folder):
    game = importlib.import_module("my_crypt.game").game
    spells = sys.modules["my_crypt.spells"]
    for is_first in (True, False):
        lab = gas.Lab(game=game)
        with gas.net.StateFile(folder / "players.db") as state:
            state.keep(lab.server)
            ann = lab.join("ann")
            if is_first:
                ann.server.apply(spells.classes["rogue"])
                Walker.of(ann.server).teleport((12, 16))
                ann.server.set_base(spells.Vitals.health, 0)
            lab.run(0.2 if is_first else 4.5)
    assert {it.name for it in ann.client.abilities} == {"Stab", "Dash", "Vanish", "Swap"}
    assert ann.client.has_tag("State.Safe")


def test_every_monster_can_be_reached_from_the_camp(folder):
    crypt = importlib.import_module("my_crypt.game").crypt
    for placed in crypt.actors:
        assert crypt.route(crypt.spawns[0].position, placed.position, 0.75)[-1] == pytest.approx(
            placed.position
        )
