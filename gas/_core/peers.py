"""What the core asks of prediction, for an actor that a remote player owns.

Such an actor has a peer on two machines. `gas._prediction` implements both: on the server it is the player's
`Timeline`, and on the owner's client the `Predictor`. Every other actor has none.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeVarTuple

from gas._base.clock import Clock
from gas._core.draws import Draws
from gas._core.results import Result
from gas._core.runtime import Runtime
from gas._definitions.effect import Effect
from gas._definitions.events import Event

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation
    from gas._core.abilities.grant import Grant
    from gas._core.abilities.windows import OpenWindow
    from gas._core.actor import Actor
    from gas._core.effects.active import EffectInstance
    from gas._core.keys import Key


Ts = TypeVarTuple("Ts")


class View(NamedTuple):
    """What a client was showing when it made a command, as far back as the server will look."""

    time: int
    """Its own clock."""
    news: int
    """The server's time as of the state, or the poses, that it showed."""


class Peer:
    """What both sides do, each in its own way."""

    lateness = 0
    """On the server, by how much the latest command missed its time."""

    def __init__(self, name: str, seed: int) -> None:
        self.name = name
        """The player's."""
        self.seed = seed
        self.is_away = False
        """Whether the connection has been lost, and the player may yet come back."""
        self.draws: dict[str, Draws] = {}
        """For each ability, the seeds that the server has let it use."""
        self.foreseen: int | None = None
        """While something ends at a moment that both sides know, the key under which it began, or 0."""

    @property
    @abstractmethod
    def time(self) -> int:
        """The time that has passed on the player's timeline. It is the same on both sides."""

    def foresee(self, key: int, end: Callable[[*Ts], object], *arguments: *Ts) -> None:
        """End an effect or an ability that keeps the player's time. `Actor.react` gives a key to what follows."""
        outer, self.foreseen = self.foreseen, key
        try:
            end(*arguments)
        finally:
            self.foreseen = outer

    def clock_for(self, effect: Effect, runtime: Runtime) -> Clock:
        """The clock for an effect that is being applied to one of the player's actors."""
        return runtime.clock

    @abstractmethod
    def began(self, activation: Activation) -> None:
        """Give a new activation its origin."""

    @abstractmethod
    def ended(self, activation: Activation, cancelled: bool, reason: str) -> bool:
        """Its body has ended. Say whether its record goes too."""

    @abstractmethod
    def open_window(self, window: OpenWindow) -> Key | None:
        """Give a later window's key, or None and a promise to call `window.open_late`."""

    @abstractmethod
    def open_moment(self, actor: Actor, cause: str = "") -> Key | None:
        """A key for what a move or a `foreseen` end sets off. Both sides come to it by the timeline."""

    @abstractmethod
    def heard(self, activation: Activation, event: Event) -> bool:
        """An event is about to wake one copy of an ability. Say whether it is news to that copy."""

    @abstractmethod
    def run_period(self, active: EffectInstance, execute: Callable[[EffectInstance], None]) -> None:
        """Run a period that both sides run."""


class ServerSide(Peer):
    disconnect: Callable[[str], None]

    @abstractmethod
    def view(self) -> View:
        """The client's, for the command that is running."""

    @abstractmethod
    def was_shown(self, actor: Actor, news: int) -> bool:
        """Whether the actor is in the client's view, or has left it since the client's news of that time."""

    @abstractmethod
    def rejected(self, activation: Activation, reason: str, detail: str) -> None:
        """An ability has rejected itself outside any window."""

    @abstractmethod
    def early_presses(self, activation: Activation) -> Iterable[object]:
        """The inputs whose presses the owner's copy has taken, and the server's has yet to, oldest first."""

    @abstractmethod
    def forget_window(self, window: OpenWindow) -> None:
        """The ability no longer waits for that window's key."""


class ClientSide(Peer):
    """Each request sends a command. One that is predicted also opens a key, and runs under it."""

    @abstractmethod
    def ask_to_start(self, grant: Grant, by_input: bool, launch: Callable[[], None]) -> Result: ...

    @abstractmethod
    def ask_to_cancel(self, activations: list[Activation]) -> Result: ...

    @abstractmethod
    def ask_to_send(self, actor: Actor, event: Event) -> Result | None:
        """None if the event is not sendable."""

    @abstractmethod
    def pass_input(self, actor: Actor, name: str, down: bool) -> Result: ...

    @abstractmethod
    def declines(self, window: OpenWindow) -> bool:
        """Whether the client leaves this window to the server, as it is away or too far ahead."""
