import attrs
import pytest

import attributes
import effects
import gas
from abilities.death import DeathSettings
from attributes import Mobility, Tags, Vitals, VitalsViewModel
from effects import Damage, DamageContext, DamageReceiver, damage_effect, deal_damage, heal

RIFLE = Damage(40, gas.Curve({1000: 1, 3000: 0.5}), {"head": 2, "flesh": 1.25})


@pytest.fixture
def world():
    return gas.World(catalog=gas.Catalog(attributes, effects, Window))


def target_of(world, **values):
    return world.spawn("target", [Vitals(max_health=1000, health=1000, **values)])


def shot(part=None, surface=None, **fields):
    return DamageContext(hit=gas.Hit(None, (0, 0, 0), surface=surface, part=part), **fields)


class Window(DamageReceiver):
    taken = ()

    def take_damage(self, amount, context):
        self.taken += ((amount, context.instigator),)


@pytest.mark.parametrize(
    ("context", "lost"),
    [
        (shot(), 40),
        (shot(distance=2000), 30),
        (shot(distance=9000), 20),
        (shot("head", "flesh"), 80),
        (shot("legs", "flesh"), 50),
        (shot("legs", "steel"), 40),
        (shot(shield=0.25), 10),
        (shot(shield=0), 0),
        (shot("head", distance=2000, shield=0.5), 30),
    ],
)
def test_damage_is_base_times_distance_times_material_times_shield(world, context, lost):
    target = target_of(world)
    assert deal_damage(target, RIFLE, context=context) == pytest.approx(lost)
    assert target[Vitals.health] == pytest.approx(1000 - lost)
    assert target[Vitals.damage] == 0


@pytest.mark.parametrize(
    ("armor", "penetration", "lost"),
    [(0, 0, 120), (50, 0, 80), (100, 0, 60), (200, 0, 40), (200, 50, 60), (200, 100, 120), (10_000, 0, 24)],
)
def test_armor_has_diminishing_returns_and_a_cap_after_penetration(world, armor, penetration, lost):
    attacker = world.spawn("attacker", [Vitals(armor_penetration=penetration)])
    assert deal_damage(target_of(world, armor=armor), 120, attacker) == pytest.approx(lost)


def test_the_armor_curve_is_the_targets_own(world):
    assert deal_damage(target_of(world, armor=50, armor_constant=50), 100) == pytest.approx(50)
    assert deal_damage(target_of(world, armor=900, armor_cap=0.25), 100) == pytest.approx(75)


def test_a_targets_own_penetration_does_not_weaken_her_armor(world):
    assert deal_damage(target_of(world, armor=100, armor_penetration=100), 100) == pytest.approx(50)


def test_the_attacker_may_lack_vitals_or_be_gone(world):
    target, trap = target_of(world, armor=100), world.spawn("trap")
    leaver = world.spawn("leaver", [Vitals(armor_penetration=100)])
    leaver.despawn()
    assert deal_damage(target, 100, trap) == pytest.approx(50)
    assert deal_damage(target, 100, leaver) == pytest.approx(100)


def test_the_effect_takes_a_base_damage_from_any_caller(world):
    target = target_of(world, armor=100)
    target.apply(damage_effect, set_by_caller={"damage": 30})
    assert target[Vitals.health] == 985


def test_healing_stops_at_the_maximum_and_never_harms(world):
    target = world.spawn("target", [Vitals(health=50)])
    heal(target, 20)
    heal(target, -500)
    assert target[Vitals.health] == 70
    heal(target, 500)
    assert (target[Vitals.health], target[Vitals.healing]) == (100, 0)


def test_the_dead_are_neither_hurt_nor_healed(world):
    target = world.spawn("target", [Vitals(health=50)])
    target.add_tag(Tags.DEAD)
    assert not heal(target, 10)
    assert deal_damage(target, 10) == 0
    assert target[Vitals.health] == 50


def test_running_out_of_health_is_announced_once_with_the_killing_blow(world):
    target, attacker, heard = world.spawn("target", [Vitals]), world.spawn("attacker"), []
    target.on_event(Tags.OUT_OF_HEALTH, heard.append)
    lost = [deal_damage(target, 60, attacker, shot(distance=distance)) for distance in (1, 2, 3)]
    assert lost == [60, 40, 0]
    assert [(event.source, event.payload.distance) for event in heard] == [(attacker, 2)]


def test_what_has_no_vitals_takes_the_same_damage_through_the_plain_interface(world):
    class Bottle:
        def take_damage(self, amount, context):
            self.taken = (amount, context.instigator)

    bottle, window, attacker = Bottle(), world.spawn("window", [Window]), world.spawn("attacker")
    context = shot("head", distance=2000, shield=0.5)
    dealt = [deal_damage(each, RIFLE, attacker, context) for each in (bottle, window, target_of(world))]
    assert dealt == [30, 30, 30]
    assert (bottle.taken,) == window.attributes(Window).taken == ((30, attacker),)


def test_what_cannot_be_hurt_takes_nothing(world):
    gone = world.spawn("window", [Window])
    gone.despawn()
    assert [deal_damage(each, 10) for each in (None, world.spawn("rock"), gone)] == [0, 0, 0]


def test_a_client_deals_no_damage(lab):
    alice, window = lab.join("alice", [Vitals]), lab.spawn("window", [Window])
    assert deal_damage(alice.client, 10) == deal_damage(window.seen_by(alice), 10) == 0
    assert window.seen_by(alice).attributes(Window).taken == ()


def test_a_games_own_context_fields_cross_the_wire_with_the_shield_mark():
    @attrs.frozen(kw_only=True)
    class Burning(DamageContext):
        heat: int

    cues, seen = gas.CueHandlers(), []
    cues.on(Tags.DAMAGE_CUE)(lambda cue: seen.append((cue.context.shield, cue.context.heat, cue.magnitude)))
    lab = gas.Lab(rtt=0.1, cues=cues)
    alice, _ = lab.join("alice", [Vitals]), lab.join("bob")
    deal_damage(alice.server, 40, context=Burning(shield=0.5, heat=7))
    lab.settle()
    assert [each[:2] for each in seen] == [(0.5, 7)] * 2
    assert [each[2] for each in seen] == [20, 20]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("base = -1", "base"),
        ("base = 1\nmaterials = { head = -2 }", "materials"),
        ("base = 1\nfalloff = { 0 = 1, 10 = -1 }", "falloff"),
    ],
)
def test_a_bad_damage_table_names_its_field(tmp_path, text, fault):
    (path := tmp_path / "damage.toml").write_text(text)
    with pytest.raises(gas.FileError, match=rf"damage.toml:\d: {fault}"):
        gas.files.load(path, Damage)


def test_the_view_model_reports_each_change_once_until_closed(lab):
    alice, shown = lab.join("alice", [Vitals, Mobility]), []
    model = VitalsViewModel(alice.client, shown.append)
    both = [gas.Modifier(Vitals.max_health, "add", 100), gas.Modifier(Mobility.stamina, "add", -75)]
    alice.server.apply(gas.Effect("training", modifiers=both))
    lab.settle()
    assert [(view.health_fraction, view.stamina_fraction) for view in shown] == [(1, 1), (0.5, 0.25)]
    assert (model.view.move_speed, model.view.armor_penetration) == (600, 0)

    model.close()
    deal_damage(alice.server, 10)
    lab.settle()
    assert len(shown) == 2


def test_the_view_model_outlives_a_set_that_is_taken_away(world):
    actor = world.spawn("hero", [Vitals, Mobility])
    model = VitalsViewModel(actor, lambda view: None)
    actor.remove_attributes(Mobility)
    deal_damage(actor, 5)
    assert (model.view.health, model.view.stamina) == (95, None)


def test_the_view_model_of_another_player_leaves_out_her_secrets(lab):
    alice, bob = lab.join("alice", [Vitals(armor=5), Mobility]), lab.join("bob")
    view = VitalsViewModel(alice.seen_by(bob), lambda view: None).view
    assert (view.health, view.armor, view.stamina, view.stamina_fraction) == (100, 5, None, 0)


def test_a_hit_tells_an_observer_who_where_and_how_much_in_few_bytes():
    cues, seen = gas.CueHandlers(), []
    cues.on(Tags.DAMAGE_CUE)(
        lambda cue: seen.append((cue.context.instigator.name, cue.surface, cue.magnitude))
    )
    lab = gas.Lab(rtt=0.1, cues=cues)
    bob, target = lab.join("bob"), lab.spawn("target", [Vitals])
    blow = shot("legs", "flesh", distance=1234.5, direction=(0.6, 0.8, 0.0))
    for _ in range(2):  # names are spelt out only the first time
        before = bob.down.bytes_sent
        deal_damage(target.server, 10.5, bob.server, blow)
        lab.settle()
    assert seen == [("bob", "legs", 11)] * 2
    assert bob.down.bytes_sent - before < 60


def test_a_target_or_a_context_of_the_wrong_kind_is_named(world):
    with pytest.raises(gas.UsageError, match="'bob' is no actor"):
        deal_damage("bob", 5)
    with pytest.raises(gas.UsageError, match="is a DamageContext"):
        deal_damage(world.spawn("bob", [Vitals]), 5, context=gas.Context())


def test_a_near_miss_of_a_body_part_in_the_death_settings_is_an_error():
    with pytest.raises(gas.DefinitionError, match=r"default_bone: .* did you mean 'torso'"):
        DeathSettings(wait=1, corpse_time=1, impulse=1, default_bone="toros")
