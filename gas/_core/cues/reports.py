"""Cues that are sent in short, for each client to play in its own way."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from gas._core.cues.cue import Cue
from gas._core.effects.spec import Context

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem


@attrs.frozen(kw_only=True)
class Report(Context):
    """A one-shot cue with such a context is only sent. It is not traced, and no handler gets it."""

    def receive(self, cue: Cue) -> None:
        """Runs on each client that sees the cue's target. Play here, as local cues, what it stands for."""
        raise NotImplementedError


@attrs.frozen
class SeenWith:
    """Bytes that only a client which sees the actor is sent. Any other reads None in place of the whole."""

    actor: AbilitySystem
    data: bytes = attrs.field(validator=attrs.validators.instance_of(bytes))
