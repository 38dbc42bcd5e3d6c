"""Run the project's chores in a virtual environment of its own. Only Python is needed.

python dev.py demo     run a scenario and print its timeline
python dev.py test     run the tests (further arguments go to pytest)
python dev.py check    run ruff, strict mypy and the import rules
python dev.py bench    measure speed and memory (further arguments choose rows)
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

CHORES = {
    "demo": [["-m", "gas", "run", "examples/first_game/demo.toml"]],
    "test": [["-m", "pytest"]],
    "check": [
        ["-m", "ruff", "check"],
        ["-m", "ruff", "format", "--check"],
        ["-m", "mypy"],
        ["-c", "from importlinter.cli import lint_imports_command as lint; lint()"],
    ],
    "bench": [["-m", "benchmarks"]],
}


def run(arguments: list[str]) -> int:
    return subprocess.run([str(PYTHON), *arguments], cwd=ROOT, check=False).returncode


def prepare() -> None:
    """Make the environment, unless it was already made here from this pyproject.toml."""
    stamp = HOME / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv ...", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, clear=True)
    if run(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".[dev]"]):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is the first that an old Python meets
        sys.exit("gas needs Python 3.11 or later.")
    if not arguments or arguments[0] not in CHORES:
        print(__doc__)
        return 0 if arguments in ([], ["-h"], ["--help"]) else 2
    prepare()
    return max([run([*command, *arguments[1:]]) for command in CHORES[arguments[0]]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
