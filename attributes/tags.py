"""The tags that more than one feature knows. A tag that only one feature uses stays with that feature."""

from typing import Final


class Tags:
    """Names for the tags through which the kit's features meet."""

    # What a character is doing. Movement publishes these, and anyone may read them.
    MOVING: Final = "Movement.Moving"
    FALLING: Final = "Movement.Falling"
    CROUCHED: Final = "Movement.Crouched"
    PRONE: Final = "Movement.Prone"
    SPRINTING: Final = "Movement.Sprinting"
    VAULTING: Final = "Movement.Vaulting"
    CLIMBING: Final = "Movement.Climbing"
    LANDED: Final = "Event.Move.Landed"
    """An event on the owner and the server. Its magnitude is the downward speed."""

    # What a character is in the middle of, or has had done to it.
    AIMING: Final = "State.Aiming"
    RELOADING: Final = "State.Reloading"
    GRABBING: Final = "State.Grabbing"
    NO_FIRING: Final = "State.NoFiring"
    STUNNED: Final = "State.Stunned"  # gas: ignore[never_granted]
    """A game's own effect grants it. It interrupts weapons, kicks, sprints, tools and interaction."""
    DEAD: Final = "State.Dead"

    ABILITY: Final = "Ability"
    """Each of the kit's abilities is tagged below this, so that death can cancel and block them all."""

    WHILE_HELD: Final = "Input.WhileHeld"
    """On an ability that lasts while its input is held. It starts again in the next life, if the input is down."""

    # On effects, for those that death would otherwise judge wrongly.
    HARM: Final = "Effect.Harm"
    """It ends with its target's life."""
    KEPT_AT_DEATH: Final = "Effect.KeptAtDeath"
    """It lasts into the next life, whatever it does."""

    # Events, which the server sends to the player whom they concern.
    OUT_OF_HEALTH: Final = "Event.OutOfHealth"
    """Health has reached zero. The payload is the context of the effect that did it."""
    DIED: Final = "Event.Died"
    """The player's other abilities have been cancelled, and it still has its pawn. The source is the killer."""
    RESTARTED: Final = "Event.Restarted"
    """A new life has begun, after a death or a change of class, with a new pawn and full health."""
    SELECT_CLASS: Final = "Event.Class.Select"
    """Asks for a change of class. The payload is its name."""

    # Cues of damage and death.
    DAMAGE_CUE: Final = "Cue.Damage"
    HEALING_CUE: Final = "Cue.Healing"
    DEATH_CUE: Final = "Cue.Death"
    """Lasts on the player until the restart."""
    CORPSE_CUE: Final = "Cue.Corpse"
    """Lasts on the dead pawn, which has a `Corpse`, until that is cleared away."""
