"""A looping task outlives an ability that the server ended. Here a task cannot outlive its ability."""

import gas


class Shotgun(gas.AttributeSet):
    shells = gas.Replicated(0)


class Reload(gas.Ability):
    async def activate(self) -> None:
        while self.owner[Shotgun.shells] < 8:
            await self.wait(0.4)
            async with self.prediction_window():
                self.owner.set(Shotgun.shells, self.owner[Shotgun.shells] + 1)
