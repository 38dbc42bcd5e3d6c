import gas


class Vitals(gas.AttributeSet):
    mana = gas.Attribute(100, min=0)


stun = gas.Effect("stun", duration=2, granted_tags="State.Stunned")


class Fireball(gas.Ability):
    blocked_tags = "State.Stunned"
    cost = gas.Effect("fireball cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])

    async def activate(self):
        self.commit()
        self.cue("Cue.Cast")


def race(lab, within=0.5):
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.sometime(lambda: alice.server.apply(stun), within=within)
    lab.run(0.3)
    alice.client.activate(Fireball)
    lab.run(0.5)
    lab.settle()
    return alice
