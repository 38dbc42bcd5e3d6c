"""An actor's state as plain data, as one audience may see it. Replication, prediction and saves all use it.

Each part of an actor writes its share in `capture`, and reads it back in `restore`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from gas._core.cues.cue import Cue
from gas._core.effects.spec import Spec
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.effect import Numbers
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.keys import Origin


GrantId: TypeAlias = "tuple[type[Ability], int]"


class Audience(NamedTuple):
    owner: bool
    """It is told of grants, running abilities, effects and owner-only values. It works out current values, tags and
    cues from those, so it is not told them."""
    effects: bool
    secrets: frozenset[Member[Any]] = frozenset()
    """On a client, the values that the rules of visibility keep from it."""

    def is_told(self, member: Member[Any]) -> bool:
        return (self.owner or not member.owner_only) and member._original not in self.secrets


EVERYTHING = Audience(owner=True, effects=True)


class Untold(Numbers):
    """The numbers of an effect that is only shown: its duration. The rest may come from owner-only attributes."""

    __slots__ = ()


class EffectRecord(NamedTuple):
    spec: Spec
    numbers: Numbers
    stacks: int
    inhibited: bool
    end: int | None
    tick: int | None
    """When its next period falls, for an audience that runs its periods."""
    on_timeline: bool
    """Whether those two times are on its owner's timeline, rather than the world's clock."""
    origin: Origin | None
    fixed: bool = False
    sent_end: int | None = None
    """On a client, `end` as the server has it."""
    revoked: int = 0
    """A bit for each ability that it granted and that was revoked since."""


class RunningRecord(NamedTuple):
    number: int
    tags: tuple[Tag, ...]
    cues: tuple[Cue, ...]
    effects: tuple[int, ...]


class GrantRecord(NamedTuple):
    level: float
    input: str | None
    source: object
    given: bool
    """Whether anything other than an effect or an ability set has granted it."""
    generation: int
    sets: int = 0
    """How many ability sets have."""


class State(NamedTuple):
    """Every part is a dict of values that do not change, so that one loop finds what differs."""

    sets: dict[type[AttributeSet], bool]
    bases: dict[Member[Any], Any]
    """One that is absent is its default."""
    shown: dict[Member[Any], float]
    """Current values that differ from their bases. Empty for the owner, who works them out."""
    tags: dict[str, int]
    """By key, the counts that `effects` and `running` do not account for. So too `cues`."""
    cues: dict[str, Cue]
    effects: dict[int, EffectRecord]
    running: dict[Origin, RunningRecord]
    grants: dict[GrantId, GrantRecord]

    @classmethod
    def empty(cls) -> State:
        return cls({}, {}, {}, {}, {}, {}, {}, {})
