"""The attribute set that lets an actor use things, and the front over its four stages."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import Self

import gas
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.focus.focus import Focus
from abilities.interaction.focus.prompt import Prompt
from abilities.interaction.listeners import Listeners, Listening
from abilities.interaction.request import checks
from abilities.interaction.request.client import Requests
from abilities.interaction.request.messages import Step, UseAnswer
from abilities.interaction.request.reasons import Reason
from abilities.interaction.request.server import Judge
from abilities.interaction.request.statistics import Statistics
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.interactable import Interactable
from abilities.interaction.trigger.controls import Controls
from gas.scene import Scene
from gas.scene.vectors import Vec3


class Interactor(gas.AttributeSet):
    """Its parts are made on first use, so each machine has only those of the sides that it plays."""

    settings = gas.Replicated(InteractorSettings(), owner_only=True)
    epoch = gas.Replicated(0, owner_only=True, transient=True)
    answers: gas.Replicated[tuple[UseAnswer, ...]] = gas.Replicated((), owner_only=True, transient=True)

    cursor: Vec3 | None = None
    """A unit direction from the eye, for a game with a pointer. With None, it is the crosshair."""

    @classmethod
    def of(cls, actor: gas.AbilitySystem) -> Self:
        found = actor.attributes(cls)
        if found is None:
            raise gas.UsageError(f"{actor.name} has no Interactor; give it the ability set INTERACTION")
        return found

    @property
    def prompt(self) -> Prompt:
        return self.focus.prompt

    def on_prompt(self, callback: Callable[[Prompt], object]) -> Listening:
        """Hear each new packet, where she plays."""
        return self._prompts.add(callback)

    def on_step(self, callback: Callable[[Step], object]) -> Listening:
        """Hear the steps of her requests that this machine takes."""
        return self._steps.add(callback)

    def use(self, target: gas.AbilitySystem, option: str | None = None, gesture: str = "") -> Reason | None:
        """Ask for the option of that name, or the first that can be used, with no focus or key.

        It gives the reason if nothing was sent. A hold runs to its end, or until `stop`. A call from inside
        another request's step is made after that step, and gives None.
        """
        user, scene = self.owner, Scene.of(self.owner)
        if scene.part(Hooks).puts_off_request(partial(self.use, target, option, gesture)):
            return None
        pawn = scene.pawn(user) if user.alive and user.is_local else None
        if pawn is None:
            return self.requests.refuse("not replicated")
        interactable = target.attributes(Interactable)
        if interactable is None or not target.alive or interactable.owner in (user, pawn.actor):
            return self.requests.refuse("invalid target")
        query = interactable.query(user, pawn)
        options = [it for it in interactable.offered(query) if option in (None, it.name)]
        if not options:
            return self.requests.refuse("not usable")
        chosen = checks.first_usable(query, options)
        return self.requests.send(query, chosen, gesture or next(iter(chosen.trigger.gestures), ""))

    def stop(self) -> None:
        """End her request: as a release where she plays, and as an interruption on a dedicated server."""
        hooks = Scene.of(self.owner).part(Hooks)
        if hooks.puts_off_request(self.stop):
            return
        if self.owner.is_local:
            self.requests.feed("end")
        elif self.owner.is_authority and self.judge.session is not None:
            with hooks.step():
                self.judge.session.cancel("interrupted")

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics()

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
    def judge(self) -> Judge:
        return Judge(self)

    @cached_property
    def _prompts(self) -> Listeners[Prompt]:
        return Listeners()

    @cached_property
    def _steps(self) -> Listeners[Step]:
        return Listeners()

    def _tell(self, step: Step) -> None:
        self._steps.tell(step)
