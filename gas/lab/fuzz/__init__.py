"""The fuzzer: `run` a scenario under many seeded networks, and `save` the smallest form of what fails.

Nothing here is public. Games call `gas.lab.fuzz_scenario`.
"""

from gas.lab.fuzz.campaign import run as run
from gas.lab.fuzz.saving import check_folder as check_folder
from gas.lab.fuzz.saving import save as save
from gas.lab.fuzz.trial import Fault as Fault
