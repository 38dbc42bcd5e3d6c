"""The tags and inputs of interaction."""

from typing import Final

USE_KEY: Final = "interact"
CYCLE_KEY: Final = "next_action"

INPUT: Final = "Interaction.Input"
"""The tag of the ability that sends a release. It is not below `Ability`, so death does not block it."""


class InteractionTags:
    """The tags of interaction that a game can block, cancel, handle or add."""

    INTERACT: Final = "Ability.Interaction.Interact"
    """The tag of the ability that is active for as long as a request runs."""
    DEED: Final = "Ability.Interaction.Deed"
    """The tag of each `Deed`."""
    USING_CUE: Final = "Cue.Interaction.Using"
    """The cue that shows a use."""
    LOCKED: Final = "State.Locked"
    """A door that has it is locked."""
    USE: Final = "Event.Use"
    """The event that starts an option's ability."""


class TargetEvents:
    """The tags of the events that an interactable's actor is sent, with the user as the source.

    `FOUND` and `LOST` tell of the focus, on the owner only. `REJECTED` is sent on the owner, and on the server if
    the request got there. The rest are sent on every machine. `ANY` is the parent of them all.
    """

    ANY: Final = "Event.Interaction"

    # On the owner
    FOUND: Final = "Event.Interaction.Found"
    LOST: Final = "Event.Interaction.Lost"

    # On the owner, and on the server if the request got there
    REJECTED: Final = "Event.Interaction.Rejected"

    # On every machine
    STARTED: Final = "Event.Interaction.Started"
    STOPPED: Final = "Event.Interaction.Stopped"
    CANCELLED: Final = "Event.Interaction.Cancelled"
    COMPLETED: Final = "Event.Interaction.Completed"
    CYCLE_COMPLETED: Final = "Event.Interaction.CycleCompleted"
    LIFECYCLE_COMPLETED: Final = "Event.Interaction.LifecycleCompleted"
    COOLDOWN_COMPLETED: Final = "Event.Interaction.CooldownCompleted"
    SLOTS_CHANGED: Final = "Event.Interaction.SlotsChanged"
    STATE_CHANGED: Final = "Event.Interaction.StateChanged"
    ACTION_CHANGED: Final = "Event.Interaction.ActionChanged"
