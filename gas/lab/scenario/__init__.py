"""Scenario files: `read` one, vary it with `attrs.evolve`, `run` it, and write it back with `dumps`.

The model follows the file's keys and is not public. Games call `gas.lab.run_scenario`.
"""

from gas.lab.scenario.model import Actor as Actor
from gas.lab.scenario.model import Direction as Direction
from gas.lab.scenario.model import Expectation as Expectation
from gas.lab.scenario.model import Link as Link
from gas.lab.scenario.model import Player as Player
from gas.lab.scenario.model import Scenario as Scenario
from gas.lab.scenario.model import Step as Step
from gas.lab.scenario.outcome import Outcome as Outcome
from gas.lab.scenario.outcome import Verdict as Verdict
from gas.lab.scenario.reading import read as read
from gas.lab.scenario.runner import run as run
from gas.lab.scenario.writing import dumps as dumps
