"""What a game does with a world and its actors from outside any ability."""

import pytest

import gas


class Purse(gas.AttributeSet):
    coins = gas.Replicated(0)
    jingle = gas.Replicated(0, transient=True)


class Thank(gas.Ability):
    security = "server_only"
    target_blocked_tags = ["Rude"]

    async def activate(self):
        self.cue("Cue.Thanks", magnitude=self.payload_as(int))


def test_a_timer_of_the_games_own_fires_once_at_its_time_unless_cancelled():
    world, fired = gas.World(), []
    world.after(1.5, lambda: fired.append(world.time))
    world.after(1, lambda: fired.append("cancelled")).cancel()
    world.advance(10)
    assert fired == [1.5]
    with pytest.raises(gas.UsageError, match="cannot be negative"):
        world.after(-1, print)


def test_an_actor_gives_its_own_instance_of_a_set():
    hero = gas.World().spawn("hero", [Purse(coins=3)])
    assert hero.attributes(Purse).coins == 3
    assert hero.attribute_sets == (hero.attributes(Purse),)
    assert hero.attributes(gas.Animation) is None


def test_a_transient_field_replicates_but_is_neither_traced_nor_saved(lab):
    alice = lab.join("alice", [Purse])
    alice.server.set(Purse.jingle, 1)
    save = alice.server.save()
    alice.server.set(Purse.jingle, 2)
    alice.server.load(save)
    lab.settle()
    assert alice.client[Purse.jingle] == 2
    assert lab.trace.select(kind="field.change") == []


def test_a_cue_from_outside_is_the_authoritys_unless_it_is_local(lab):
    alice, _ = lab.join("alice"), lab.join("bob")
    assert alice.client.cue("Cue.Refused").reason == "not_authority"
    alice.client.cue("Cue.Hers", local=True)
    alice.server.cue("Cue.All")
    lab.settle()
    played = sorted((event.name, event.machine) for event in lab.trace.select(kind="cue.execute"))
    assert played == [("Cue.All", "alice"), ("Cue.All", "bob"), ("Cue.All", "server"), ("Cue.Hers", "alice")]


def test_an_event_starts_just_one_ability_as_a_trigger_would(lab):
    keys = []

    class Tip(gas.Ability):
        async def activate(self):
            keys.append(self.key)
            self.owner.activate(Thank, event=gas.Event("Event.Tip", 5))

    alice, oaf = lab.join("alice", abilities=[Tip, Thank]), lab.spawn("oaf")
    oaf.server.add_tag("Rude")
    assert alice.client.activate(Thank, event=gas.Event("Event.Tip", 9)).reason == "not_authority"
    alice.client.activate(Tip)
    lab.settle()
    assert keys == ["alice:1", "alice:1"]
    assert [(it.machine, it.detail["magnitude"]) for it in lab.trace.select(kind="cue.execute")] == [
        ("alice", 5),
        ("server", 5),
    ]
    assert alice.client.can_activate(Thank, event=gas.Event("Event.Tip", target=oaf.seen_by(alice))).tags == (
        "Rude",
    )


def test_a_late_despawn_outlives_the_ability_that_asked_for_it(world):
    class Plant(gas.Ability):
        async def activate(self):
            world.spawn("totem").despawn(after=2)

    world.spawn("hero", abilities=[Plant]).activate(Plant)
    world.advance(1.9)
    assert [actor.name for actor in world.actors] == ["hero", "totem"]
    world.advance(0.1)
    assert [actor.name for actor in world.actors] == ["hero"]


def test_an_actor_that_goes_before_its_time_is_despawned_once(world, hero):
    gone = []
    world.on_despawn(gone.append)
    hero.despawn(after=1)
    hero.despawn()
    world.advance(2)
    assert gone == [hero]


@pytest.mark.parametrize("seconds", [-1, float("nan"), "soon"])
def test_a_despawn_cannot_be_put_off_by_what_is_no_time(hero, seconds):
    with pytest.raises(gas.UsageError):
        hero.despawn(after=seconds)
    assert hero.alive


def test_a_set_finds_an_actors_own_instance_or_says_what_is_missing(world):
    rich, poor = world.spawn("rich", [Purse(coins=5)]), world.spawn("poor")
    assert Purse.of(rich).coins == 5
    with pytest.raises(gas.UsageError, match="poor has no Purse"):
        Purse.of(poor)


def test_timers_at_many_moments_of_one_step_are_no_loop(world):
    times = []

    def again():
        times.append(world.time)
        world.after(0.001, again)

    world.after(0.001, again)
    world.advance(3)
    assert len(times) == 3000


def test_a_timer_that_a_stopped_loop_put_off_fires_in_the_next_step(world):
    looping, rounds = [True], []

    def again():
        rounds.append(world.time)
        if looping:
            world.after(0, again)

    world.after(0.5, again)
    with pytest.raises(gas.LoopError):
        world.advance(1)
    looping.clear()
    rounds.clear()
    world.advance(1)
    assert rounds == [pytest.approx(1)]


def test_a_loop_of_the_games_own_timers_is_named(world):
    def again():
        world.after(0, again)

    again()
    with pytest.raises(gas.LoopError, match="again -> again"):
        world.advance(1)


async def never_awaited(*_):
    pass


@pytest.mark.parametrize(
    "listen",
    [
        lambda actor: actor.on_change(Purse.coins, never_awaited),
        lambda actor: actor.on_tag("State", never_awaited),
        lambda actor: actor.world.after(1, never_awaited),
    ],
)
def test_an_async_listener_is_an_error(world, listen):
    with pytest.raises(gas.GasError, match="never_awaited"):
        listen(world.spawn("hero", [Purse]))


def test_revoking_what_give_returned_is_an_error(hero):
    class Dash(gas.Ability):
        pass

    with pytest.raises(gas.UsageError, match="what give_set gave"):
        hero.revoke(hero.give(Dash))


def test_a_listener_hears_of_a_sets_attributes_once_all_of_it_is_given(world):
    class Pay(gas.Ability):
        pass

    class Ledger(gas.AttributeSet):
        debt = gas.Attribute(0)

    def open_ledger(home):
        if isinstance(home, Purse):
            assert home.owner.abilities == (Pay,)
            home.owner.add_attributes(Ledger)

    world.on_attributes(open_ledger)
    clerk = world.spawn("clerk")
    clerk.revoke(clerk.give_set(gas.AbilitySet(attributes=[Purse], abilities=[Pay])))
    assert [type(home) for home in clerk.attribute_sets] == [Ledger]


def test_an_actor_is_whole_when_its_despawn_is_announced_and_despawns_once():
    world, heard = gas.World(), []
    door = world.spawn("door")
    door.on_event("Event.Goodbye", lambda _: heard.append("goodbye"))
    world.on_despawning(lambda actor: (actor.send_event("Event.Goodbye"), actor.despawn()))
    world.on_despawning(lambda actor: heard.append(actor.alive and actor in world.actors))
    world.on_despawn(lambda actor: heard.append(actor.alive))
    door.despawn()
    assert heard == ["goodbye", True, False]


def test_a_field_that_is_not_traced_is_still_saved():
    class Odometer(gas.AttributeSet):
        steps = gas.Replicated(0, traced=False)

    world = gas.World(trace=True)
    walker, twin = world.spawn("walker", [Odometer]), world.spawn("twin", [Odometer])
    walker.set(Odometer.steps, 3)
    twin.load(walker.save())
    assert (twin[Odometer.steps], list(world.trace)) == (3, [])
