"""A change callback does not run where the value was set. Here it runs on every machine."""

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0)


fall = gas.Effect("fall", modifiers=[gas.Modifier(Vitals.health, "add", -100)])


class DeathScreen(gas.Ability):
    """The player's own screen, which is one piece of code for a host and for her guests."""

    net = "local"
    passive = True

    async def activate(self) -> None:
        self.owner.on_change(Vitals.health, self.show_if_dead)
        await self.wait(gas.INFINITE)

    def show_if_dead(self, old: float, new: float) -> None:
        if new == 0:
            self.cue("Cue.DeathScreen")
