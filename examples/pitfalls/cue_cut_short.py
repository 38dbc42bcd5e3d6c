"""A predicted lasting cue cuts out before the server's begins."""

import gas


class WrongBeam(gas.Ability):
    async def activate(self) -> None:
        if not self.is_authority:
            self.hold_cue("Cue.Beam")  # a stand-in until the real one comes
        await self.wait(0.3)
        if self.is_authority:
            self.hold_cue("Cue.Beam")
        await self.wait(1)


class Beam(gas.Ability):
    async def activate(self) -> None:
        self.hold_cue("Cue.Beam")  # the server's takes over from hers with no gap
        await self.wait(1.3)
