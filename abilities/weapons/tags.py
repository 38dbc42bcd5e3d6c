"""The tags of the weapons' abilities and cues."""

from typing import Final

from abilities import ballistics
from attributes import Tags


class WeaponTags:
    """The tags of the weapons' abilities and cues.

    `FIRE`, `RELOAD`, `AIM`, `SWAP` and `DROP` name abilities, for `cancel`, `is_active` or another ability's
    `blocks`.
    """

    FIRE: Final = "Ability.Weapon.Fire"
    RELOAD: Final = "Ability.Weapon.Reload"
    AIM: Final = "Ability.Weapon.Aim"
    SWAP: Final = "Ability.Loadout.Swap"
    DROP: Final = "Ability.Loadout.Drop"

    AT_A_WALL: Final = f"{Tags.NO_FIRING}.Wall"
    """A character has it, on the owner only, while a wall lifts the weapon."""

    FIRE_CUE: Final = ballistics.FIRE_CUE
    """A shot's one replicated cue. Flash, sound, montage, tracers and impacts all follow from it."""
    RELOAD_CUE: Final = "Cue.Weapon.Reload"
    LOADED_CUE: Final = "Cue.Weapon.Loaded"
    """A magazine or a shell has gone in."""
    EQUIP_CUE: Final = "Cue.Weapon.Equip"
    SHAKE_CUE: Final = "Cue.Camera.Shake"
    """On the shooter's machine alone. Its magnitude is in degrees."""
