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


@pytest.mark.parametrize(("outage", "ticks"), [(0.5, 55), (1, 55), (2, 19), (2, 70)])
def test_a_press_during_an_outage_ends_a_toggle(outage, ticks):
    lab = gas.Lab(rtt=0.1)
    ann = lab.join("ann", [Vitals], [Toggle])
    tap(ann)
    lab.run(ticks / 60)
    lab.outage(outage)
    lab.step()
    tap(ann)
    lab.run(outage + 0.5)
    assert not ann.server.is_active(Toggle)


@pytest.mark.parametrize("outage", [0.5, 1, 3])
def test_a_channel_that_aims_loses_no_hit_to_an_outage(outage):
    class Beam(gas.Ability):
        async def activate(self):
            for _ in range(10):
                await self.wait(0.5)
                for actor in (await self.wait_target(gas.Sphere(radius=4))).actors:
                    actor.add_base(Vitals.health, -1)

    lab, ann, orc = by_an_orc(Beam)
    ann.client.activate(Beam)
    lab.run(1)
    lab.outage(outage)
    lab.run(10)
    assert orc.server[Vitals.health] == 90


class Reel(gas.Ability):
    """It counts left presses in armor and right ones in mana, while another branch aims."""

    async def activate(self):
        await self.all(self.count(), self.aim())

    async def count(self):
        while True:
            press = await self.race(self.wait_press("left"), self.wait_press("right"))
            self.owner.add_base((Vitals.armor, Vitals.mana)[press.position], 1)

    async def aim(self):
        while True:
            await self.wait(0.5)
            await self.wait_target(gas.Sphere(radius=1))


def press_before_the_client_has_a_copy(lab, ann):
    ann.server.activate(Reel)
    tap(ann, "left")
    lab.run(0.3)


def press_as_the_server_aims(lab, ann):
    ann.server.activate(Reel)
    lab.run(0.5)


def lose_a_press_in_a_drop(lab, ann):
    ann.client.activate(Reel)
    lab.run(1.1)
    tap(ann, "left")
    lab.drop(ann)
    lab.resume(ann)
    lab.run(1)


@pytest.mark.parametrize(
    "upset", [press_before_the_client_has_a_copy, press_as_the_server_aims, lose_a_press_in_a_drop]
)
def test_each_press_counts_once_and_is_confirmed_after_an_upset(upset):
    lab, ann, _ = by_an_orc(Reel)
    upset(lab, ann)
    lefts, rights, rejections = ann.server[Vitals.armor], ann.server[Vitals.mana], []
    ann.client.on_reject(rejections.append)
    for input in ["right", "left"] * 10:
        tap(ann, input)
        lab.run(0.3)
    assert (ann.server[Vitals.armor] - lefts, ann.server[Vitals.mana] - rights, rejections) == (10, 10, [])


def test_a_restarted_client_is_not_blamed_for_what_the_last_one_did():
    class Listen(gas.Ability):
        passive = True

        async def activate(self):
            async for _ in self.wait_press("toggle"):
                self.heard_at = self.owner.world.time
                self.owner.add_base(Vitals.armor, 1)

    lab = gas.Lab(rtt=0.1)
    ann = lab.join("ann", [Vitals], [Listen])
    tap(ann)
    lab.run(1)
    lab.crash(ann)
    ann = lab.join("ann")
    lab.settle()
    assert (ann.client[Vitals.armor], lab.check()) == (1, [])


@pytest.mark.parametrize("rtt", [0, 0.1])
def test_the_server_does_not_wait_for_a_window_that_the_client_passed_while_it_was_away(rtt):
    class Volley(gas.Ability):
        async def activate(self):
            for _ in range(3):
                await self.wait(0.2)
                async with self.prediction_window():
                    self.owner.add_base(Vitals.armor, 1)

    for ticks in range(1, 36):
        lab = gas.Lab(rtt=rtt)
        ann = lab.join("ann", [Vitals], [Volley])
        ann.client.activate(Volley)
        lab.run(rtt + ticks / 60)
        lab.drop(ann)
        lab.resume(ann)
        lab.run(max(0.7 - ticks / 60, 0.05) + rtt)
        assert (ann.server[Vitals.armor], ann.server.is_active(Volley)) == (3, False)
        lab.settle()
        assert (ann.client[Vitals.armor], lab.check()) == (3, [])
