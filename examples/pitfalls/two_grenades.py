"""A notify spawns a grenade on both sides."""

import gas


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
        await self.wait(0.3)  # the throw reaches its notify on every machine that plays it
        if self.is_local:
            self.owner.activate(Release)
        if self.is_authority:
            self.owner.activate(Release)


class Lob(gas.Ability):
    async def activate(self) -> None:
        await self.wait(0.3)
        if self.is_authority:
            self.owner.world.spawn("grenade", abilities=[Fuse])
