"""The abilities that run only where the player plays."""

from __future__ import annotations

import gas
from abilities.interaction.interactor import Interactor
from abilities.interaction.request.messages import UseAnswer
from abilities.interaction.tags import CYCLE_KEY, USE_KEY
from gas.scene import Scene


class Attend(gas.Ability):
    """Detects on a timer, moves the gauge, and listens for the server's answers."""

    passive = True
    net = "local"

    async def activate(self) -> None:
        interactor = Interactor.of(self.owner)

        def hear(_: object, answers: tuple[UseAnswer, ...]) -> None:
            for answer in answers:
                interactor.requests.hear(answer)

        self.owner.on_change(Interactor.answers, hear)
        self.owner.on_reject(interactor.requests.hear_rejection)
        try:
            with self.uncancellable():
                await self._attend(interactor, Scene.of(self.owner).tick)
        finally:
            interactor.requests.close()
            interactor.focus.clear()

    async def _attend(self, interactor: Interactor, tick: float) -> None:
        until_scan = 0.0
        async for _ in self.wait(tick):
            interactor.requests.tick(tick)
            interactor.controls.tick(tick)
            until_scan -= tick
            if until_scan < tick / 2:
                until_scan = interactor.settings.interval
                interactor.focus.scan()
                interactor.controls.follow_focus()
            interactor.focus.tick()


class UseKey(gas.Ability):
    input = USE_KEY
    net = "local"

    async def activate(self) -> None:
        controls = Interactor.of(self.owner).controls
        try:
            controls.press()
            await self.wait_release()
        finally:
            controls.release()


class NextAction(gas.Ability):
    input = CYCLE_KEY
    net = "local"

    async def activate(self) -> None:
        Interactor.of(self.owner).focus.cycle()
