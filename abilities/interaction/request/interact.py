"""The abilities on which requests ride."""

from __future__ import annotations

import gas
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.interactor import Interactor
from abilities.interaction.request.messages import UseAnswer, UseInput, UseRequest
from abilities.interaction.request.session import Session
from abilities.interaction.tags import InteractionTags
from attributes import Tags
from gas.scene import Avatar, Scene


class _Carrier(gas.Ability):
    """Takes one message from the player's `Requests` to the server, under a prediction key."""

    instancing = "per_activation"

    def can_activate(self) -> bool:
        interactor = self.owner.attributes(Interactor)
        return interactor is not None and (not self.owner.is_local or interactor.requests.ready)

    async def carry(self, interactor: Interactor) -> object:
        handed = self.from_owner(object, lambda: interactor.requests.hand_over())
        return await self.timeout(interactor.settings.timeout, handed)


class Interact(_Carrier):
    """One request. It is active, and holds the cue for using, for as long as the request runs."""

    tags = InteractionTags.INTERACT
    cancelled_by = Tags.DEAD

    async def activate(self) -> None:
        interactor, first_key = Interactor.of(self.owner), self.key
        request = await self.carry(interactor)
        if not isinstance(request, UseRequest):
            return self.reject("invalid target")
        if self.is_authority:
            return await self._decide(interactor, request)
        return await self._predict(interactor, request, first_key)

    async def _predict(self, interactor: Interactor, request: UseRequest, first_key: str | None) -> None:
        requests = interactor.requests
        self.hold_cue(InteractionTags.USING_CUE)
        pending = requests.predict(request.serial, (first_key, self.key))
        if pending is None or pending.gauge.instant:
            return await self.wait(interactor.settings.cue_seconds)
        try:
            while requests.open is pending:
                await self.wait(Scene.of(self.owner).tick)
        except gas.Cancelled:
            pending.interrupted = True
            raise

    async def _decide(self, interactor: Interactor, request: UseRequest) -> None:
        scene = Scene.of(self.owner)
        hooks, session = scene.part(Hooks), None
        try:
            # A cancel waits for the end of a step, so none is left half done.
            with self.uncancellable():
                session = interactor.judge.admit(request, self.time)
                if isinstance(session, Session):
                    self.hold_cue(InteractionTags.USING_CUE)
                    session.begin()
            if isinstance(session, str):
                if self.is_local:
                    interactor.requests.hear(UseAnswer(request.serial, "rejected", session))
                self.reject(session)
            elif session is not None:
                hooks.catch_up()
                if session.outcome is not None:
                    await self.wait(interactor.settings.cue_seconds)
                await self._hold(session, scene.tick)
        finally:
            if isinstance(session, Session):
                gone = not self.owner.alive or self.owner.has_tag(Tags.DEAD)
                session.cancel("interactor lost" if gone else "interrupted")
            hooks.catch_up()

    async def _hold(self, session: Session, tick: float) -> None:
        while session.outcome is None:
            await self.wait(tick)
            if session.outcome is None:
                with self.uncancellable():
                    session.tick(tick)
                session.hooks.catch_up()


class InteractInput(_Carrier):
    """A press or a release during a request, or its end."""

    tags = InteractionTags.INPUT

    async def activate(self) -> None:
        interactor = Interactor.of(self.owner)
        given = await self.carry(interactor)
        if not isinstance(given, UseInput):
            return
        if self.is_authority:
            interactor.judge.hear(given, self.time)
        if given.kind == "end":
            self.owner.cancel(Interact)


class KeepReach(gas.Ability):
    """The server's standing work for one player: her grants, and a new epoch for each possession."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        interactor = Interactor.of(self.owner)
        judge, interval, tick = (
            interactor.judge,
            interactor.settings.grant_interval,
            Scene.of(self.owner).tick,
        )
        self.owner.on_change(Avatar.pawn, lambda old, new: judge.new_epoch())
        try:
            with self.uncancellable():
                await self.wait(judge.turn * tick % interval)
                async for _ in self.wait(interval):
                    judge.grants.refresh()
        finally:
            judge.grants.close()
