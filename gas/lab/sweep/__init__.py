"""One scenario over a grid of round trips and losses: what its players wait for, and what it costs."""

from gas.lab.sweep.grid import Cell, Grid, sweep
from gas.lab.sweep.plot import as_svg
from gas.lab.sweep.table import as_csv, as_text

__all__ = ["Cell", "Grid", "as_csv", "as_svg", "as_text", "sweep"]
