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
    on_resume="execute",
    modifiers=[gas.Modifier(Mobility.stamina, "add", gas.SetByCaller("rate", coefficient=-_PERIOD))],
    active_if=Tags.SPRINTING,
    predictable=True,
)
"""Each period is paid for ahead, so no rhythm of starting and stopping is free."""
recovery = gas.Effect(
    "stamina recovery",
    duration=gas.SetByCaller("seconds"),
    period=_PERIOD,
    execute_on_apply=False,
    on_resume="restart",
    modifiers=[gas.Modifier(Mobility.stamina, "add", gas.SetByCaller("rate", coefficient=_PERIOD))],
    active_if=gas.none_of(Tags.SPRINTING),
    predictable=True,
)
"""It lasts only as long as stamina takes to fill, so a rested character costs nothing."""


class Walk(gas.Ability):
    """Keep to a walk, whatever else is held."""

    input = "walk"
    tags = ["Ability.Move.Walk", Tags.WHILE_HELD]
    owned_tags = [Wish.WALK]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        await self.wait_release()


class FastWalk(gas.Ability):
    input = "fast_walk"
    tags = ["Ability.Move.FastWalk", Tags.WHILE_HELD]
    owned_tags = [Wish.FAST_WALK]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        await self.wait_release()


class Sprint(gas.Ability):
    """Stamina drains only while the character does sprint: upright, and within the cone round forward."""

    input = "sprint"
    tags = ["Ability.Move.Sprint", Tags.WHILE_HELD]
    owned_tags = [Wish.SPRINT]
    cancelled_by = [Tags.DEAD, Tags.STUNNED]

    def can_activate(self) -> bool:
        return self.owner[Mobility.stamina] > 0

    async def activate(self) -> None:
        owner, gaits = self.owner, movement_of(self.owner).gaits
        exhausted = self.wait_change(Mobility.stamina, until=lambda left: left <= 0)
        owner.remove(recovery)
        self.hold(owner.make_spec(recovery, set_by_caller={"rate": gaits.recovery, "seconds": 1e6}))
        self.hold(owner.make_spec(drain, set_by_caller={"rate": gaits.drain}))
        for tag in movement_of(owner).while_sprinting._ended_by:
            owner.on_ability(tag, self._give_way)
        try:
            if owner[Mobility.stamina] > 0:
                await self.race(self.wait_release(), exhausted)
        finally:
            async with self.prediction_window():
                _recover(owner)

    def _give_way(self, change: gas.AbilityChange) -> None:
        if change.kind == "activate" and self.owner.has_tag(Tags.SPRINTING):
            self.owner.cancel(type(self))


class CatchBreath(gas.Ability):
    """Start the recovery of stamina that is missing for any other reason than a sprint."""

    passive = True
    net = "server"
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        self.owner.on_change(Mobility.stamina, lambda old, new: self._rest(new < old))
        self.owner.on_change(Mobility.max_stamina, lambda old, new: self._rest(new > old))
        self._rest(short=True)
        await self.wait(gas.INFINITE)

    def after_load(self) -> None:
        """A save that was made in a sprint has no recovery, since the sprint held it."""
        if self.owner.is_active(type(self)):
            self._rest(short=not self.owner.effects(recovery))

    def _rest(self, short: bool) -> None:
        if short and not self.owner.is_active(Sprint):
            _recover(self.owner)


def _recover(owner: gas.AbilitySystem) -> None:
    owner.remove(recovery)
    if (missing := owner[Mobility.max_stamina] - owner[Mobility.stamina]) > 0:
        rate = movement_of(owner).gaits.recovery
        owner.apply(recovery, set_by_caller={"rate": rate, "seconds": missing / rate + 2 * _PERIOD})
