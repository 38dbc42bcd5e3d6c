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
    """The context of a one-shot cue that each client unpacks for itself. Subclass it, and define `receive`.

    Such a cue is only sent: it is not traced, and no handler gets it.
    """

    def receive(self, cue: Cue) -> None:
        """Override this to play, as local cues, what the report stands for.

        It runs on each client that sees the target.
        """
        raise NotImplementedError


@attrs.frozen
class SeenWith:
    """Bytes in a `Report` that are sent only to clients that see `actor`. Other clients read None in its place."""

    actor: AbilitySystem
    data: bytes = attrs.field(validator=attrs.validators.instance_of(bytes))
