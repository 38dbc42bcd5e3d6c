"""The tags that more than one feature knows. A tag that only one feature uses stays with that feature."""

from typing import Final


class Tags:
    # What a character is doing. Movement publishes these, and anyone may read them.
    MOVING: Final = "Movement.Moving"
    FALLING: Final = "Movement.Falling"
    CROUCHED: Final = "Movement.Crouched"
    PRONE: Final = "Movement.Prone"
    SPRINTING: Final = "Movement.Sprinting"
    VAULTING: Final = "Movement.Vaulting"
    CLIMBING: Final = "Movement.Climbing"

    # What a character is in the middle of, or has had done to it.
    AIMING: Final = "State.Aiming"
    RELOADING: Final = "State.Reloading"
    GRABBING: Final = "State.Grabbing"
    NO_FIRING: Final = "State.NoFiring"
    DEAD: Final = "State.Dead"

    # Abilities. Each of the kit's is below `ABILITY`, so that death can cancel them all.
    ABILITY: Final = "Ability"
    RELOAD: Final = "Ability.Weapon.Reload"
