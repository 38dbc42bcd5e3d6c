"""The lab: a server and its clients over simulated networks, with scenarios and recordings."""

from gas.lab.actors import LabActor, LabPlayer
from gas.lab.lab import Lab, LabTimeout
from gas.lab.network import Conditions, Network

__all__ = ["Conditions", "Lab", "LabActor", "LabPlayer", "LabTimeout", "Network"]
