"""A wheel renames the folder above to `gas_arena`. An editable install cannot, so it imports this instead."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1])]
