"""The argument that the commands on scenarios share."""

from pathlib import Path
from typing import Annotated

import typer

from gas.errors import UsageError

ScenarioPath = Annotated[
    Path, typer.Argument(help="A scenario, in TOML.", metavar="FILE", show_default=False)
]


def refuse_python(file: Path, command: str) -> None:
    if file.suffix == ".py":
        raise UsageError(
            f"{file} is Python; `gas {command}` takes a TOML scenario that names it under `load`"
        )
