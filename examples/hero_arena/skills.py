"""Eleven skills. Their effects, costs and cooldowns are in `effects.toml`, and each has a scenario."""

from pathlib import Path

import gas

from .stats import Stats
from .teams import enemies

effects = gas.load_effects(Path(__file__).with_name("effects.toml"), Stats)


class Skill(gas.Ability):
    """What a hero cannot start while she is stunned, and what a stun interrupts."""

    tags = "Ability.Skill"
    cancelled_by = "State.Stunned"


class Attack(Skill):
    """A skill that is aimed at enemies. It ends its owner's stealth."""

    async def aim(self, shape: gas.Targeting) -> gas.TargetData:
        target = await self.wait_target(shape)
        self.owner.remove("Buff.Stealth")
        return target


MELEE = gas.Cone(range=2, angle=90)


class Bash(Attack):
    """Stun every enemy in reach."""

    input = "bash"
    cooldown = effects["bash cooldown"]

    async def activate(self) -> None:
        target = await self.aim(MELEE)
        self.commit()
        self.cue("Cue.Bash")
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(effects["stun"])


class Dart(Attack):
    """Poison the first one in line. Each dart adds a stack."""

    input = "dart"
    cost = effects["dart cost"]

    async def activate(self) -> None:
        target = await self.aim(gas.Line(range=10))
        self.commit()
        self.cue("Cue.Dart", location=target.point)
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(effects["poison"])


class Barrier(Skill):
    """Soak damage, until the shield breaks or fades."""

    input = "barrier"
    cost = effects["barrier cost"]
    cooldown = effects["barrier cooldown"]

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(effects["barrier"])


class Bloodlust(Skill):
    """For a while, heal by a share of the health that the hero takes from others."""

    input = "bloodlust"
    cooldown = effects["bloodlust cooldown"]

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(effects["bloodlust"])


class Mend(Skill):
    """Heal steadily and do nothing else, for 3 seconds or until the button is let go."""

    input = "mend"
    blocks = "Ability.Skill"
    cost = effects["mend cost"]

    async def activate(self) -> None:
        self.commit()
        self.hold(effects["mending"])
        await self.timeout(3, self.wait_release())


class Combo(Attack):
    """Up to three slashes, each harder than the last, if each press follows within 0.6 seconds."""

    input = "attack"

    async def activate(self) -> None:
        await self.swing(1)
        for level in (2, 3):
            if await self.timeout(0.6, self.wait_press()) is None:
                return
            await self.swing(level)

    async def swing(self, level: int) -> None:
        target = await self.aim(MELEE)
        self.cue("Cue.Slash", magnitude=level)
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(effects["slash"], level=level)


class Dash(Skill):
    """Leap up to 4 metres. It holds two charges, which come back one by one."""

    input = "dash"
    cooldown = effects["dash cooldown"]
    charges = 2

    async def activate(self) -> None:
        target = await self.wait_target(gas.GroundPoint(range=4, clamp=True))
        self.commit()
        self.cue("Cue.Dash")
        self.owner.set(gas.Placement.position, target.point)


class Aura(gas.Ability):
    """Everyone within 3 metres hits harder."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        while True:
            self.hold_on(gas.Sphere(radius=3).find(self.owner).actors, effects["rallied"])
            await self.wait(0.5)


class Cleanse(gas.Ability):
    """Shed every debuff, and take none for a moment. It is no `Skill`, so it works while stunned."""

    input = "cleanse"
    cooldown = effects["cleanse cooldown"]

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(effects["purity"])


class Vanish(Skill):
    """The other team is told nothing of this hero for a while, or until the hero attacks."""

    input = "vanish"
    cost = effects["vanish cost"]
    cooldown = effects["vanish cooldown"]

    async def activate(self) -> None:
        self.commit()
        self.owner.apply(effects["stealth"])


class Flare(Skill):
    """For a while, stealth hides no enemy who was within 4 metres of where it lands.

    The client cannot find a hidden enemy. It sends only the point, and the server finds who is there.
    """

    input = "flare"
    cost = effects["flare cost"]
    cooldown = effects["flare cooldown"]

    async def activate(self) -> None:
        target = await self.wait_target(gas.Sphere(radius=4, range=12))
        self.commit()
        self.cue("Cue.Flare", location=target.point)
        for enemy in enemies(self.owner, target.actors):
            enemy.apply(effects["revealed"])
