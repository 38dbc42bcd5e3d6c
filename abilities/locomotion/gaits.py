"""Walk, fast walk and sprint. Each lasts while its input is held."""

import gas
from abilities.locomotion.character import movement_of
from abilities.locomotion.wishes import Wish
from attributes import Mobility, Tags

_PERIOD = 0.1

drain = gas.Effect(
    "stamina drain",
    duration=gas.INFINITE,
    period=_PERIOD,
    execute_on_apply=False,
    modifiers=[gas.Modifier(Mobility.stamina, "add", gas.SetByCaller("rate", coefficient=-_PERIOD))],
    active_if=Tags.SPRINTING,
    predictable=True,
)
recovery = gas.Effect(
    "stamina recovery",
    duration=gas.SetByCaller("seconds"),
    period=_PERIOD,
    execute_on_apply=False,
    modifiers=[gas.Modifier(Mobility.stamina, "add", gas.SetByCaller("rate", coefficient=_PERIOD))],
    active_if=gas.none_of(Tags.SPRINTING),
    predictable=True,
)
"""It lasts only as long as stamina takes to fill, so a rested character costs nothing."""


class Walk(gas.Ability):
    """Keep to a walk, whatever else is held."""

    input = "walk"
    tags = ["Ability.Move.Walk"]
    owned_tags = [Wish.WALK]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        await self.wait_release()


class FastWalk(gas.Ability):
    input = "fast_walk"
    tags = ["Ability.Move.FastWalk"]
    owned_tags = [Wish.FAST_WALK]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        await self.wait_release()


class Sprint(gas.Ability):
    """Stamina drains only while the character does sprint: upright, and within the cone round forward."""

    input = "sprint"
    tags = ["Ability.Move.Sprint"]
    owned_tags = [Wish.SPRINT]
    cancelled_by = [Tags.DEAD]

    def can_activate(self) -> bool:
        return self.owner[Mobility.stamina] > 0

    async def activate(self) -> None:
        owner = self.owner
        self.hold(owner.make_spec(drain, set_by_caller={"rate": movement_of(owner).gaits.drain}))
        _recover(owner, owner[Mobility.max_stamina])
        try:
            exhausted = self.wait_change(Mobility.stamina, until=lambda left: left <= 0)
            await self.race(self.wait_release(), exhausted)
        finally:
            async with self.prediction_window():
                _recover(owner, owner[Mobility.max_stamina] - owner[Mobility.stamina])


class CatchBreath(gas.Ability):
    """Start the recovery of stamina that anything other than a sprint has taken."""

    passive = True
    net = "server"
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        owner = self.owner
        async for change in self.wait_change(Mobility.stamina):
            if change.new < change.old and not owner.is_active(Sprint):
                _recover(owner, owner[Mobility.max_stamina] - change.new)


def _recover(owner: gas.AbilitySystem, amount: float) -> None:
    rate = movement_of(owner).gaits.recovery
    owner.remove(recovery)
    if amount > 0:
        owner.apply(recovery, set_by_caller={"rate": rate, "seconds": amount / rate + _PERIOD})
