"""gas as a user gets it: in an empty environment, away from this folder. `python dev.py wheel` runs these.

They need the package index, so the file's name keeps them out of the usual tests.
"""

import importlib.util
import os
import shutil
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHIPPED = {name: name for name in ("gas", "attributes", "effects", "abilities", "cues")} | {
    "examples/arena": "gas_arena"
}


class Environment:
    def __init__(self, home, shell):
        venv.create(home, symlinks=os.name != "nt")
        self._programs, self._shell = home / ("Scripts" if os.name == "nt" else "bin"), shell

    def install(self, requirement):
        python = shutil.which("python", path=self._programs)
        options = ["--quiet", "--no-compile", "--constraint", ROOT / "requirements.lock"]
        self._shell(sys.executable, "-m", "pip", "--python", python, "install", *options, requirement)

    def run(self, program, *arguments, under=(), **options):
        return self._shell(*under, shutil.which(program, path=self._programs), *arguments, **options)


@pytest.fixture
def empty(tmp_path, shell):
    return Environment(tmp_path / "environment", shell)


@pytest.fixture
def wheel(tmp_path, shell):
    """Built from the source archive, as an index's would be, so it also shows what that lacks."""
    build = (sys.executable, "-m", "hatchling", "build", "--directory", tmp_path / "dist", "--target")
    shell(*build, "sdist", cwd=ROOT)
    (archive,) = (tmp_path / "dist").glob("*.tar.gz")
    shell(sys.executable, "-m", "tarfile", "--extract", archive, tmp_path / "source")
    shell(*build, "wheel", cwd=next((tmp_path / "source").iterdir()))
    return next((tmp_path / "dist").glob("*.whl"))


def make_and_try_a_game(environment, folder):
    environment.run("gas", "new", folder)
    assert "granted_tags" in environment.run("gas", "schema")
    scenario = "scenarios/fireball.toml"
    assert "expectations hold" in environment.run("gas", "run", scenario, "--record", "a.gasrec", cwd=folder)
    assert "Same as recorded" in environment.run("gas", "replay", "a.gasrec", cwd=folder)
    environment.run("gas", "fuzz", scenario, "--seeds", "4", cwd=folder)
    assert 'pip install ".[plot]"' in environment.run("gas", "sweep", scenario, "--seeds", "1", cwd=folder)
    assert 'pip install ".[shooter' in environment.run("gas", "arena", status=2)

    environment.install("pytest")
    assert " passed" in environment.run("pytest", cwd=folder)


def play_the_arena(environment):
    if importlib.util.find_spec("panda3d") is None:
        pytest.skip("all but the arena has passed, and Panda3D has no wheel for this Python")
    options = ("--dedicated", "--port", "0", "--bots", "2", "--seconds", "1", "--record", "match.gasrec")
    assert "kills" in environment.run("gas", "arena", *options)
    assert "Same as recorded" in environment.run("gas", "replay", "match.gasrec")


def play_the_topdown_template(environment, folder):
    environment.run("gas", "new", folder, "--template", "topdown")
    for options in ([], ["--host", "--port", "0", "--rtt", "0.2"]):
        brief = ("--seconds", "0.2", "--screenshot", "frame.png", *options)
        environment.run("python", "-m", folder.name, *brief, cwd=folder, SDL_VIDEODRIVER="dummy")
        (folder / "frame.png").unlink()
    served = environment.run(
        "gas", "serve", f"{folder.name}.game", "--port", "0", "--seconds", "0.1", cwd=folder
    )
    assert "gas://" in served
    assert environment.run("gas", "lint", ".", cwd=folder) == ""
    assert " passed" in environment.run("pytest", cwd=folder)


def play_the_shooter_template(environment, folder):
    """The window is the installed `gas_arena`, so its shaders must be there too. It opens if Xvfb is at hand."""
    environment.run("gas", "new", folder, "--template", "shooter")
    brief = (
        "-m",
        folder.name.replace(" ", "_"),
        "--bots",
        "2",
        "--seconds",
        "0.5",
        "--record",
        "match.gasrec",
    )
    if shutil.which("xvfb-run"):
        shown = ("--rtt", "0.1", "--mute", "--size", "320x180", "--screenshot", "frame.png")
        environment.run("python", *brief, *shown, cwd=folder, under=["xvfb-run", "--auto-servernum"])
        (folder / "frame.png").unlink()
    else:
        environment.run("python", *brief, "--dedicated", "--port", "0", cwd=folder)
    assert "Same as recorded" in environment.run("gas", "replay", "match.gasrec", cwd=folder)
    assert " passed" in environment.run("pytest", cwd=folder)


def with_extras(address):
    extras = "net,topdown,shooter" if importlib.util.find_spec("panda3d") else "net,topdown"
    return f"gameplay-ability-system[{extras}] @ {address}"


def test_the_wheel_holds_every_file_of_its_packages_and_nothing_else(wheel):
    files = {
        f"{name}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, name in SHIPPED.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and not {"__pycache__", "editable"} & set(path.relative_to(ROOT).parts)
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files


def test_from_a_wheel(empty, wheel, tmp_path):
    empty.install(wheel)
    make_and_try_a_game(empty, tmp_path / "my game")
    empty.install(with_extras(wheel.as_uri()))
    play_the_topdown_template(empty, tmp_path / "dungeon")
    play_the_arena(empty)
    play_the_shooter_template(empty, tmp_path / "my shooter")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is no git repository")
def test_from_a_git_url(empty, tmp_path):
    """This takes what has been committed."""
    address = ROOT.as_uri().replace("file://", "git+file://localhost", 1)  # an older pip wants a host
    empty.install(address)
    make_and_try_a_game(empty, tmp_path / "my game")
    empty.install(with_extras(address))
    play_the_arena(empty)
    play_the_shooter_template(empty, tmp_path / "my shooter")
