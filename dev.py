"""Run the project's chores in a virtual environment of its own. Only Python is needed.

python dev.py demo     run a scenario and print its timeline
python dev.py test     run the tests on every core (further arguments go to pytest)
python dev.py check    run ruff, strict mypy (also as Windows) and the import rules
python dev.py docs     build the manual as a site in build/manual/site; a broken link fails it
python dev.py bench    measure speed and memory (further arguments choose rows)
python dev.py fuzz     fuzz every example with 100,000 seeds, which takes about an hour on two cores
python dev.py wheel    install from a wheel and from git into empty environments, and use gas there
python dev.py oldest   run the tests with each dependency at its lower bound
python dev.py lock     bring requirements.lock in line with pyproject.toml (--upgrade takes the newest)
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROJECT = ROOT / "pyproject.toml"
LOCK = ROOT / "requirements.lock"

# Panda3D has no wheels for Python 3.15. There the lock leaves it out, and the tests that need it are skipped.
OVERRIDE = "panda3d; python_version < '3.15'"

TEST = ["-m", "pytest", "--numprocesses=logical", "--maxprocesses=8", "--dist=worksteal"]
if sys.version_info >= (3, 15):
    TEST += ["-p", "tests.release.without_panda3d"]
CHORES = {
    "demo": [["-m", "gas", "run", "examples/first_game/demo.toml"]],
    "test": [TEST],
    "check": [
        ["-m", "ruff", "check"],
        ["-m", "ruff", "format", "--check"],
        ["-m", "mypy"],
        ["-m", "mypy", "--platform=win32", "--cache-dir=.mypy_cache/win32"],
        ["-c", "from importlinter.cli import lint_imports_command as lint; lint()"],
    ],
    "docs": [["-m", "docs._site"]],
    "bench": [["-m", "benchmarks"]],
    "fuzz": [["-m", "tests.release.fuzzing"]],
    "wheel": [[*TEST, "tests/release/installing.py"]],
    "oldest": [TEST],
}


class Environment:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def run(self, arguments: list[str], given: str | None = None) -> int:
        command = [str(self.python), *arguments]
        return subprocess.run(command, cwd=ROOT, input=given, encoding="utf-8", check=False).returncode

    def install(self, *arguments: str) -> None:
        if not self.python.exists():
            venv.create(self.home, with_pip=True, clear=True)
        if self.run(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]):
            sys.exit("The installation failed; pip's message is above.")

    def prepare(self, requirements: list[str]) -> None:
        """Install these and the project, unless that was already done here from the same files."""
        stamp = self.home / "installed"
        wanted = hashlib.sha256(PROJECT.read_bytes() + LOCK.read_bytes() + bytes(ROOT)).hexdigest().encode()
        if self.python.exists() and stamp.exists() and stamp.read_bytes() == wanted:
            return
        print(f"Installing into {self.home.relative_to(ROOT)} ...", file=sys.stderr, flush=True)
        self.install(*requirements)
        self.install("--no-deps", "--no-build-isolation", "--editable", ".")
        stamp.write_bytes(wanted)


def lower_bounds() -> list[str]:
    import tomllib

    file = tomllib.loads(PROJECT.read_text(encoding="utf-8"))
    groups = [file["project"]["dependencies"], *file["project"]["optional-dependencies"].values()]
    pinned = [
        each.replace(">=", "==") for group in [*groups, file["build-system"]["requires"]] for each in group
    ]
    return [*pinned, *file["dependency-groups"]["dev"]]


def lock(arguments: list[str]) -> int:
    """pip can lock only for the Python and the system that it runs on, and uv for all of them."""
    tools = Environment(ROOT / "build" / "lock")
    tools.install("uv")
    wanted = ["--all-extras", "--group=dev", "--group=docs"]
    options = ["--universal", "--python-version=3.11", *wanted, "--overrides=-"]
    output = ["--quiet", "--no-annotate", "--custom-compile-command=python dev.py lock", "-o", LOCK.name]
    return tools.run(["-m", "uv", "pip", "compile", PROJECT.name, *options, *output, *arguments], OVERRIDE)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is the first that an old Python meets
        sys.exit("gas needs Python 3.11 or later.")
    chore, further = arguments[0] if arguments else "--help", arguments[1:]
    if chore == "lock":
        return lock(further)
    if chore not in CHORES:
        print(__doc__)
        return 0 if chore in ("-h", "--help") else 2
    if chore == "oldest":
        environment = Environment(ROOT / "build" / "oldest")
        environment.prepare(lower_bounds())
    else:
        environment = Environment(ROOT / ".venv")
        environment.prepare(["--no-deps", "--requirement", LOCK.name])
    return max([environment.run([*command, *further]) for command in CHORES[chore]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
