"""Actors and worlds as versioned bytes.

A save is made in two steps, and loaded in two. `capture` takes a `Saved` from an actor, and `writing` encodes that.
`reading` decodes one and fits it to the present definitions, which is where a save is refused. Only then does
`loading` change anything.
"""

from gas._state.saves.actors import load as load
from gas._state.saves.actors import save as save
from gas._state.saves.format import VERSION as VERSION
