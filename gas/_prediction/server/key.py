"""Keys on the server, which is where verdicts are made."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gas._base.clock import Clock
from gas._base.empty import EMPTY
from gas._core.actor import Actor
from gas._core.draws import Draws
from gas._core.keys import Key, Request
from gas._core.peers import ServerSide
from gas._core.runtime import Runtime
from gas._definitions.events import Event
from gas._prediction.messages import (
    Asked,
    Command,
    CommitFailed,
    Draw,
    Drew,
    Notice,
    Remark,
    SendEvent,
    Start,
    Sync,
    Verdict,
)
from gas._state.codec import Codec

C = TypeVar("C", bound=Command)

_REJECTIONS_KEPT = 1024
_MOST_ASKED = 64


class KeyLedger(ServerSide):
    """One player's keys: the queue of commands that they come in, those that are open, and their verdicts."""

    notify: Callable[[Notice], None]
    """Where notices for the player go."""

    def __init__(self, name: str, seed: int, runtime: Runtime, codec: Codec) -> None:
        super().__init__(name, seed)
        self.runtime, self.codec = runtime, codec
        self.clock = Clock(runtime.fail, runtime.clock.now)
        self.queue: deque[tuple[int, Command]] = deque()
        self.verdicts: list[Verdict] = []
        self.last_key = 0
        """The latest that has come from the client."""
        self.rejections: deque[Verdict] = deque(maxlen=_REJECTIONS_KEPT)
        """The latest, for a client that comes back without having heard them."""
        self._open: list[ServerKey] = []

    def take_due(self, kind: type[C], wanted: Callable[[C], bool]) -> C | None:
        """Take a command out of turn. A key that the client made at this very moment is among those due."""
        for index, (time, command) in enumerate(self.queue):
            if time > self.clock.now:
                break
            if isinstance(command, kind) and wanted(command):
                self.queue[index] = (time, Sync())
                return command
        return None

    def ability_in(self, command: Command) -> Any:
        """The ability that a command names, or None if it names none that the catalog has."""
        return self.codec.catalog._named["ability"].get(getattr(command, "ability", ""))

    def decide(self, key: ServerKey, verdict: Verdict) -> None:
        key.advance("confirm" if verdict.reason is None else "reject")
        self.verdicts.append(verdict)
        if verdict.reason is None:
            key.trace(self.runtime, "key.confirm")
        else:
            self.rejections.append(verdict)
            key.trace(self.runtime, "key.reject", reason=verdict.reason, detail=verdict.detail)

    def accept(self, key: ServerKey) -> ServerKey:
        """Open a key. It is confirmed when the command or the tick is over, unless it has been rejected."""
        self._open.append(key)
        key.trace(self.runtime, "key.open")
        return key

    def turn_down(self, key: ServerKey, reason: str, detail: str = "") -> None:
        if key.state == "open":
            self.accept(key).reject(reason, detail)


class ServerKey(Key):
    peer: KeyLedger
    failure_predicted = False
    """Whether the client has said that its own `commit` failed under this key."""
    asked: tuple[Asked, ...] = ()
    """What the client's listeners asked for under it."""
    _claimed: Mapping[str, int] = EMPTY

    def commit_failed(self, reason: str, detail: str) -> None:
        if self.peer.take_due(CommitFailed, lambda command: command.under == self.id):
            self.failure_predicted = True
        if not self.failure_predicted:
            self.reject(reason, detail)

    def reject(self, reason: str, detail: str = "") -> None:
        if self.id and self.state == "open":
            for name, seed in self.seeds.items():
                self._set_draws(name, self.peer.draws[name].with_unused(seed))
            self.peer.decide(self, Verdict(self.id, reason[:200], detail[:200]))

    def note(self, remark: Remark) -> None:
        """The client has said more of what it did under this key."""
        if isinstance(remark, CommitFailed):
            self.failure_predicted = True
        elif not isinstance(remark, Draw):
            if len(self.asked) < _MOST_ASKED:
                self.asked += (remark,)
        elif self.peer.ability_in(remark) is not None:
            self._claimed = {**self._claimed, remark.ability: remark.seed}

    def requested(self, actor: Actor, request: Request) -> None:
        verb, it = request
        same = (verb, actor.id, it.tag.key if isinstance(it, Event) else (it.rules.name, it.number))
        self._counts[same] = self._counts.get(same, 0) + 1

    def is_done(self, command: Asked) -> bool:
        """Whether a listener on the server has asked for the same. Each request answers for one command."""
        if isinstance(command, SendEvent):
            same: tuple[object, ...] = ("send", command.actor, command.tag.casefold())
        else:
            same = (
                "start" if isinstance(command, Start) else "cancel",
                command.actor,
                (command.ability, command.grant),
            )
        if not self._counts.get(same):
            return False
        self._counts[same] -= 1
        return True

    def _take_seed(self, ability: str) -> int:
        draws = self.peer.draws.get(ability, Draws())
        if claim := self.peer.take_due(Draw, lambda it: (it.under, it.ability) == (self.id, ability)):
            self.note(claim)
        seed = self._claimed.get(ability, draws.next)
        seed = seed if draws.allows(seed) else draws.next
        if self.state == "open":
            self._set_draws(ability, draws.after(seed))
        return seed

    def _set_draws(self, ability: str, draws: Draws) -> None:
        self.peer.draws[ability] = draws
        assert self.actor is not None
        self.peer.notify(Drew(self.actor, self.peer.codec.catalog.find("ability", ability), draws))
