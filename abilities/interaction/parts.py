"""What the stages of one interactor share."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import gas
from abilities.interaction.focus.focus import Focus
from abilities.interaction.focus.prompt import Prompt
from abilities.interaction.listeners import Listeners
from abilities.interaction.request.client import Requests
from abilities.interaction.request.messages import Step, UseAnswer
from abilities.interaction.request.server import RequestValidator
from abilities.interaction.request.statistics import InteractorStatistics
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.trigger.controls import Controls

if TYPE_CHECKING:
    from abilities.interaction.interactor import Interactor


class Parts:
    """A stage is made on first use, so each machine has only those of the sides that it plays."""

    def __init__(
        self,
        interactor: Interactor,
        epoch_field: gas.Replicated[int],
        answers_field: gas.Replicated[tuple[UseAnswer, ...]],
    ) -> None:
        self.interactor, self.user = interactor, interactor.owner
        self.epoch_field, self.answers_field = epoch_field, answers_field
        self.statistics = InteractorStatistics()
        self.prompts: Listeners[Prompt] = Listeners()
        self.steps: Listeners[Step] = Listeners()

    @property
    def settings(self) -> InteractorSettings:
        return self.interactor.settings

    @property
    def epoch(self) -> int:
        return self.user[self.epoch_field]

    @cached_property
    def focus(self) -> Focus:
        return Focus(self)

    @cached_property
    def controls(self) -> Controls:
        return Controls(self)

    @cached_property
    def requests(self) -> Requests:
        return Requests(self)

    @cached_property
    def validator(self) -> RequestValidator:
        return RequestValidator(self)
