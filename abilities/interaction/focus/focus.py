"""The target and the option that the use key would act on, and the prompt that shows them.

The work comes at three rates. `scan` detects and chooses a target, on the detection timer. `refresh` asks that
target again for its options and conditions, after a press or an outcome. `tick` only updates progress and
anchors. Each ends by publishing the prompt, if it has changed.

When the focus moves, the old target gets `LOST`, then the new one gets `FOUND`, and then the UI is told.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import gas
from abilities.interaction.focus.choice import choose
from abilities.interaction.focus.detection import detect, pointed_at
from abilities.interaction.focus.prompt import Marker, Prompt, status_of, widget_for
from abilities.interaction.listeners import Listeners
from abilities.interaction.profiling import timed
from abilities.interaction.request import checks
from abilities.interaction.request.client import Requests
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.interactable import Failure, Interactable, Option, Query
from abilities.interaction.target.options import offered
from abilities.interaction.trigger.gauge import Gauge
from abilities.interaction.user import UserState
from attributes import Tags
from gas.scene import Pawn, Scene
from gas.scene.vectors import Vec3


class Selection(NamedTuple):
    query: Query
    option: Option
    blocked: Failure | None
    options: list[Option]


class Focus:
    def __init__(
        self,
        state: UserState,
        requests: Requests,
        prompts: Listeners[Prompt],
        cursor: Callable[[], Vec3 | None],
    ) -> None:
        self.selection: Selection | None = None
        self.prompt = Prompt()
        self._state, self._requests, self._prompts, self._cursor = state, requests, prompts, cursor
        self._user = state.user
        self._scene = Scene.of(self._user)
        self._detected: list[Interactable] = []
        self._marked: list[Interactable] = []
        self._cycled_to: str | None = None

    @property
    def target(self) -> Interactable | None:
        return self.selection.query.interactable if self.selection else None

    @timed("detect")
    def scan(self) -> None:
        """Detect and choose. While the gauge runs, its target keeps the focus wherever the user looks."""
        pawn, settings = self._pawn(), self._state.settings
        found = detect(self._user, pawn, settings, self._cursor()) if pawn else []
        found = [it for it in found if it.distance <= it.query.interactable.settings.attention]
        options = {it.id: offered(it.query) for it in found}
        found = [it for it in found if options[it.id]]
        self._detected = [it.query.interactable for it in found]
        usable = [it for it in found if widget_for(it.query, options[it.id]) != "none"]
        winner, gauge = choose(usable or found, settings.choice, settings.close), self._gauge()
        self._focus_on(gauge.target if gauge else winner.query.interactable if winner else None)

    def refresh(self) -> None:
        """Ask the focused target again, with no new detection."""
        self._focus_on(self.target)

    def cycle(self) -> None:
        """Select the target's next option."""
        if self.selection is not None and self._gauge() is None:
            options = self.selection.options
            self._cycled_to = options[(options.index(self.selection.option) + 1) % len(options)].name
            self.refresh()

    def clear(self) -> None:
        self._detected = []
        self._focus_on(None)

    def forget(self, actor: gas.AbilitySystem) -> None:
        """The actor is about to despawn, so this is the last moment at which it can hear `LOST`."""
        if self.target is not None and self.target.owner is actor:
            self._marked = [it for it in self._marked if it is not self.target]
            self.selection = None
            actor.send_event(TargetEvents.LOST, source=self._user)
            self._publish()

    def tick(self) -> None:
        """Progress and anchors move on every tick. Nothing else is asked again, unless the target has gone."""
        if self.target is not None and not self.target.present:
            self.refresh()
        elif self.target is not None or self._marked:
            self._publish()

    def points_at(self, target: Interactable) -> bool:
        """Whether the cursor, or else the crosshair, is on that target."""
        user, pawn = self._user, self._scene.pawn(self._user)
        return pawn is not None and pointed_at(user, pawn, self._state.settings, self._cursor()) is target

    def _focus_on(self, target: Interactable | None) -> None:
        old, pawn = self.target, self._pawn()
        if target is not old:
            self._cycled_to = None
        self.selection = None
        if pawn is not None and target is not None and target.present:
            self.selection = self._select(target.query(self._user, pawn))
        queries = (it.query(self._user, pawn) for it in self._detected if pawn and it.present)
        self._marked = [it.interactable for it in queries if widget_for(it, offered(it)) != "none"]
        new = self.target
        if new is not old:
            for told, event in ((old, TargetEvents.LOST), (new, TargetEvents.FOUND)):
                if told is not None:
                    told.owner.send_event(event, source=self._user)
        self._publish()

    def _select(self, query: Query) -> Selection | None:
        """The option in use, or the one that the player cycled to, or else the first that can be used."""
        options, gauge = offered(query), self._gauge()
        if not options:
            return None
        wanted = gauge.option.name if gauge else self._cycled_to
        option = next((it for it in options if it.name == wanted), None)
        option = option or checks.first_usable(query, options)
        return Selection(query, option, checks.blocked(query, option, self._state.settings), options)

    def _publish(self) -> None:
        prompt = Prompt(markers=tuple(Marker(it.owner, it.anchor) for it in self._marked if it.present))
        if self.selection is not None and self.selection.query.interactable.present:
            (query, option, blocked, options), gauge = self.selection, self._gauge()
            target = query.interactable
            statuses = tuple(status_of(target, it) for it in options)
            state = statuses[options.index(option)].state
            prompt = prompt._replace(
                target=query.target,
                text=option.prompt,
                trigger=option.trigger.kind,
                anchor=target.anchor,
                state=target.state if state == "awake" else state,
                widget=widget_for(query, options),
                blocked=blocked,
                gauge=gauge is not None,
                progress=gauge.progress.fraction if gauge else self._others_progress(target),
                actions=tuple(it.prompt for it in options),
                statuses=statuses,
            )
        if prompt != self.prompt:
            self.prompt = prompt
            self._prompts.notify(prompt)

    def _others_progress(self, target: Interactable) -> float:
        """The replicated progress, unless it is only this user's own hold, which has already ended here."""
        only_own = target.slots and all(slot.user is self._user for slot in target.slots)
        return 0 if only_own else target.progress

    def _gauge(self) -> Gauge | None:
        """The gauge that the UI shows, if a timed request is open."""
        pending = self._requests.open
        return pending.gauge if pending and pending.gauge.showing and not pending.gauge.instant else None

    def _pawn(self) -> Pawn | None:
        user = self._user
        return self._scene.pawn(user) if user.alive and not user.has_tag(Tags.DEAD) else None
