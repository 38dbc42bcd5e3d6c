import pytest

import gas


class Vitals(gas.AttributeSet):
    most = gas.Attribute(100, min=0)
    health = gas.Attribute(100, min=0, max=most, keep="fraction")


def times(factor):
    return gas.Effect(f"times {factor}", 1, modifiers=[gas.Modifier(Vitals.most, "multiply", factor)])


DOUBLED = times(2)


class Grow(gas.Ability):
    blocked_tags = "State.Cursed"

    async def activate(self):
        self.owner.apply(DOUBLED)


class Giant(gas.Ability):
    async def activate(self):
        self.hold(DOUBLED)
        await self.wait(gas.INFINITE)


class Born(Giant):
    passive = True


@pytest.mark.parametrize(
    ("health", "factor", "during"), [(50, 2, 100), (100, 1.1, 100 * 1.1), (30, 0.5, 15), (40, 0, 0)]
)
def test_it_keeps_its_share_as_the_maximum_rises_and_falls(health, factor, during):
    hero = gas.World().spawn("hero", [Vitals(health=health)])
    hero.apply(times(factor))
    assert hero[Vitals.health] == pytest.approx(during, abs=1e-12)
    hero.world.advance(1)
    assert hero[Vitals.health] == health


def test_starting_values_are_as_given():
    assert gas.World().spawn("boss", [Vitals(most=500, health=250)])[Vitals.health] == 250


@pytest.mark.parametrize("replication", ["mixed", "minimal"])
@pytest.mark.parametrize(("is_cursed", "heard"), [(False, [100, 90, 45]), (True, [100, 40])])
def test_it_is_predicted_and_scaled_once(replication, is_cursed, heard):
    lab = gas.Lab(rtt=0.2)
    ann, ben = lab.join("ann", [Vitals(health=50)], [Grow], replication=replication), lab.join("ben")
    values = []
    ann.client.on_change(Vitals.health, lambda old, new: values.append(new))
    ann.client.activate(Grow)
    if is_cursed:
        ann.server.add_tag("State.Cursed")
    lab.run(0.12)
    ann.server.add_base(Vitals.health, -10)
    lab.run(2)
    assert [it for it in values if it != 50] == heard
    assert (ben.world.actors[0][Vitals.health], lab.check()) == (heard[-1], [])


@pytest.mark.parametrize(("ability", "after"), [(Grow, (150, 200)), (Born, (150, 200)), (Giant, (75, 100))])
def test_a_save_keeps_the_share_whether_or_not_it_keeps_what_raised_the_maximum(ability, after):
    hero, other = (gas.World().spawn("hero", [Vitals]) for _ in "ab")
    hero.give(ability)
    hero.activate(ability)
    hero.set_base(Vitals.health, 150)
    other.load(hero.save(), gas.Catalog(Vitals, ability, DOUBLED))
    assert (other[Vitals.health], other[Vitals.most]) == after


def test_it_needs_an_attribute_as_its_maximum():
    with pytest.raises(gas.DefinitionError, match="needs another attribute as its `max`"):
        gas.Attribute(5, max=10, keep="fraction")


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(("op", "amount", "after"), [("add", 10, 110), ("override", 70, 70)])
def test_an_effect_that_also_moves_the_maximum_has_its_own_amount_unscaled(order, op, amount, after):
    modifiers = [gas.Modifier(Vitals.most, "add", 100), gas.Modifier(Vitals.health, op, amount)]

    class LevelUp(gas.Ability):
        gain = gas.Effect("gain", modifiers=order(modifiers))

        async def activate(self):
            self.owner.apply(self.gain)

    lab = gas.Lab(rtt=0.2)
    ann, values = lab.join("ann", [Vitals(health=50)], [LevelUp]), []
    ann.client.on_change(Vitals.health, lambda old, new: values.append(new))
    ann.client.activate(LevelUp)
    ann.server.add_tag("State.Wet")  # news that makes the client replay its prediction
    lab.settle()
    assert (values, ann.server[Vitals.health]) == ([after], after)
