"""The abilities that run only on the owner: detection, the use key, and cycling among options."""

from __future__ import annotations

import gas
from abilities.interaction.interactor import Interactor, parts_of
from abilities.interaction.request.messages import UseAnswer
from abilities.interaction.tags import CYCLE_KEY, USE_KEY
from abilities.interaction.target.setup import TargetSetup
from abilities.interaction.timers import repeating
from gas.scene import Scene


class Attend(gas.Ability):
    """Runs detection on a timer, advances the gauge, and passes on the server's answers.

    All of it is done in callbacks, so an exception in a game's condition or trigger does not end the ability.
    """

    passive = True
    net = "local"

    async def activate(self) -> None:
        owner, parts, scene = self.owner, parts_of(self.owner), Scene.of(self.owner)
        requests, controls, focus = parts.requests, parts.controls, parts.focus
        scene.part(TargetSetup)

        def detect() -> None:
            focus.scan()
            controls.follow_focus()

        def tick() -> None:
            requests.tick(scene.tick)
            controls.tick(scene.tick)
            focus.tick()

        def hear(_: object, answers: tuple[UseAnswer, ...]) -> None:
            for answer in answers:
                requests.hear(answer)

        scene.on_tick(tick)
        owner.on_change(parts.state.answers_field, hear)
        owner.world.on_despawning(focus.forget)
        owner.on_reject(requests.hear_rejection)
        owner.watch(Interactor.settings, lambda _: requests.reset_bucket())
        detecting = repeating(
            owner.world, detect, first=scene.tick, interval=lambda: parts.state.settings.interval
        )
        try:
            with detecting, self.uncancellable():
                await self.wait(gas.INFINITE)
        except gas.Cancelled:
            requests.close()
            focus.clear()
            raise

    def after_load(self) -> None:
        if self.owner.is_local:
            parts_of(self.owner).requests.reset_bucket()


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
