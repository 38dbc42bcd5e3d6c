"""A notify spawns a grenade on both sides."""

import gas

lob = gas.Montage("lob", length=0.6, notifies={"let go": 0.3})


class Fuse(gas.Ability):
    passive = True

    async def activate(self) -> None:
        await self.wait(1)
        self.cue("Cue.Explosion")
        self.owner.despawn()


class Release(gas.Ability):
    """Only the server makes actors. Anyone may ask it to."""

    net = "server"

    async def activate(self) -> None:
        self.owner.world.spawn("grenade", abilities=[Fuse])


class WrongLob(gas.Ability):
    async def activate(self) -> None:
        await self.play(lob).notify("let go")  # on every machine that plays it
        if self.is_local:
            self.owner.activate(Release)
        if self.is_authority:
            self.owner.activate(Release)


class Lob(gas.Ability):
    async def activate(self) -> None:
        await self.play(lob).notify("let go")
        if self.is_authority:
            self.owner.world.spawn("grenade", abilities=[Fuse])
