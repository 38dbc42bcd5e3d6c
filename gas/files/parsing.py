"""From TOML to plain tables, with a hint for each common mistake."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import Any

from gas._base.errors import FileError

_MAX_DOTS = 64


def parse(path: Path, text: str) -> dict[str, Any]:
    """The tables of a file's text."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        # tomllib takes time and memory by the square of a dotted key's length.
        if line.count(".") > _MAX_DOTS and re.search(rf"(?:\.[^.,=#]{{1,40}}){{{_MAX_DOTS}}}", line):
            if not line.lstrip().startswith("#"):
                raise FileError(path, "this key is nested too deeply", number)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise FileError(path, "this is nested too deeply") from None
    except ValueError as error:
        cause = re.sub(r" \(at (line \d+, column \d+|end of document)\)$", "", str(error))
        position = re.search(r"at line (\d+), column (\d+)\)$", str(error))
        if position is None:
            raise FileError(path, f"not valid TOML: {cause}", text.rstrip().count("\n") + 1) from None
        number, line = int(position[1]), lines[int(position[1]) - 1]
        cause = f"not valid TOML at column {position[2]}: {cause}{_toml_hint(line, cause)}"
        raise FileError(path, f"{cause}\n  {line.strip()[:100]}", number) from None


def _toml_hint(line: str, cause: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return '; use straight quotes (")'
    if "\xa0" in line:
        return "; the line holds a no-break space"
    if re.search(r"=\s*\d+,\d+\s*(#|$)", line):
        return "; write a decimal point, not a comma"
    if "\\" in line:
        return "; write a path with / or in single quotes"
    if re.match(r"\s*\[(step|expect)]", line):
        return "; write it with double brackets, as in [[step]]"
    if cause == "Invalid value" and re.search(r"[=\[]\s*[A-Za-z]", line):
        return "; text needs quotes, and true and false are in lower case"
    return ""
