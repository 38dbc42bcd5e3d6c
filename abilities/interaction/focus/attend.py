"""The abilities that run only where the player plays."""

from __future__ import annotations

import gas
from abilities.interaction.interactor import parts_of
from abilities.interaction.request.messages import UseAnswer
from abilities.interaction.tags import CYCLE_KEY, USE_KEY
from abilities.interaction.target.setup import TargetSetup
from gas.scene import Scene


class Attend(gas.Ability):
    """Detects on a timer, moves the gauge, and hears the server's answers.

    It is all done in listeners, so an exception in a game's condition or trigger does not end it.
    """

    passive = True
    net = "local"

    async def activate(self) -> None:
        owner, parts, scene = self.owner, parts_of(self.owner), Scene.of(self.owner)
        requests, controls, focus = parts.requests, parts.controls, parts.focus
        scene.part(TargetSetup)

        running = True

        def detect() -> None:
            if not running:
                return
            owner.world.after(parts.state.settings.interval, detect)
            focus.scan()
            controls.follow_focus()

        def tick() -> None:
            requests.tick(scene.tick)
            controls.tick(scene.tick)
            focus.tick()

        def hear(_: object, answers: tuple[UseAnswer, ...]) -> None:
            for answer in answers:
                requests.hear(answer)

        owner.world.after(scene.tick, detect)
        scene.on_tick(tick)
        owner.on_change(parts.state.answers_field, hear)
        owner.on_reject(requests.hear_rejection)
        try:
            with self.uncancellable():
                await self.wait(gas.INFINITE)
        except gas.Cancelled:
            running = False
            requests.close()
            focus.clear()
            raise


class UseKey(gas.Ability):
    input = USE_KEY
    net = "local"

    async def activate(self) -> None:
        controls = parts_of(self.owner).controls
        controls.press()
        with self.uncancellable():
            await self.wait_release()
        controls.release()


class NextAction(gas.Ability):
    input = CYCLE_KEY
    net = "local"

    async def activate(self) -> None:
        parts_of(self.owner).focus.cycle()
