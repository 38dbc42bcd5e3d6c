"""Two games for scenarios to name."""

import attrs

import gas


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100, min=0)


stun = gas.Effect("stun", 1, granted_tags="State.Stunned")
unlisted = gas.Effect("unlisted", 1)


class Bolt(gas.Ability):
    input = "bolt"
    blocked_tags = "State.Stunned"
    cost = gas.Effect("bolt cost", modifiers=[gas.Modifier(Vitals.mana, "add", -10)])

    async def activate(self):
        self.commit()
        self.cue("Cue.Bolt")


def welcome(player):
    player.spawn(attributes=[Vitals], abilities=[Bolt])


def dig(server):
    server.world.spawn("well", [Vitals])


plain = gas.net.Game(gas.Catalog(Vitals, Bolt, stun))
game = attrs.evolve(plain, on_start=dig, on_join=welcome, tick_rate=20)
