"""The shooter kit: cosmetics, which read the game and never write to it. No renderer is imported."""

from cues.combat import handlers
from cues.frame import Arms, Camera, Figure, Flash, Frame, Held, Impact, Sound, Tracer
from cues.presenter import Presenter
from cues.rig import RIG, Rig, load_rig
from cues.skeleton import ARM_BONES, BONES, Bone
from cues.transforms import Transform

__all__ = [
    "ARM_BONES",
    "BONES",
    "RIG",
    "Arms",
    "Bone",
    "Camera",
    "Figure",
    "Flash",
    "Frame",
    "Held",
    "Impact",
    "Presenter",
    "Rig",
    "Sound",
    "Tracer",
    "Transform",
    "handlers",
    "load_rig",
]
