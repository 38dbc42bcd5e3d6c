"""Turning in place. It works on yaw curves and never on a pose, so a server can run it too."""

from __future__ import annotations

from typing import NamedTuple

from cues.blending import approach
from cues.cycles import Turn, Turns
from cues.settings import TurnSettings
from gas.scene.vectors import wrap


class Turning(NamedTuple):
    yaw: float
    """The actor's."""
    lag: float = 0.0
    """The root's yaw is the actor's less this."""
    turns: Turns | None = None
    turn: Turn | None = None
    part: float = 0.0
    began: bool = False
    """The turn was picked in this step."""


def turn_in_place(
    settings: TurnSettings, turns: Turns | None, state: Turning, yaw: float, seconds: float
) -> Turning:
    """`turns` are those of the stance, or None while the figure is in the air, accelerating or prone."""
    if turns is None:
        return Turning(yaw, approach(state.lag, 0, settings.recovery * seconds))
    lag = state.lag + wrap(yaw - state.yaw)
    turn, part, to_come = state.turn if state.turns is turns else None, state.part, 0.0
    if turn is not None:
        part = min(1.0, part + seconds / turn.length)
        lag -= turn.angle * (turns.yaw(part) - turns.yaw(state.part))
        to_come = turn.angle * (1 - turns.yaw(part))
    lag = max(-settings.most_lag, min(settings.most_lag, wrap(lag)))
    if abs(lag - to_come) <= settings.threshold:
        return Turning(yaw, lag, turns, turn, part) if state.part < 1 and turn else Turning(yaw, lag)
    if abs(lag) <= settings.threshold:  # the actor has come back, so the rest of the turn would overshoot
        return Turning(yaw, lag)
    sizes = sorted(turns.left if lag > 0 else turns.right, key=lambda it: abs(it.angle))
    chosen = next((it for it in sizes if abs(it.angle) >= abs(lag)), sizes[-1])
    if chosen is turn and abs(lag) > abs(turn.angle) and part < 1:  # to start it again would cover no more
        return Turning(yaw, lag, turns, turn, part)
    return Turning(yaw, lag, turns, chosen, _part_at(turns, 1 - lag / chosen.angle), began=True)


def _part_at(turns: Turns, turned: float) -> float:
    """Search the yaw curve for the moment by which this much of the angle has been played."""
    early, late = 0.0, 1.0
    for _ in range(20):
        middle = (early + late) / 2
        early, late = (middle, late) if turns.yaw(middle) < turned else (early, middle)
    return early
