from pathlib import Path

import attrs
import pytest

import gas
from abilities import shooter
from abilities.classes import choose_class, class_of
from abilities.death import Death, restart
from abilities.inventory import Inventory
from abilities.tools import Tools
from abilities.weapons import Loadout
from abilities.weapons.hands import WeaponHands
from abilities.weapons.tags import WeaponTags
from attributes import Corpse, Mobility, Tags, Vitals
from effects import DamageContext, damage_effect, deal_damage
from gas.scene import Avatar, Scene
from tests.kit.saves.works import FILES, new_shooter, new_world, pawn_of, tap, thing


@pytest.fixture(params=["itself", "outfitted", "bare"])
def reload(request):
    def reload(actor, data=None):
        data = data or actor.save()
        if request.param != "itself":
            actor = new_shooter() if request.param == "outfitted" else new_world().spawn("hero")
        actor.load(data)
        return actor

    return reload


def is_in_a_living_body(actor):
    pawn = pawn_of(actor)
    return bool(pawn.blocks) and not pawn.actor.has_attributes(Corpse) and not actor.has_tag(Tags.DEAD)


def dead_heavy(seconds):
    hero = new_shooter()
    choose_class(hero, "heavy")
    deal_damage(hero, 1e4)
    hero.world.advance(seconds)
    return hero


@pytest.mark.parametrize("seconds", [0, 1, 4])
def test_the_dead_respawn_on_time_and_die_only_once(reload, seconds):
    hero, deaths = dead_heavy(seconds), []
    hero.on_event(Tags.DIED, deaths.append)
    hero = reload(hero)
    hero.world.advance(4 - seconds)
    assert hero.has_tag(Tags.DEAD)
    hero.world.advance(0.05)
    assert is_in_a_living_body(hero)
    assert (hero[Vitals.health], Loadout.of(hero).equipped, deaths) == (150, "rocket launcher", [])


def test_a_version_1_save_of_the_dead_respawns(reload):
    hero = reload(new_shooter(), Path(__file__).with_name("dead-heavy-1.gassave").read_bytes())
    assert (hero.has_tag(Tags.DEAD), pawn_of(hero).blocks) == (True, ())
    hero.world.advance(4.1)
    assert is_in_a_living_body(hero)
    assert (hero[Vitals.health], Loadout.of(hero).equipped) == (150, "rocket launcher")


@pytest.mark.parametrize("seconds", [1, 4])
def test_a_living_save_gives_the_dead_a_living_body(seconds):
    hero = new_shooter()
    hero.steer(forward=1)
    hero.world.advance(0.5)
    data, place = hero.save(), (pawn_of(hero).position, pawn_of(hero).velocity)
    deal_damage(hero, 1e4)
    hero.world.advance(seconds)
    hero.load(data)
    assert is_in_a_living_body(hero)
    pawn = pawn_of(hero)
    assert (pawn.position, pawn.velocity) == place
    hero.world.advance(5)
    assert pawn_of(hero) is pawn


def test_progress_that_is_loaded_into_the_dead_leaves_the_countdown_alone():
    hero = dead_heavy(1)
    hero.load(hero.save(only=[Mobility]))
    hero.world.advance(3.05)
    assert is_in_a_living_body(hero)


def test_a_cancelled_death_leaves_nobody_alive_in_a_corpse(reload):
    hero = dead_heavy(1)
    hero.cancel(Death)
    hero = reload(hero)
    hero.world.advance(5)
    assert hero.has_tag(Tags.DEAD)
    restart(hero)
    assert is_in_a_living_body(hero)


def test_a_shooter_loads_whole_with_its_place(reload):
    hero = new_shooter()
    choose_class(hero, "scout")
    hero.steer(forward=1, yaw=30, pitch=10)
    hero.world.advance(0.5)
    tap(hero, "jump")
    hero.world.advance(0.2)

    def picture(actor):
        pawn = pawn_of(actor)
        return pawn.position, pawn.velocity, pawn.yaw, pawn.view, Inventory.of(actor).items

    before = picture(hero)
    hero = reload(hero)
    assert picture(hero) == before
    restart(hero)
    assert Loadout.of(hero).equipped == "pistol"
    assert choose_class(hero, "heavy")


def test_a_refused_load_changes_nothing():
    bare = new_world().spawn("hero")
    actors = bare.world.actors
    with pytest.raises(gas.DataError):
        bare.load(new_shooter().save(), gas.Catalog(Vitals, Mobility))
    assert (bare.attribute_sets, bare.world.actors) == ((), actors)


def test_an_inventory_keeps_its_starting_items():
    bag = gas.World().spawn("bag", [Inventory({"key": 2})])
    Inventory.of(bag).take("key")
    bare = gas.World().spawn("bag")
    bare.load(bag.save(), gas.Catalog(Inventory))
    Inventory.of(bare).reset()
    assert Inventory.of(bare).items == {"key": 2}


def test_a_rider_is_on_the_platform_wherever_that_has_got_to(reload):
    hero = new_shooter()
    pawn_of(hero).teleport((50, 2000, 25))
    hero.world.advance(3)
    offset = pawn_of(hero).position[0] - thing(hero.world, "ferry").position[0]
    hero = reload(hero)
    hero.world.advance(1)
    assert pawn_of(hero).position[0] - thing(hero.world, "ferry").position[0] == pytest.approx(offset)


def test_in_another_level_it_starts_at_a_spawn_point():
    hero, other = new_shooter(), new_shooter()
    pawn_of(hero).teleport((3000, 3000, 0))
    Scene.of(other).travel("roof")
    start = pawn_of(other).position
    pawn_of(other).teleport((50, 50, 900))
    other.load(hero.save())
    assert pawn_of(other).position == start


@pytest.mark.parametrize(("only", "x"), [([Vitals], 0), ([Vitals, Avatar], 3000)])
def test_a_part_has_a_place_only_with_the_avatar(only, x):
    hero, other = new_shooter(), new_shooter()
    pawn_of(hero).teleport((3000, 0, 0))
    other.load(hero.save(only=only))
    assert pawn_of(other).position[0] == x


@pytest.mark.parametrize("is_armed", [True, False])
def test_a_save_of_only_the_inventory_has_the_rounds_in_the_magazines(is_armed):
    def rounds(actor):
        return Inventory.of(actor).items, Loadout.of(actor).magazines

    hero, other = new_shooter(), new_shooter()
    hero.add_base(Loadout.magazine, -11)
    if not is_armed:
        Inventory.of(other).replace({})
    other.load(hero.save(only=[Inventory]))
    assert rounds(other) == rounds(hero)
    other.load(other.save(only=[Vitals]))
    assert rounds(other) == rounds(hero)


def test_a_load_does_not_enter_a_volume_again():
    hero, entries = new_shooter(), []
    hero.on_event("Event.Overlap.Enter", entries.append)
    pawn_of(hero).teleport((-2000, 0, 0))
    for _ in range(2):
        hero.world.advance(0.1)
        hero.load(hero.save())
    assert len(entries) == 1


@pytest.mark.parametrize("bare", [False, True])
def test_a_predicting_client_starts_at_the_place_that_on_join_loads(bare):
    hero = new_shooter()
    pawn_of(hero).teleport((50, 2000, 25), 90)
    hero.world.advance(1)
    offset, data = pawn_of(hero).position[0] - thing(hero.world, "ferry").position[0], hero.save()

    def on_join(player):
        player.spawn(**({} if bare else shooter.outfit())).load(data)

    lab = gas.Lab(game=shooter.game(*FILES, on_join=on_join), rtt=0.1)
    alice = lab.join("alice")
    lab.run(1)
    for actor in (alice.client, alice.server):
        pawn = pawn_of(actor)
        assert pawn.position[0] - thing(actor.world, "ferry").position[0] == pytest.approx(offset, abs=2)
        assert pawn.view[0] == pytest.approx(90, abs=0.1)
    assert Scene.of(alice.client).corrections(alice.client) == 0


@pytest.mark.parametrize("weapon", ["rifle", "grenade"])
def test_what_was_fired_is_not_refunded(reload, weapon):
    hero = new_shooter()
    Loadout.of(hero).select(weapon)
    hero.world.advance(1)
    full = Loadout.of(hero).rounds
    hero.press("fire")
    hero.world.advance(0.35 if weapon == "rifle" else 0)
    left = Loadout.of(hero).rounds
    assert Loadout.of(reload(hero)).rounds == left < full


def test_a_cast_that_has_launched_a_pawn_is_not_refunded():
    class Leap(gas.Ability):
        cost = gas.Effect("leap cost", modifiers=[gas.Modifier(Mobility.stamina, "add", -30)])

        async def activate(self):
            self.commit()
            pawn_of(self.owner).launch((0, 0, 500))
            await self.wait(1)

    hero = gas.World(space=shooter.levels(*FILES)).spawn("hero", [Mobility, Avatar], [Leap])
    hero.activate(Leap)
    hero.load(hero.save())
    hero.world.advance(0.1)
    assert (hero[Mobility.stamina], pawn_of(hero).grounded) == (70, False)


@pytest.mark.parametrize("seconds", [0.2, 1.0, 1.6, 2.5])
def test_a_reload_makes_and_loses_no_rounds(reload, seconds):
    hero = new_shooter()
    hero.set_base(Loadout.magazine, 3)
    total = 3 + Loadout.of(hero).reserve
    tap(hero, "reload")
    hero.world.advance(seconds)
    hero = reload(hero)
    tap(hero, "reload")
    hero.world.advance(3)
    assert (Loadout.of(hero).rounds, Loadout.of(hero).reserve) == (30, total - 30)


def test_stamina_comes_back_after_a_save_in_a_sprint(reload):
    hero = new_shooter()
    hero.steer(forward=1)
    hero.press("sprint")
    hero.world.advance(1)
    hero = reload(hero)
    tired = hero[Mobility.stamina]
    hero.world.advance(1)
    assert hero[Mobility.stamina] > tired


def test_one_press_turns_off_a_flashlight_that_was_saved_on(reload):
    hero = new_shooter()
    tap(hero, "flashlight")
    hero = reload(hero)
    assert hero[Tools.flashlight]
    tap(hero, "flashlight")
    assert not hero[Tools.flashlight]


def test_one_who_was_saved_at_a_wall_can_fire_away_from_it(reload):
    hero = new_shooter()
    pawn_of(hero).teleport((-954, -1000, 0), 180)
    hero.world.advance(0.5)
    assert hero.has_tag(WeaponTags.AT_A_WALL)
    hero = reload(hero)
    pawn_of(hero).teleport((0, 0, 0))
    hero.world.advance(0.5)
    assert not hero.has_tag(WeaponTags.AT_A_WALL)


def test_the_loadout_follows_items_that_are_loaded_alone():
    hero, other = new_shooter(), new_shooter()
    choose_class(hero, "heavy")
    other.load(hero.save(only=[Inventory]))
    assert Loadout.of(other).equipped in ("rocket launcher", "flamethrower", "melee")


def test_a_burn_keeps_the_penetration_of_a_caster_who_is_gone():
    burn = attrs.evolve(damage_effect, name="burn", duration=3, period=1)
    world = gas.World()
    caster = world.spawn("caster", [Vitals(armor_penetration=100)])
    victim = world.spawn("victim", [Vitals(armor=100)])
    victim.apply(burn, source=caster, set_by_caller={"damage": 10}, context=DamageContext())
    other = gas.World().spawn("victim")
    other.load(victim.save(), gas.Catalog(Vitals, burn, DamageContext))
    other.world.advance(1)
    assert other[Vitals.health] == 80


def test_a_class_is_remembered_by_the_player_and_not_the_name():
    lab = gas.Lab(game=shooter.game(*FILES))
    alice = lab.join("alice")
    choose_class(alice.server, "heavy")
    lab.disconnect(alice)
    stranger = lab.join("alice", identity="another key")
    assert class_of(stranger.server) == "soldier"
    lab.disconnect(stranger)
    assert class_of(lab.join("alice").server) == "heavy"


def test_a_dropped_shooter_stops_dies_respawns_and_plays_on():
    lab = gas.Lab(game=shooter.game(*FILES), rtt=0.1)
    alice = lab.join("alice")
    client, server = alice.client, alice.server
    client.steer(forward=1, yaw=-45)
    client.press("sprint")
    client.press("fire")
    lab.run(0.6)
    assert Loadout.of(server).rounds < 30
    lab.drop(alice)
    lab.run(0.7)
    stopped = (Loadout.of(server).rounds, pawn_of(server).position)
    lab.run(0.5)
    assert (Loadout.of(server).rounds, pawn_of(server).position) == stopped
    assert not server.has_tag(gas.any_of(Tags.SPRINTING, "Wish.Sprint"))

    deal_damage(server, 1e4)
    lab.run(4.2)
    assert is_in_a_living_body(server)
    lab.resume(alice)
    lab.run(0.3)
    start = pawn_of(server).position
    client.steer(forward=1)
    client.press("fire")
    lab.run(0.5)
    client.release("fire")
    client.steer(forward=0)
    lab.run(1)
    assert Loadout.of(client).rounds == Loadout.of(server).rounds < 30
    assert pawn_of(client).position == pytest.approx(pawn_of(server).position, abs=2)
    assert pawn_of(server).position != pytest.approx(start, abs=50)


@pytest.mark.parametrize("pause", [0, 0.3, 2])
def test_heat_and_recoil_go_on_from_a_save(reload, pause):
    def next_shot(actor):
        heat, pattern = Loadout.of(actor).heat, WeaponHands.of(actor).handling.recoil
        shake = pattern.shake
        tap(actor, "fire")
        return heat, *shake, pattern.index

    hero = new_shooter()
    hero.press("fire")
    hero.world.advance(0.85)
    hero.release("fire")
    hero.world.advance(0.05 + pause)
    data, expected = hero.save(), next_shot(hero)
    hero.world.advance(3)
    assert next_shot(reload(hero, data)) == pytest.approx(expected)
    assert (expected[0] > 0, expected[-1]) == ((True, 10) if pause < 1 else (False, 1))


def test_the_owner_s_client_takes_up_the_saved_heat_and_recoil():
    lab = gas.Lab(rtt=0.1, space=shooter.levels(*FILES))
    alice = lab.join("alice", **shooter.outfit())
    alice.client.press("fire")
    lab.run(0.95)
    alice.client.release("fire")
    lab.settle()
    data, heat = alice.server.save(), Loadout.of(alice.server).heat
    lab.run(3)
    alice.server.load(data)
    lab.run(0.07)
    assert heat > 0.6
    assert Loadout.of(alice.client).heat == pytest.approx(heat, abs=0.1)
    assert WeaponHands.of(alice.client).handling.recoil.index == 10


@pytest.mark.parametrize("prone", [True, False])
def test_a_load_brings_back_whether_the_player_was_prone(reload, prone):
    hero = new_shooter()
    hero.world.advance(0.2)
    for _ in range(prone):
        tap(hero, "prone")
    hero.world.advance(0.5)
    data = hero.save()
    tap(hero, "prone")
    hero.world.advance(0.5)
    hero = reload(hero, data)
    hero.world.advance(0.5)
    assert (hero.has_tag(Tags.PRONE), pawn_of(hero).half_height) == (prone, 34 if prone else 88)
    tap(hero, "prone")
    hero.world.advance(0.1)
    assert hero.has_tag(Tags.PRONE) != prone


def test_a_player_who_is_prone_in_a_world_s_save_stays_so():
    hero, world = new_shooter(), new_world()
    hero.world.advance(0.2)
    tap(hero, "prone")
    hero.world.advance(0.5)
    world.load(hero.world.save(), shooter.catalog)
    world.advance(0.5)
    assert next(it for it in world.actors if it.name == hero.name).has_tag(Tags.PRONE)
