"""How to run a copy of this folder: `python -m FOLDER`, with the options of `gas arena`."""

import typer

from .command import arena

typer.run(arena)
