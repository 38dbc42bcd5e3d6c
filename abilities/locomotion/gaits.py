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
    """The ability that keeps a character to a walk while the input `walk` is held, whatever other gait is."""

    input = "walk"
    tags = ["Ability.Move.Walk", Tags.WHILE_HELD]
    owned_tags = [Wish.WALK]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        """Hold the gait until the input is released."""
        await self.wait_release()


class FastWalk(gas.Ability):
    """The ability that makes a character walk fast while the input `fast_walk` is held."""

    input = "fast_walk"
    tags = ["Ability.Move.FastWalk", Tags.WHILE_HELD]
    owned_tags = [Wish.FAST_WALK]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        """Hold the gait until the input is released."""
        await self.wait_release()


class Sprint(gas.Ability):
    """The ability that makes a character sprint while the input `sprint` is held, until its stamina runs out.

    Stamina drains only while the character does sprint: upright, and within the cone round forward.
    """

    input = "sprint"
    tags = ["Ability.Move.Sprint", Tags.WHILE_HELD]
    owned_tags = [Wish.SPRINT]
    cancelled_by = [Tags.DEAD, Tags.STUNNED]

    def can_activate(self) -> bool:
        """Refuse a character with no stamina."""
        return self.owner[Mobility.stamina] > 0

    async def activate(self) -> None:
        """Drain stamina until the input is released or none is left, and then start its recovery."""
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
    """The passive ability that starts the recovery of stamina which something other than a sprint has taken."""

    passive = True
    net = "server"
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        """Watch the owner's stamina, and start its recovery whenever it falls outside a sprint."""
        self.owner.on_change(Mobility.stamina, lambda old, new: self._rest(new < old))
        self.owner.on_change(Mobility.max_stamina, lambda old, new: self._rest(new > old))
        self._rest(short=True)
        await self.wait(gas.INFINITE)

    def after_load(self) -> None:
        """Start the recovery if the save has none, as one made during a sprint does not."""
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
