"""The attribute set that lets an actor use things, and the assembly of its stages."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import gas
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.focus.focus import Focus
from abilities.interaction.focus.prompt import Prompt
from abilities.interaction.listeners import Listeners, Listening
from abilities.interaction.request import checks
from abilities.interaction.request.client import Requests
from abilities.interaction.request.messages import Step, UseAnswer
from abilities.interaction.request.reasons import Reason
from abilities.interaction.request.server import RequestValidator
from abilities.interaction.request.statistics import InteractorStatistics
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.interactable import Interactable
from abilities.interaction.target.options import offered
from abilities.interaction.trigger.controls import Controls
from abilities.interaction.user import UserState
from gas.scene import Scene
from gas.scene.vectors import Vec3


class Interactor(gas.AttributeSet):
    """The attribute set that lets an actor use things: its settings, prompt and requests. `INTERACTION` gives it."""

    settings = gas.Replicated(InteractorSettings(), owner_only=True)

    _epoch = gas.Replicated(0, owner_only=True, transient=True)
    _answers: gas.Replicated[tuple[UseAnswer, ...]] = gas.Replicated((), owner_only=True, transient=True)
    _used_up: gas.Replicated[float | None] = gas.Replicated(None, transient=True)
    """When it joined the last use whose deed took the target's set away, and with it the field for its events."""

    cursor: Vec3 | None = None
    """A unit direction from the eye, for a game with a pointer. With None, it is the crosshair."""

    @property
    def prompt(self) -> Prompt:
        """Everything that the UI draws. Read it on the owner's machine."""
        return self._parts.focus.prompt

    @property
    def statistics(self) -> InteractorStatistics:
        """What this machine has counted of the user's requests."""
        return self._parts.state.statistics

    def on_prompt(self, callback: Callable[[Prompt], object]) -> Listening:
        """On the owner, call back with each new prompt, until `cancel()` is called on the result."""
        return self._parts.prompts.add(callback)

    def on_step(self, callback: Callable[[Step], object]) -> Listening:
        """Call back with each step that a request takes here, until `cancel()` is called on the result."""
        return self._parts.state.steps.add(callback)

    def use(self, target: gas.AbilitySystem, option: str | None = None, gesture: str = "") -> Reason | None:
        """Ask to use a target's option of this name, or the first usable one. It needs no focus, so it suits a bot.

        It gives the reason if nothing was sent. A hold runs to its end, or until `stop`. A call from inside
        another request's step is made after that step, and gives None.
        """
        user, scene, requests = self.owner, Scene.of(self.owner), self._parts.requests
        if not isinstance(target, gas.AbilitySystem):
            raise gas.UsageError(f"a target is an actor, such as `interactable.owner`, not {target!r}")
        if target.world is not user.world:
            raise gas.UsageError(f"{target.name} is of another world or machine than {user.name}")
        if not isinstance(option, str | None):
            raise gas.UsageError(f"an option is asked for by its name, not as {option!r}")
        if scene.part(Hooks).defers_request(partial(self.use, target, option, gesture)):
            return None
        pawn = scene.pawn(user) if user.alive and user.is_local else None
        if pawn is None:
            return requests.refuse("not replicated")
        interactable = target.attributes(Interactable)
        if interactable is None or not interactable.present or interactable.owner in (user, pawn.actor):
            return requests.refuse("invalid target")
        query = interactable.query(user, pawn)
        options = [it for it in offered(query) if option in (None, it.name)]
        if not options:
            return requests.refuse("not usable", interactable)
        chosen = checks.first_usable(query, options)
        return requests.send(query, chosen, gesture or next(iter(chosen.trigger.gestures), ""))

    def stop(self) -> None:
        """End the running request: as a release on the owner, and as an interruption on a dedicated server."""
        hooks = Scene.of(self.owner).part(Hooks)
        if hooks.defers_request(self.stop):
            return
        if self.owner.is_local:
            self._parts.requests.feed("end")
        elif self.owner.is_authority and (session := self._parts.validator.session) is not None:
            with hooks.step():
                session.cancel("interrupted")

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self, UserState(self, Interactor._epoch, Interactor._answers, Interactor._used_up))


class Parts:
    """Builds one interactor's stages and connects them. Only `Interactor` and its abilities use it.

    Each stage is built on first use, so a client has no validator and a dedicated server has no focus.
    """

    def __init__(self, interactor: Interactor, state: UserState) -> None:
        self.state = state
        self.prompts: Listeners[Prompt] = Listeners()
        self._interactor = interactor

    @cached_property
    def requests(self) -> Requests:
        return Requests(self.state, on_resolved=lambda: self.focus.refresh())

    @cached_property
    def focus(self) -> Focus:
        return Focus(self.state, self.requests, self.prompts, cursor=lambda: self._interactor.cursor)

    @cached_property
    def controls(self) -> Controls:
        return Controls(self.focus, self.requests, use=self._interactor.use)

    @cached_property
    def validator(self) -> RequestValidator:
        return RequestValidator(self.state, answer_locally=lambda answer: self.requests.hear(answer))


def parts_of(actor: gas.AbilitySystem) -> Parts:
    return Interactor.of(actor)._parts


def has_used_up(user: gas.AbilitySystem, joined: float) -> bool:
    """Whether the use that the user joined at that time completed, by taking its target's `Interactable` away."""
    return user.has_attributes(Interactor) and user[Interactor._used_up] == joined
