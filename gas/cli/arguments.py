"""The parameters that the commands on scenarios share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ScenarioPath = Annotated[Path, Argument(help="A scenario, in TOML.", metavar="FILE", show_default=False)]
GameFiles = Annotated[
    list[Path],
    Argument(
        help="Python files, folders, scenarios or TOML files of effects.",
        metavar="FILE...",
        show_default=False,
    ),
]
NoRun = Annotated[bool, Option("--no-run", help="Only read a scenario, and learn nothing from running it.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead.")]
Out = Annotated[Path, Option(help="Where to write a failure.", metavar="DIR")]
Jobs = Annotated[int | None, Option(help="How many processes. By default, one for each core.", metavar="N")]
Scheduler = Annotated[str | None, Option(help="Send the runs to this Dask cluster.", metavar="ADDRESS")]
Timeout = Annotated[
    float | None, Option(help="Real seconds after which a run has hung. By default, 10 or more.", metavar="S")
]

INTERRUPTED = 130
"""The exit status after Ctrl-C."""
