"""The arbiter that comes with the kit. Its base class is in `target.interactable`."""

from __future__ import annotations

import gas
from abilities.interaction.request.reasons import Outcome
from abilities.interaction.target.interactable import Arbiter, Query


class QueueLock(Arbiter):
    """One user at a time, in the order in which they asked. Each has `patience` seconds to take a turn."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.holder: gas.AbilitySystem | None = None
        self.waiting: list[gas.AbilitySystem] = []
        self._turn_began = 0.0

    def allows(self, query: Query) -> bool:
        user, now = query.user, query.user.world.time
        self._turn_began = min(self._turn_began, now)  # the load of a world may have set the clock back
        self.waiting = [each for each in self.waiting if each.alive]
        while self.holder is None and self.waiting and now > self._turn_began + self.patience:
            del self.waiting[0]
            self._turn_began += self.patience
        if user not in self.waiting:
            self.waiting.append(user)
        if self.holder is not None or self.waiting[0] is not user:
            return False
        self.holder = self.waiting.pop(0)
        return True

    def ended(self, query: Query, outcome: Outcome) -> None:
        self.holder, self._turn_began = None, query.user.world.time
