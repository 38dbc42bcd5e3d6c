"""How to run a copy of this folder: `python -m FOLDER`, with the options of `gas arena`."""

from gas.cli.playing import run_command

from .command import arena

run_command(arena)
