"""Scenario files: `read` one, vary it with `attrs.evolve`, `run` it, and write it back with `dumps`.

The model follows the file's keys and is not public. Games call `gas.lab.run_scenario`.
"""

from gas.lab.scenario.model import Direction as Direction
from gas.lab.scenario.model import Link as Link
from gas.lab.scenario.model import Player as Player
from gas.lab.scenario.model import Scenario as Scenario
from gas.lab.scenario.model import Step as Step
from gas.lab.scenario.runner import judge as judge
from gas.lab.scenario.runner import run as run
from gas.lab.scenario.toml import dumps as dumps
from gas.lab.scenario.toml import read as read
