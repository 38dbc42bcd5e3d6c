"""What the server checks on every tick of a hold."""

from __future__ import annotations

from collections.abc import Callable

from abilities.interaction.profiling import timed
from abilities.interaction.request import checks
from abilities.interaction.request.reasons import Reason
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.interactable import Interactable, Query
from attributes import Tags
from gas.scene import Pawn, Scene


class HoldCheck:
    """Over one hold. `tick_offset` gives each player ticks of her own for sight, so that holds do not all trace at once."""

    def __init__(self, query: Query, pawn: Pawn, settings: InteractorSettings, tick_offset: int) -> None:
        self.paused = False
        self._user, self._pawn, self._settings = query.user, pawn, settings
        self._target, self._actor = query.interactable, query.target
        self._thing, rules, tick = self._target.thing, self._target.settings, Scene.of(query.user).tick
        self._gated = bool(rules.required_tags or rules.excluded_tags)
        self._tolerance = checks.tolerance(self._target, settings)
        self._fixed_anchor = not rules.anchor_actor and not isinstance(self._thing, Pawn)
        self._places: object = None
        self._sight_ticks = max(1, round(settings.sight_interval / tick))
        self._ticks = round(query.user.world.time / tick) + tick_offset

    @timed("hold tick")
    def fault(self) -> Reason | None:
        """State, tags and range, and on some ticks sight. The range is the same while neither of them moves."""
        target, user, pawn, thing = self._target, self._user, self._pawn, self._thing
        if not target.present:
            return "target lost"
        if pawn.controller is not user or user.has_tag(Tags.DEAD):
            return "interactor lost"
        state = self._actor[Interactable.state]
        self.paused = state == "paused"
        if state != "active" and not self.paused:
            return "not usable"
        if self._gated and checks.gated(target, user):
            return "tag gated"
        places = (pawn.position, thing.position, thing.rotation)
        if places != self._places or not self._fixed_anchor:
            self._places = places
            if checks.out_of_range(target.query(user, pawn), self._tolerance):
                return "out of range"
        self._ticks += 1
        if self._ticks % self._sight_ticks == 0 and checks.out_of_sight(
            target.query(user, pawn), self._settings
        ):
            return "no line of sight"
        return None


class HoldMonitor:
    """One for the server. It checks the holds that sleep until their time is up, far cheaper than waking each."""

    def __init__(self, scene: Scene) -> None:
        self._checks: dict[Callable[[], object], None] = {}
        scene.on_tick(self._tick)

    def add(self, check: Callable[[], object]) -> None:
        self._checks[check] = None

    def discard(self, check: Callable[[], object]) -> None:
        self._checks.pop(check, None)

    def _tick(self) -> None:
        for check in tuple(self._checks):
            check()
