"""The parameters that the commands on scenarios share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ScenarioPath = Annotated[Path, Argument(help="A scenario, in TOML.", metavar="FILE", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead.")]
