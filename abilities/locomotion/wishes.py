"""The tags by which locomotion's abilities ask for a gait or a stance. `Character` decides what comes of them."""

from typing import Final


class Wish:
    """An ability of your own can hold one of these in its `owned_tags`."""

    WALK: Final = "Wish.Walk"
    FAST_WALK: Final = "Wish.FastWalk"
    SPRINT: Final = "Wish.Sprint"
    CROUCH: Final = "Wish.Crouch"
    PRONE: Final = "Wish.Prone"
    NOCLIP: Final = "Wish.Noclip"
