"""The shooter kit: its effects and execution calculations."""

from effects.calculation import DamageContext, calculate_damage, damage_effect, healing_effect
from effects.dealing import Damage, Damageable, DamageReceiver, deal_damage, heal

__all__ = [
    "Damage",
    "DamageContext",
    "DamageReceiver",
    "Damageable",
    "calculate_damage",
    "damage_effect",
    "deal_damage",
    "heal",
    "healing_effect",
]
