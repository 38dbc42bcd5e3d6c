"""Releasing aim waits for the server. Here an ability's end is predicted like its start."""

import gas


class Aim(gas.Ability):
    input = "aim"
    owned_tags = ["State.Aiming"]

    async def activate(self) -> None:
        self.hold_cue("Cue.Scope")
        await self.wait_release()
