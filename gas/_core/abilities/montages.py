"""Timelines of sections and notifies, which need no renderer."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from gas._base.clock import FLICKS, to_flicks
from gas._base.errors import FieldError, UsageError, finite, suggest
from gas._core.abilities.tasks import Delay
from gas._core.abilities.windows import OpenWindow
from gas._core.actor import Actor
from gas._core.listeners import Listeners, Subscription
from gas._definitions.attributes import AttributeSet, Replicated
from gas._definitions.effect import MAX_SECONDS

if TYPE_CHECKING:
    from gas._core.abilities.activation import Activation
    from gas._core.system import AbilitySystem


@attrs.frozen
class Montage:
    """An animation's timeline with named moments, for `Ability.play`. It needs no renderer."""

    name: str
    length: float
    """Its length in seconds."""
    notifies: dict[str, float] = attrs.field(factory=dict, hash=False)
    """Moments that an ability can wait for, by name, in seconds from the start."""
    sections: dict[str, float] = attrs.field(factory=dict, hash=False)
    """When each section begins, by name, in seconds from the start. A section lasts until the next begins."""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise FieldError("name", f"a montage needs a name, not {self.name!r}")
        if not 0 < finite("a montage's length", self.length) <= MAX_SECONDS:
            raise FieldError("length", f"this must be above 0 seconds, not {self.length:g}")
        for field, moments in (("notifies", self.notifies), ("sections", self.sections)):
            for name, at in moments.items():
                if not 0 <= finite(name, at) <= self.length:
                    raise FieldError(field, f"{name!r} is at {at:g} s, and the montage lasts {self.length:g}")

    def span(self, section: str | None = None) -> tuple[float, float]:
        """Return the start and the end of a section, or of the whole montage, in seconds."""
        if section is None:
            return 0.0, self.length
        if section not in self.sections:
            raise UsageError(f"{self.name!r} has no section {section!r}{suggest(section, self.sections)}")
        start = self.sections[section]
        return start, min((at for at in self.sections.values() if at > start), default=self.length)


@attrs.frozen
class Performance:
    """One playing of a montage, as it replicates."""

    name: str
    length: float = attrs.field(repr=False)
    start: float = attrs.field(repr=False)
    end: float = attrs.field(repr=False)
    rate: float = attrs.field(repr=False)
    began: int = attrs.field(repr=False)
    """On the owner's timeline, where it is the same in the client's prediction and on the server."""
    late: int = attrs.field(repr=False, eq=False)
    """By how much the world's clock was ahead of that, so that others see the montage from its start."""


class Progress(NamedTuple):
    name: str
    position: float
    """Seconds into the montage."""
    length: float


class _Showing(Replicated[Performance | None]):
    def _trace(self, actor: Actor, old: Performance | None, new: Performance | None, cause: str) -> None:
        undone = old is not None and new is not None and new.began < old.began
        if new is not None and not undone:
            seconds = round((new.end - new.start) / new.rate, 6)
            actor.runtime.emit("montage.play", actor, new.name, seconds=seconds)
        elif old is not None:
            actor.runtime.emit("montage.stop", actor, old.name)


class Animation(AttributeSet):
    """The attribute set that lets an actor play montages. It shows one at a time, the newest."""

    _montage: Replicated[Performance | None] = _Showing(None, transient=True)

    _started: Performance | None = None
    _stopped: Performance | None = None
    """On the owner's client, what has started and stopped outside any window, ahead of the server's word."""

    @staticmethod
    def playing(actor: AbilitySystem) -> Progress | None:
        """Return the `name`, `position` and `length` of the montage that the actor shows on this machine, or None."""
        animation = actor.attributes(Animation)
        if animation is None or (shown := animation._newest()) is None or shown == animation._stopped:
            return None
        elapsed = actor._actor.runtime.clock.now - shown.began - (0 if actor.is_local else shown.late)
        position = shown.start + max(0, elapsed) / FLICKS * shown.rate
        return Progress(shown.name, position, shown.length) if position < shown.end else None

    def _newest(self) -> Performance | None:
        return max(filter(None, (self._montage, self._started)), key=lambda it: it.began, default=None)


class Playing(Subscription):
    """A montage that `Ability.play` has started. Await it for its end. It stops with its ability, or on `cancel`."""

    __slots__ = ("_activation", "_began", "_montage", "_shown")

    def __init__(self, activation: Activation, montage: Montage, rate: float, section: str | None) -> None:
        owner = activation.actor
        if not isinstance(montage, Montage):
            raise UsageError(f"expected a gas.Montage, not {montage!r}")
        if not 1e-3 <= finite("a montage's rate", rate) <= 1e3:
            raise UsageError(f"a montage's rate is from 0.001 to 1000, not {rate:g}")
        if (animation := owner.attributes.find(Animation)) is None:
            raise UsageError(f"{owner.name} cannot play {montage.name!r}; give it the set gas.Animation")
        self._activation, self._montage = activation, montage
        self._began = self._now()
        now = self._began + activation.clock.skipped
        late = owner.runtime.clock.now - now
        self._shown = Performance(montage.name, montage.length, *montage.span(section), rate, now, late)
        super().__init__(owner.runtime, Listeners(), self.cancel)
        owner.report_call("play", montage.name)
        if not self._show(self._shown) and owner.is_local:
            animation._started = self._shown

    def __await__(self) -> Generator[Any, Any, None]:
        return self._until(self._shown.end).__await__()

    async def notify(self, name: str) -> None:
        """Wait for a notify. It opens a prediction window, which lasts until the next wait."""
        montage, shown, owner = self._montage, self._shown, self._activation.actor
        within = [it for it, at in montage.notifies.items() if shown.start <= at <= shown.end]
        if name not in within:
            raise UsageError(f"this part of {montage.name!r} has no notify {name!r}{suggest(name, within)}")
        await self._until(montage.notifies[name])
        await OpenWindow(self._activation)
        owner.runtime.emit("montage.notify", owner, name, montage=montage.name)

    def cancel(self) -> None:
        """Stop showing the montage."""
        owner, shown, playing = self._activation.actor, self._shown, self.active
        super().cancel()
        animation = owner.attributes.find(Animation)
        if playing and owner.alive and animation is not None and self._due(shown.end) > self._now():
            if animation._newest() == shown and (not self._show(None) or animation._started == shown):
                animation._stopped = shown

    def _show(self, shown: Performance | None) -> bool:
        owner = self._activation.actor
        allowed = owner.write_refusal() is None
        if allowed:
            owner.attributes.set_field(Animation._montage, shown)
        return allowed

    def _now(self) -> int:
        """The moment that the ability's schedule has reached, even if the server had to wait for a key."""
        return self._activation.clock.elapsed - (self._activation.body.debt or 0)

    def _due(self, position: float) -> int:
        return self._began + to_flicks((position - self._shown.start) / self._shown.rate)

    def _until(self, position: float) -> Delay:
        self._activation.actor.report_call("wait", position)
        return Delay(max(0, self._due(position) - self._now()))
