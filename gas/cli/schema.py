"""`gas schema`."""

from __future__ import annotations

from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Option

from gas.cli import output


def schema_text() -> str:
    return (resources.files("gas") / "files" / "effects.schema.json").read_text(encoding="utf-8")


def schema(
    out: Annotated[Path | None, Option(help="Write it to this .json file instead.", metavar="FILE")] = None,
) -> None:
    """Print the JSON Schema of a file of effects, with which an editor completes and checks its keys."""
    text = schema_text()
    if out is None:
        output.say(text.rstrip("\n"))
        return
    if out.suffix.lower() != ".json":
        output.fail(f"--out takes a .json file, such as effects.schema.json, not {out}")
    try:
        out.write_bytes(text.encode())
    except OSError as error:
        output.fail(f"{out}: the file cannot be written: {error.strerror}")
    output.say(f"Wrote {out}. Start each file of effects beside it with this line:\n#:schema ./{out.name}")
