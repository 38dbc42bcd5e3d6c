"""The attribute set that gives an actor a pawn."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, ClassVar

from gas._core.abilities.montages import Animation
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Replicated
from gas.scene.hitboxes import at_rest
from gas.scene.motion import Handling, Intent, Stance
from gas.scene.pawns import Pawn


class Avatar(Animation):
    """The attribute set that gives an actor a pawn when it spawns, and a new one in each level.

    Subclass it to say how the pawn moves. `intent` and `doing` run at each move, on the server and on the
    owner's machine, so they must read only what the owner predicts, and change nothing.
    """

    handling: ClassVar[Handling] = Handling()
    """The pawn's radius, acceleration, jump and other numbers of movement."""
    standing: ClassVar[Stance] = Stance()
    """The stance in which a pawn starts."""
    surface: ClassVar[str] = "flesh"
    """The surface that a hit on the pawn reports."""
    _has_a_place = True

    start: Replicated[str] = Replicated("", owner_only=True)
    """The name of the spawn points to use. With none, or in a level that lacks them, any will do."""
    pawn: Replicated[AbilitySystem | None] = Replicated(None, transient=True)
    """The actor of the pawn that it possesses."""
    _last_word: Replicated[tuple[Any, ...]] = Replicated((), owner_only=True, transient=True)
    """The server's report of when the pawn was placed or last came to rest. Recordings hold this field's name."""

    def intent(self, pawn: Pawn) -> Intent:
        """Return the speed, stance and mode of the next move. Override this to base them on attributes and tags."""
        return Intent(stance=self.standing)

    def doing(self, pawn: Pawn) -> Collection[str]:
        """Return the tags that the actor should have for the move just made. Override this; they are predicted."""
        return ()

    hitboxes = staticmethod(at_rest)
    """What shots and sight meet in place of the capsule. Override it with a static method of the same signature.

    Unless it is overridden, the parts follow the pawn's aim and motion too.
    """
