"""The shooter kit: the attribute sets and tags through which its features meet."""

from attributes.corpse import Corpse, DeathCamera, Impulse, on_killing_impulse
from attributes.mobility import Mobility
from attributes.tags import Tags
from attributes.view_model import VitalsView, VitalsViewModel
from attributes.vitals import Vitals

__all__ = [
    "Corpse",
    "DeathCamera",
    "Impulse",
    "Mobility",
    "Tags",
    "Vitals",
    "VitalsView",
    "VitalsViewModel",
    "on_killing_impulse",
]
