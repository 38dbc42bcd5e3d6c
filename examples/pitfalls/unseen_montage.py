"""A montage is played only where the input happened. Here `play` is one line, and every machine shows it."""

import gas

wave = gas.Montage("wave", length=1.0, notifies={"hand up": 0.3})


class Wave(gas.Ability):
    input = "wave"

    async def activate(self) -> None:
        playing = self.play(wave)
        await playing.notify("hand up")
        self.cue("Cue.Hello")
        await playing
