"""The server's checks on every tick of a hold.

Waking a coroutine on each tick costs more than the checks do. So the ability of a plain timed hold sleeps until
its time is up, and the one `HoldMonitor` runs the checks of all such holds from a single tick callback.
"""

from __future__ import annotations

from collections.abc import Callable

from abilities.interaction.profiling import timed
from abilities.interaction.request import checks
from abilities.interaction.request.reasons import Reason
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.interactable import Interactable, Query, actions_of
from attributes import Tags
from gas.scene import Pawn, Scene


class HoldCheck:
    """Whether one hold may go on. `tick_offset` puts different users' sight traces on different ticks."""

    def __init__(
        self, query: Query, option: str, pawn: Pawn, settings: InteractorSettings, tick_offset: int
    ) -> None:
        self.paused = False
        self._user, self._pawn, self._settings = query.user, pawn, settings
        self._target, self._actor = query.interactable, query.target
        self._option, self._actions = option, actions_of(self._target)
        self._thing, rules, tick = self._target.thing, self._target.settings, Scene.of(query.user).tick
        self._gated = bool(rules.required_tags or rules.excluded_tags)
        self._tolerance = checks.tolerance(self._target, settings)
        self._fixed_anchor = not rules.anchor_actor and not isinstance(self._thing, Pawn)
        self._places: object = None
        self._sight_ticks = max(1, round(settings.sight_interval / tick))
        self._ticks = round(query.user.world.time / tick) + tick_offset

    @timed("hold tick")
    def fault(self) -> Reason | None:
        """Why the hold must end, or None. Range is checked only after a move, and sight every `sight_interval`."""
        target, user, pawn, thing = self._target, self._user, self._pawn, self._thing
        if not target.present:
            return "target lost"
        if pawn.controller is not user or user.has_tag(Tags.DEAD):
            return "interactor lost"
        state = self._actor[Interactable.state]
        self.paused = state == "paused"
        if (state != "active" and not self.paused) or self._option in self._actions.own_states():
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
    """Runs the checks of the server's sleeping holds, on each tick."""

    recorded_as = "abilities.interaction.request.watch:Vigil"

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
