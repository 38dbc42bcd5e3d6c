"""Effects written in TOML. `forms` says how each type is written, `names` finds what a file names, and `reader`
puts them together.
"""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike

from gas._definitions.effect import Effect


def load_effects(path: str | PathLike[str], *definitions: object) -> Mapping[str, Effect]:
    """Read a file of effects, and give them by name. A mistake is a `FileError` with its line and key.

    `definitions` hold what the file names: whatever a `Catalog` takes, and calculations, executions and functions.
    """
    from gas._effect_files.reader import read_effects  # late, since cattrs is slow to import

    return read_effects(path, definitions)
