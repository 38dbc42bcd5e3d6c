import random

import pytest

import gas
from abilities import shooter
from abilities.ballistics import Bullets
from abilities.interaction import Interactable, InteractionTags, Interactor
from abilities.interaction.shipped.doors import Door, DoorSettings, door
from abilities.interaction.shipped.transit import Car
from abilities.inventory import Inventory
from abilities.weapons import Loadout
from attributes import Mobility, Tags, Vitals
from effects import deal_damage
from gas._state.saves.format import MAX_WORLD_BYTES, seal, unseal
from gas.scene import Placed, Scene
from gas.scene.vectors import angles_of, sub
from tests.kit.saves.works import FILES, named, new_shooter, new_world, pawn_of, tap, thing

WHERE = ["the same world", "a new world", "another level"]


def reloaded(world, where):
    data = world.save()
    if where != "the same world":
        world = new_world(seed=99)
    if where == "another level":
        Scene.of(world).travel("roof")
    world.advance(1.2345)
    world.load(data)
    return world


@pytest.fixture(params=WHERE)
def reload(request):
    return lambda world: reloaded(world, request.param)


def use(hero, name):
    x, y, _ = thing(hero.world, name).position
    pawn_of(hero).teleport((x - 100, y, 0), 0)
    hero.world.advance(0.3)
    assert Interactor.of(hero).use(named(hero.world, name)) is None
    hero.world.advance(0.1)


def test_the_level_is_the_saved_one(reload):
    world = new_shooter().world
    Scene.of(world).travel("roof")
    world = reload(world)
    world.advance(0.5)
    assert (Scene.of(world).level.name, len(Scene.of(world).things)) == ("roof", 1)
    assert pawn_of(named(world, "hero")).grounded


def test_a_door_swings_on_within_its_limits_and_a_locked_one_can_be_unlocked(reload):
    world = new_world()
    thing(world, "door").swing(90, 45)
    world.advance(1)
    world = reload(world)
    thing(world, "vault").swing(90, 180)
    world.advance(0.5)
    assert (thing(world, "door").angle, thing(world, "vault").angle) == pytest.approx((67.5, 0), abs=1.5)
    named(world, "vault").remove_tag(InteractionTags.LOCKED)
    Door.of(named(world, "vault")).push(new_shooter(world), "tap")
    thing(world, "door").swing(-90, 180)
    world.advance(2)
    assert (thing(world, "door").angle, abs(thing(world, "vault").angle)) == pytest.approx((-90, 90), abs=5)


def test_pickups_restock_or_stay_gone(reload):
    hero = new_shooter()
    use(hero, "coin")
    use(hero, "key")
    world = reload(hero.world)
    assert "coin" not in [actor.name for actor in world.actors]
    world.advance(2)
    hero = named(world, "hero")
    use(hero, "key")
    assert (Inventory.of(hero).count("key"), Inventory.of(hero).count("coin")) == (2, 1)


def test_a_load_brings_back_what_was_taken_since_and_it_works_after_the_clock_went_back():
    hero = new_shooter()
    data = hero.world.save()
    for _ in range(12):
        hero.world.advance(0.5)
        use(hero, "coin")
        assert Inventory.of(hero).count("coin") == 1
        hero.world.load(data)


def test_a_chest_that_was_being_searched_can_be_searched(reload):
    hero = new_shooter()
    use(hero, "chest")
    world = reload(hero.world)
    assert named(world, "chest")[Interactable.state] == "awake"
    use(hero := named(world, "hero"), "chest")
    world.advance(1)
    assert Inventory.of(hero).count("gem") == 1


def test_a_crate_that_was_carried_is_put_down(reload):
    hero = new_shooter()
    pawn_of(hero).teleport((-100, -600, 0))
    yaw, pitch = angles_of(sub(thing(hero.world, "crate").position, pawn_of(hero).eye))
    hero.steer(yaw=yaw, pitch=pitch)
    tap(hero, "grab")
    hero.world.advance(0.2)
    assert thing(hero.world, "crate").weightless
    crate = thing(reload(hero.world), "crate")
    assert (crate.weightless, "move" in crate.blocks, crate.actor.effects()) == (False, True, [])


def test_a_grenade_in_flight_goes_off_once(reload):
    def thrown():
        hero = new_shooter()
        Loadout.of(hero).select("grenade")
        hero.world.advance(1)
        hero.steer(pitch=-85)
        tap(hero, "fire")
        hero.world.advance(0.3)
        return hero.world

    twin, world = thrown(), reload(thrown())
    assert len(Bullets.of(Scene.of(world))) == 1
    for each in (twin, world):
        each.advance(3.5)
    assert named(world, "hero")[Vitals.health] == named(twin, "hero")[Vitals.health] < 100


def test_a_load_ends_what_was_fired_since():
    hero = new_shooter()
    data = hero.world.save()
    hero.steer(pitch=45)
    tap(hero, "fire")
    hero.world.load(data)
    assert not Bullets.of(Scene.of(hero))


def test_a_world_with_another_space_refuses_the_save():
    data = new_shooter().world.save()
    for world, save, fault in [
        (gas.World(), data, "with a level"),
        (new_world(), gas.World().save(), "with no level"),
        (gas.World(space=shooter.levels(FILES[1])), data, "no level 'works'"),
    ]:
        actors = world.actors
        with pytest.raises(gas.DataError, match=fault):
            world.load(save, shooter.catalog)
        assert world.actors == actors


@pytest.mark.parametrize("part", ["level", "things", "avatars", "built", "parts"])
@pytest.mark.parametrize("value", [None, [[1, 2, [], []]], [7]])
def test_a_damaged_scene_changes_nothing(part, value):
    world = new_shooter().world
    data = world.save()
    body = unseal(data, MAX_WORLD_BYTES)[1]
    body["space"][part] = value
    with pytest.raises(gas.DataError):
        world.load(seal(body, MAX_WORLD_BYTES))
    assert world.save() == data


def act(world, dice):
    """Nothing here leaves an ability running, since a load ends those."""
    one = named(world, dice.choice(["alice", "bob"]))
    match dice.randrange(10):
        case 0 | 1:
            one.steer(forward=dice.choice([0, 1]), yaw=dice.uniform(-180, 180))
        case 2:
            tap(one, "jump")
        case 3:
            deal_damage(one, dice.choice([20, 1e4]))
        case 4:
            Car.of(named(world, "lift")).call(dice.choice(["top", "ground"]))
        case 5:
            thing(world, "crate").push((dice.uniform(-2000, 2000), 0, 3000))
        case 6:
            thing(world, "door").swing(dice.uniform(-90, 90), 90)
        case 7:
            tap(one, "drop")
        case 8:
            one.set_base(Mobility.stamina, dice.uniform(0, 100))
        case 9 if pawn_of(one):
            pawn_of(one).teleport((*thing(world, dice.choice(["ferry", "lift"])).position[:2], 450))
    world.advance(dice.randrange(1, 30) / 60)


def picture(world):
    """What must be equal, and the places of rigid bodies, which Bullet's lost contacts can shift."""
    things = sorted(Scene.of(world).things, key=lambda it: it.actor.id)
    players = [
        (
            it[Vitals.health],
            it[Mobility.stamina],
            sorted(it.tags),
            Inventory.of(it).items,
            Loadout.of(it).magazines,
        )
        for it in (named(world, "alice"), named(world, "bob"))
    ]
    places = [(it.actor.id, it.actor.name, it.blocks, it.mass or it.position) for it in things]
    car = Car.of(named(world, "lift"))
    exact = (world.time, players, places, car.stop, car.calls, [it.name for it in world.actors])
    return exact, [part for it in things if it.mass for part in it.position]


@pytest.mark.parametrize("seed", range(12))
def test_a_world_that_is_saved_and_loaded_at_any_tick_goes_on_as_its_twin_does(seed):
    def played():
        world, dice = new_world(seed), random.Random(seed)
        new_shooter(world, "alice"), new_shooter(world, "bob", "east")
        for _ in range(dice.randrange(5, 30)):
            act(world, dice)
        return world

    twin, world = played(), reloaded(played(), WHERE[seed % 3])
    for name in ("alice", "bob"):
        if (pawn := pawn_of(named(twin, name))) is not None:
            named(world, name).steer(forward=pawn.controls.forward)
    assert picture(world) == picture(twin)
    for each in (twin, world):
        each.advance(3 / 60)
    assert picture(world)[1] == pytest.approx(picture(twin)[1], abs=2)
    if any(it.mass and it.velocity[2] < -500 for it in Scene.of(twin).things):
        return  # a hard bounce magnifies the last digit of a float, so the two may now rightly part
    for step in range(20):
        for each in (twin, world):
            act(each, random.Random(seed * 100 + step))
        (exact, bodies), (twin_exact, twin_bodies) = picture(world), picture(twin)
        assert exact == twin_exact
        assert bodies == pytest.approx(twin_bodies, abs=30)


def test_a_firefight_saves_at_every_tick():
    alice = new_shooter(name="alice")
    world, bob = alice.world, new_shooter(alice.world, "bob", "east")
    tap(alice, "totem")
    for each in (alice, bob):
        each.press("fire")
    for _ in range(60):
        world.advance(0.05)
        data = world.save()
    assert alice.has_tag(Tags.DEAD) or alice[Vitals.health] < 100
    again = new_world()
    again.load(data)
    again.advance(5)
    assert named(again, "totem").alive
    assert named(again, "alice").has_tag("State.Warded")


def test_a_shield_still_weakens_shots(reload):
    def harm(world):
        tap(named(world, "alice"), "fire")
        world.advance(0.3)
        return named(world, "bob")[Vitals.health]

    def duel():
        return new_shooter(new_shooter(name="alice").world, "bob", "east").world

    assert harm(reload(duel())) == harm(duel()) < 100


def place_gate(world):
    door.place(
        Scene.of(world), Placed(kind="door", name="gate", at=(900, 900, 105)), DoorSettings(locked=True)
    )


class Summon(gas.Ability):
    async def activate(self):
        place_gate(self.owner.world)


@pytest.mark.parametrize("by_ability", [False, True])
def test_a_door_that_was_placed_in_play_can_be_unlocked(reload, by_ability):
    world = gas.World(space=shooter.levels(*FILES), catalog=gas.Catalog(shooter.catalog, Summon))
    if by_ability:
        summoner = world.spawn("summoner", abilities=[Summon])
        summoner.activate(Summon)
        summoner.despawn()
    else:
        place_gate(world)
    world = reload(reload(world))
    named(world, "gate").remove_tag(InteractionTags.LOCKED)
    thing(world, "gate").swing(90, 180)
    world.advance(1)
    assert [it.name for it in world.actors].count("gate") == 1
    assert thing(world, "gate").angle == pytest.approx(90, abs=2)
