"""What a client and the server say to each other, before it becomes bytes."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from gas._core.abilities.ability import Ability
from gas._core.actor import Actor
from gas._core.cues.cue import Cue
from gas._core.draws import Draws
from gas._core.keys import Label, Origin
from gas._definitions.events import Event

# Commands, from the client. They hold only ids, names and encoded values, for the server trusts none of
# them. A key of 0 is no key. An activation is named by the three parts of its origin.
#
# A start, a cancel or an event that a listener asked for within a window has no key of its own, and is `under` that
# window's. The server runs it at the end of the window, unless a listener there has asked for the same.

DROPPED = "dropped"
"""Why a key is rejected that the server had not run when the connection was lost."""


class Sync(NamedTuple):
    """Asks only to be acknowledged."""


class Start(NamedTuple):
    key: int
    actor: int
    ability: str
    grant: int
    by_input: bool
    under: int = 0


class Cancel(NamedTuple):
    key: int
    actor: int
    ability: str
    grant: int
    under: int = 0


class Window(NamedTuple):
    key: int
    actor: int
    origin: int
    ability: str
    occurrence: int
    ordinal: int
    data: object
    seen: int = 0
    """With data: the time of the world that the client was showing. 0 is the command's own time."""


class SendEvent(NamedTuple):
    key: int
    actor: int
    tag: str
    payload: object
    source: int
    target: int
    magnitude: float
    under: int = 0


class InputChange(NamedTuple):
    actor: int
    name: str
    down: bool


class Abandon(NamedTuple):
    """The client's copy of an ability is over, so the server need not wait for its keys."""

    actor: int
    origin: int
    ability: str
    occurrence: int
    until: int = 0
    """If given, the copy goes on, and only the keys up to this ordinal were lost with the connection."""


class Steer(NamedTuple):
    """The stick and the view, which hold until the next. So one command stands for any number of like moves."""

    actor: int
    steering: int


class Moment(NamedTuple):
    """Opens a key for what the passing of time has set off: a move into a volume, or something that has ended."""

    key: int
    actor: int
    cause: str = ""
    """The effect or ability that reacts to an end. A move has none."""


class CommitFailed(NamedTuple):
    """The client has predicted that a `commit` fails under this key, so the same failure is no rejection."""

    under: int


class Draw(NamedTuple):
    """Which seed an ability has used under this key, where that depended on a key with no verdict yet."""

    under: int
    ability: str
    seed: int


Command: TypeAlias = (
    Sync | Start | Cancel | Window | SendEvent | InputChange | Abandon | Steer | Moment | CommitFailed | Draw
)

Asked: TypeAlias = Start | Cancel | SendEvent
Remark: TypeAlias = CommitFailed | Draw | Asked
"""With an `under`, these say more of what the client did under an earlier command's key."""

# Notices, from the server. They travel in order with the state that they belong to.


class Verdict(NamedTuple):
    key: int
    reason: str | None = None
    """None confirms the key."""
    detail: str = ""


class CuePlayed(NamedTuple):
    cue: Cue
    label: Label | None
    """For the player in whose window it was played."""


class Started(NamedTuple):
    """The server started an ability of which the owner runs a copy, unless the client has predicted it."""

    actor: Actor
    origin: Origin
    grant: int
    event: Event | None


class WasCancelled(NamedTuple):
    actor: Actor
    origin: Origin
    reason: str
    names: Actor | None = None
    """On the server, the actor whose name is in the reason."""


class Heard(NamedTuple):
    """An event woke the server's copy of an ability. The client skips it if it woke the client's copy too."""

    actor: Actor
    origin: Origin
    label: Label | None
    event: Event


class Refused(NamedTuple):
    """The answer to a request that had no key, or a rejection outside any window."""

    actor: Actor
    ability: type[Ability]
    reason: str
    detail: str


class RanKeyless(NamedTuple):
    """The server has run a window without waiting any longer for its key."""

    actor: Actor
    origin: Origin
    ordinal: int


class Ahead(NamedTuple):
    """A key had to wait for its window, since the server's copy of the ability is behind the client's."""

    actor: Actor
    origin: Origin
    ordinal: int
    flicks: int


class Drew(NamedTuple):
    """The seeds that an ability has now used."""

    actor: Actor
    ability: type[Ability]
    draws: Draws


Notice: TypeAlias = CuePlayed | Started | WasCancelled | Heard | Refused | RanKeyless | Ahead | Drew
