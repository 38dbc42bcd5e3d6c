"""Bullets, rockets, grenades, flames and blades in flight. Each machine flies them, and the server judges them."""

from abilities.ballistics.bullets import Bullet, Bullets, SavedBullets, fly_tracers, launch
from abilities.ballistics.launch_values import FIRE_CUE, Launch
from abilities.ballistics.projectile import Blast, Bounce, Projectile
from abilities.ballistics.reports import HitReport
from abilities.ballistics.shields import Shield, ShieldSettings, raise_shield, shield
from abilities.ballistics.shots import Impact

__all__ = [
    "FIRE_CUE",
    "Blast",
    "Bounce",
    "Bullet",
    "Bullets",
    "HitReport",
    "Impact",
    "Launch",
    "Projectile",
    "SavedBullets",
    "Shield",
    "ShieldSettings",
    "fly_tracers",
    "launch",
    "raise_shield",
    "shield",
]
