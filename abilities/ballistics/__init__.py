"""Bullets, rockets, grenades, flames and blades in flight."""

from abilities.ballistics.launch_values import Launch
from abilities.ballistics.projectile import Blast, Bounce, Projectile

__all__ = ["Blast", "Bounce", "Launch", "Projectile"]
