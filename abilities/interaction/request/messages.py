"""What crosses the network for a request, and the steps that each machine reports."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import attrs

import gas
from abilities.interaction.request.reasons import GaugeStop, Outcome, Reason
from gas.scene.vectors import Vec3


@attrs.frozen
class UseRequest:
    """The data of `Interact`'s second prediction window. An actor that is gone arrives as None."""

    serial: int
    epoch: int
    pawn: gas.AbilitySystem | None
    target: gas.AbilitySystem | None
    option: str
    gesture: str
    origin: Vec3
    direction: Vec3
    """This and `origin` only feed a statistic."""


InputKind: TypeAlias = Literal["press", "release", "end", "lost"]
"""`lost` ends a request whose target has left its owner's view."""


@attrs.frozen
class UseInput:
    """A press or a release for the trigger of a request that is running, or the request to end it."""

    serial: int
    kind: InputKind


@attrs.frozen
class UseAnswer:
    """An outcome, or with none, the acknowledgement of a hold. A rejection travels as the key's verdict."""

    serial: int
    outcome: Outcome | None
    reason: Reason = "none"
    hold_time: float = 0


StepKind: TypeAlias = Literal[
    "predicted start", "validate", "rejected", "began", "acknowledged", "ended", "predicted end", "resolved"
]


class Step(NamedTuple):
    """One step that a request to use a target has taken on this machine, as `Interactor.on_step` reports it."""

    kind: StepKind
    serial: int
    """The number of the request, which all its steps share."""
    outcome: Outcome | None = None
    reason: Reason | None = None
    stop: GaugeStop | None = None
    """For a `predicted end`, why the gauge stopped."""
