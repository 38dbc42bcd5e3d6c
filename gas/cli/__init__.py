"""The `gas` command. Another package adds commands through the entry-point group `gas.commands`."""

import sys

from gas.cli.app import make_app

__all__ = ["main"]


def main() -> None:
    """Run the `gas` command with the program's arguments, and exit."""
    make_app(sys.argv[1:])(prog_name="gas")
