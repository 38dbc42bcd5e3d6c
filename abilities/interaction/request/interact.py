"""The abilities that carry requests to the server. Interaction has no messages of its own.

`Requests.transmit` leaves a message and activates a predicted ability, which runs on the client and on the
server. `from_owner` takes the message on the client and delivers it to the server's copy under a prediction
key. So messages run in the order of the owner's timeline, and to reject the key both answers the request and
undoes what the client predicted.

`Interact` is active for as long as its request runs. However it ends on the server, its session must end too,
or the target would keep the slot. On a listen host there is one copy, which takes the server's path.
"""

from __future__ import annotations

import gas
from abilities.interaction.act.hooks import Hooks
from abilities.interaction.interactor import Interactor, Parts, parts_of
from abilities.interaction.request.messages import UseAnswer, UseInput, UseRequest
from abilities.interaction.request.session import Session
from abilities.interaction.tags import INPUT, InteractionTags
from abilities.interaction.target.setup import TargetSetup
from abilities.interaction.timers import repeating
from attributes import Tags
from gas.scene import Avatar, Scene


class _Carrier(gas.Ability):
    """Takes one message from the owner's `Requests` to the server, under a prediction key."""

    instancing = "per_activation"

    def can_activate(self) -> bool:
        owner = self.owner
        return owner.has_attributes(Interactor) and (not owner.is_local or parts_of(owner).requests.ready)

    async def carry(self, parts: Parts) -> object:
        handed = self.from_owner(object, lambda: parts.requests.take_outgoing())
        return await self.timeout(parts.state.settings.timeout, handed)


class Interact(_Carrier):
    """One request. It is active, and holds the cue for using, for as long as the request runs."""

    tags = InteractionTags.INTERACT
    cancelled_by = (Tags.DEAD, Tags.STUNNED)

    async def activate(self) -> None:
        parts, first_key = parts_of(self.owner), self.key
        request = await self.carry(parts)
        if not isinstance(request, UseRequest):
            self.reject("invalid target")
            return
        if self.is_authority:
            instant = await self._decide(parts, request)
        else:
            instant = await self._predict(parts, request, first_key)
        if instant:
            await self.wait(parts.state.settings.cue_seconds)

    async def _predict(self, parts: Parts, request: UseRequest, first_key: str | None) -> bool:
        """On the client, show the cue until the request is no longer open. True if it is instant."""
        requests = parts.requests
        self.hold_cue(InteractionTags.USING_CUE)
        pending = requests.predict(request.serial, (first_key, self.key))
        if pending is None or pending.gauge.instant:
            return True
        try:
            while requests.open is pending:
                await self.wait(Scene.of(self.owner).tick)
        except gas.Cancelled:
            pending.interrupted = True
            raise
        return False

    async def _decide(self, parts: Parts, request: UseRequest) -> bool:
        """On the server, validate the request and run it to its outcome. True if it ended at once.

        The ability cannot be cancelled during a step, so that no step is left half done.
        """
        scene = Scene.of(self.owner)
        hooks, session = scene.part(Hooks), None
        try:
            with hooks.step(), self.uncancellable():
                verdict = parts.validator.admit(request, self.time)
                if isinstance(verdict, Session):
                    session = verdict
                    self.hold_cue(InteractionTags.USING_CUE)
                    session.begin()
                elif verdict is not None and self.is_local:
                    parts.requests.hear(UseAnswer(request.serial, "rejected", verdict))
            if isinstance(verdict, str):
                # A client learns of it from the key's verdict, which also undoes what it predicted.
                self.reject(verdict)
            instant = session is not None and session.outcome is not None
            if session is not None:
                await self._hold(session, parts.state.answers_field, scene.tick)
        except (gas.Cancelled, Exception):
            if session is not None:
                gone = not self.owner.alive or self.owner.has_tag(Tags.DEAD)
                with hooks.step():
                    session.cancel("interactor lost" if gone else "interrupted")
            raise
        return instant

    async def _hold(
        self, session: Session, answers: gas.Replicated[tuple[UseAnswer, ...]], tick: float
    ) -> None:
        """Advance the session until it has an outcome. Each outcome writes `answers`, which ends a sleep early."""
        sleeps = session.sleeps
        self.owner.on_drop(lambda: self.owner.cancel(Interact))  # no release of the key can come
        while session.outcome is None:
            seconds = session.seconds_left if sleeps else tick
            if sleeps:
                answered = self.wait_change(answers, lambda _: session.outcome is not None)
                await self.timeout(seconds, answered)
            else:
                await self.wait(seconds)
            if session.outcome is None and session.tick(seconds):
                with session.hooks.step(), self.uncancellable():
                    session.follow_up()


class InteractInput(_Carrier):
    """A press or a release during a request, or its end."""

    tags = INPUT

    async def activate(self) -> None:
        parts = parts_of(self.owner)
        given = await self.carry(parts)
        if not isinstance(given, UseInput):
            return
        with Scene.of(self.owner).part(Hooks).step():
            if self.is_authority:
                parts.validator.hear(given, self.time)
            if given.kind in ("end", "lost"):
                self.owner.cancel(Interact)


class KeepReach(gas.Ability):
    """On the server, refreshes one user's grants on a timer, and starts a new epoch at a new pawn or connection."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        owner, parts = self.owner, parts_of(self.owner)
        validator, interval = parts.validator, parts.state.settings.grant_interval
        Scene.of(owner).part(TargetSetup)
        validator.grants.open()

        def refresh() -> None:
            if validator.session is None:  # no grant is needed while a request runs
                validator.grants.refresh()

        first = interval + validator.tick_offset * Scene.of(owner).tick % interval
        owner.on_change(Avatar.pawn, lambda old, new: validator.new_epoch())
        owner.on_drop(validator.new_epoch)  # the client may be restarted, and count its serials afresh
        owner.watch(Interactor.settings, lambda _: validator.reset_bucket())
        try:
            with (
                repeating(
                    owner.world, refresh, first=first, interval=lambda: parts.state.settings.grant_interval
                ),
                self.uncancellable(),
            ):
                await self.wait(gas.INFINITE)
        except gas.Cancelled:
            validator.grants.close()
            raise

    def after_load(self) -> None:
        parts_of(self.owner).validator.reset_bucket()
