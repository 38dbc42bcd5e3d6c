"""`gas sweep`: one scenario over a grid of round trips and losses, with what its players wait for and its cost."""

from gas.lab.sweep.grid import Cell as Cell
from gas.lab.sweep.grid import Grid as Grid
from gas.lab.sweep.grid import sweep as sweep
