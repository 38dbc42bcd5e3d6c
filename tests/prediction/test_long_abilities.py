"""Abilities that run for a long time keep their input, their keys and their count of periods."""

import pytest

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)
    mana = gas.Attribute(1000)
    armor = gas.Attribute(0)


def adds(name, attribute, amount, *duration, **settings):
    return gas.Effect(name, *duration, modifiers=[gas.Modifier(attribute, "add", amount)], **settings)


class Toggle(gas.Ability):
    input = "toggle"
    cost = adds("upkeep", Vitals.mana, -10)

    async def activate(self):
        self.commit()
        while await self.timeout(1, self.wait_press()) is None:
            async with self.prediction_window():
                self.commit()


class Confirmed(Toggle):
    async def activate(self):
        while await self.timeout(1, self.wait_confirm()) is None:
            async with self.prediction_window():
                self.commit()


def tap(player, input="toggle"):
    player.client.press(input)
    player.client.release(input)


@pytest.mark.parametrize(("ability", "input"), [(Toggle, "toggle"), (Confirmed, "confirm")])
@pytest.mark.parametrize("rtt", [0.05, 0.4])
def test_a_loop_that_the_server_started_hears_a_press_at_any_moment(ability, input, rtt):
    for ticks in range(0, 60, 2):
        lab = gas.Lab(rtt=rtt)
        ann, rejections = lab.join("ann", [Vitals], [ability]), []
        ann.client.on_reject(rejections.append)
        ann.server.activate(ability)
        lab.run(2 + ticks / 60)
        tap(ann, input)
        lab.run(rtt + 0.1)
        assert (ann.server.is_active(ability), ann.client.is_active(ability), rejections) == (
            False,
            False,
            [],
        )
        assert ann.client[Vitals.mana] == ann.server[Vitals.mana]
        assert lab.check() == []


@pytest.mark.parametrize("starter", ["client", "server"])
@pytest.mark.parametrize("rtt", [0.05, 0.3])
@pytest.mark.parametrize("away", [0.1, 1, 2.5])
def test_a_loop_is_predicted_again_after_a_drop_and_hears_a_press(starter, rtt, away):
    for ticks in range(0, 60, 6):
        lab = gas.Lab(rtt=rtt)
        ann, rejections = lab.join("ann", [Vitals], [Toggle]), []
        getattr(ann, starter).activate(Toggle)
        lab.run(1 + ticks / 60)
        lab.drop(ann)
        lab.run(away)
        lab.resume(ann)
        lab.run(4)
        ann.client.on_reject(rejections.append)
        since = lab.time
        lab.run(3)
        keys = [it for it in lab.trace.select(machine="ann", kind="key.confirm") if it.time > since]
        assert len(keys) == 3
        tap(ann)
        lab.run(rtt + 0.1)
        assert (ann.server.is_active(Toggle), ann.client.is_active(Toggle), rejections) == (False, False, [])
        assert lab.check() == []


class Burn(gas.Ability):
    async def activate(self):
        self.owner.add_base(Vitals.armor, 5)
        while True:
            await self.wait(1)
            for actor in (await self.wait_target(gas.Sphere(radius=4))).actors:
                actor.add_base(Vitals.health, -1)


class Scorch(Burn):
    passive = True


def by_an_orc(ability):
    lab = gas.Lab(rtt=0.2)
    orc = lab.spawn("orc", [Vitals, gas.Placement(position=(1, 0))])
    return lab, lab.join("ann", [Vitals, gas.Placement], [ability]), orc


@pytest.mark.parametrize("how", ["drop", "crash"])
@pytest.mark.parametrize("away", [0.1, 3])
def test_a_passive_that_aims_works_again_when_its_player_is_back_and_starts_nothing_twice(how, away):
    for ticks in range(0, 60, 6):
        lab, ann, orc = by_an_orc(Scorch)
        lab.run(1 + ticks / 60)
        getattr(lab, how)(ann)
        lab.run(away)
        if how == "drop":
            lab.resume(ann)
        else:
            ann = lab.join("ann")
        lab.run(3)
        before = orc.server[Vitals.health]
        lab.run(6)
        assert before - orc.server[Vitals.health] in (5, 6)
        assert (ann.server[Vitals.armor], ann.client[Vitals.armor]) == (5, 5)


@pytest.mark.parametrize("away", [0.1, 3])
def test_a_channel_that_aims_goes_on_or_is_cancelled_by_a_drop_and_is_never_stuck(away):
    for ticks in range(0, 60, 3):
        lab, ann, orc = by_an_orc(Burn)
        ann.client.activate(Burn)
        lab.run(1 + ticks / 60)
        lab.drop(ann)
        lab.run(away)
        lab.resume(ann)
        lab.run(3)
        before = orc.server[Vitals.health]
        lab.run(4)
        assert ann.server.is_active(Burn) == ann.client.is_active(Burn)
        assert before - orc.server[Vitals.health] == 4 * ann.server.is_active(Burn)


@pytest.mark.parametrize(("seconds", "damage"), [(3, 30), (2.99, 25)])
def test_what_a_channel_holds_on_another_has_the_same_periods_on_any_network(seconds, damage):
    drained = adds("drained", Vitals.health, -5, gas.INFINITE, period=0.5, execute_on_apply=False)

    class Drain(gas.Ability):
        async def activate(self):
            self.hold_on([it for it in self.owner.world.actors if it.name == "ben"], drained)
            await self.wait(seconds)

    for seed in range(8):
        lab = gas.Lab(network="bad", seed=seed)
        ann, ben = lab.join("ann", [Vitals], [Drain]), lab.join("ben", [Vitals])
        ann.client.activate(Drain)
        lab.run(5)
        assert (ben.server[Vitals.health], ben.client[Vitals.health]) == (100 - damage,) * 2
        assert lab.check() == []
    world = gas.World()
    ben = world.spawn("ben", [Vitals])
    world.spawn("ann", [Vitals], [Drain]).activate(Drain)
    world.advance(5)
    assert ben[Vitals.health] == 100 - damage


def test_asking_what_remains_of_an_ability_points_to_its_cooldown():
    with pytest.raises(gas.UsageError, match="Toggle is no effect or tag; for an ability's cooldown"):
        gas.World().spawn("ann").remaining(Toggle)
