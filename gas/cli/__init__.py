"""The `gas` command. Another package adds commands through the entry-point group `gas.commands`."""

import os
import sys
from pathlib import Path

__all__ = ["main"]

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


def main() -> None:
    match sys.argv[1:]:
        # The commonest command has nothing to parse, and Typer would take a third of its time.
        case ["run", file] if not file.startswith("-") and os.path.isfile(file):
            try:
                from gas.cli.running import run_file

                sys.exit(run_file(Path(file)))
            except KeyboardInterrupt:
                sys.exit(INTERRUPTED)
        case arguments:
            from gas.cli.app import make_app

            make_app(arguments)(prog_name="gas")
