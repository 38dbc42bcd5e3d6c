"""Bullets, rockets, grenades, flames and blades in flight. Only launch values travel; each machine flies them."""

from abilities.ballistics.bullets import FIRE_CUE, Bullet, Bullets, SavedBullets, fly_tracers, launch
from abilities.ballistics.launch_values import Launch
from abilities.ballistics.projectile import Blast, Bounce, Projectile
from abilities.ballistics.shields import Shield, ShieldSettings, raise_shield, shield
from abilities.ballistics.shots import Impact

__all__ = [
    "FIRE_CUE",
    "Blast",
    "Bounce",
    "Bullet",
    "Bullets",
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
