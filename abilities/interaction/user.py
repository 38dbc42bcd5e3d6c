"""The data of one interactor that every stage reads."""

from __future__ import annotations

from typing import Protocol

import gas
from abilities.interaction.listeners import Listeners
from abilities.interaction.request.messages import Step, UseAnswer
from abilities.interaction.request.statistics import InteractorStatistics
from abilities.interaction.settings import InteractorSettings


class _Interactor(Protocol):
    @property
    def owner(self) -> gas.AbilitySystem: ...
    @property
    def settings(self) -> InteractorSettings: ...


class UserState:
    """One user's settings, replicated fields, statistics and step listeners. It leads to no stage."""

    def __init__(
        self,
        interactor: _Interactor,
        epoch_field: gas.Replicated[int],
        answers_field: gas.Replicated[tuple[UseAnswer, ...]],
        used_up_field: gas.Replicated[float | None],
    ) -> None:
        self.user = interactor.owner
        self.epoch_field, self.answers_field = epoch_field, answers_field
        self.used_up_field = used_up_field
        self.statistics = InteractorStatistics()
        self.steps: Listeners[Step] = Listeners()
        self._interactor = interactor

    @property
    def settings(self) -> InteractorSettings:
        return self._interactor.settings

    @property
    def epoch(self) -> int:
        """Goes up when the user's pawn or connection changes, so the server can refuse a request made before that."""
        return self.user[self.epoch_field]
