"""An impact waits for the server on the shooter's own screen."""

import gas


class WrongThrow(gas.Ability):
    async def activate(self) -> None:
        await self.wait(0.3)  # the knife is in the air, and the prediction window has closed
        if self.is_authority:
            self.cue("Cue.Impact")
        elif self.is_local:
            self.cue("Cue.Impact")  # meant to be at once, but only the server's counts here


class Throw(gas.Ability):
    async def activate(self) -> None:
        await self.wait(0.3)
        async with self.prediction_window():
            self.cue("Cue.Impact")
