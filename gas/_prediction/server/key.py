"""A key on the server, which is where verdicts are made."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gas._core.actor import Actor
from gas._core.keys import Key, Label
from gas._prediction.messages import CommitFailed, Drew, Verdict

if TYPE_CHECKING:
    from gas._prediction.server.timeline import Timeline


class ServerKey(Key):
    __slots__ = ("failure_predicted",)

    peer: Timeline

    def __init__(
        self, peer: Timeline, id: int, actor: Actor | None, ability: Any, label: Label | None = None
    ) -> None:
        super().__init__(peer, id, actor, ability, label)
        self.failure_predicted = False
        """Whether the client has said that its own `commit` failed under this key."""

    def commit_failed(self, reason: str, detail: str) -> None:
        if self.peer.take_due(CommitFailed, lambda command: command.under == self.id):
            self.failure_predicted = True
        if not self.failure_predicted:
            self.reject(reason, detail)

    def reject(self, reason: str, detail: str = "") -> None:
        if self.id and self.state == "open":
            for name in self._randoms:  # so that the next key draws the same, and burning keys buys no luck
                self._count_draw(name, -1)
            self.peer.decide(self, Verdict(self.id, reason[:200], detail[:200]))

    def _draws_before(self, ability: str) -> int:
        draws = self.peer.draws.get(ability, 0)
        if self.state == "open":
            self._count_draw(ability, 1)
        return draws

    def _count_draw(self, ability: str, by: int) -> None:
        self.peer.draws[ability] = draws = self.peer.draws.get(ability, 0) + by
        assert self.actor is not None
        self.peer.notify(Drew(self.actor, self.peer._codec.catalog.find("ability", ability), draws))
