"""A cue is played locally, and again from the server."""

import gas


class WrongShout(gas.Ability):
    async def activate(self) -> None:
        if self.is_local:
            self.cue("Cue.Shout", local=True)  # so that she need not wait
        if self.is_authority:
            self.cue("Cue.Shout")  # so that the others hear it


class Shout(gas.Ability):
    async def activate(self) -> None:
        self.cue("Cue.Shout")  # predicted for her, sent to the others, and not sent back to her
