"""The fuzzer: `run` a scenario under many seeded networks, and `save` the smallest form of what fails."""

from gas.lab.fuzz.campaign import Failure, Progress, Report, run
from gas.lab.fuzz.saving import save
from gas.lab.fuzz.trial import Fault

__all__ = ["Failure", "Fault", "Progress", "Report", "run", "save"]
