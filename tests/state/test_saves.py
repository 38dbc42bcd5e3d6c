"""Saving an actor, and going on as if the game had never stopped."""

import sys
import zlib

import attrs
import msgpack
import pytest

import gas
from tests.solo import Vitals


class Pack(gas.AttributeSet):
    power = gas.Attribute(10)
    items = gas.Replicated(())


@attrs.frozen(kw_only=True)
class Shot(gas.Context):
    critical: bool = False


def add(attribute, amount):
    return gas.Modifier(attribute, "add", amount)


shield = gas.Effect(
    "shield",
    duration=10,
    modifiers=[add(Vitals.armor, gas.Curve({1: 5, 3: 15}))],
    granted_tags=["State.Shielded"],
    cues=["Cue.Shield"],
    stacking=gas.Stacking(limit=3, expiry="one"),
)
burn = gas.Effect("burn", 4, 1, modifiers=[add(Vitals.health, gas.SetByCaller("heat"))])
vigour = gas.Effect("vigour", duration=5, modifiers=[add(Vitals.max_health, 50)])
regrowth = gas.Effect("regrowth", 9, 1, modifiers=[add(Vitals.health, 1)], active_if=gas.none_of("State.Wet"))
venom = gas.Effect(
    "venom",
    3,
    1,
    modifiers=[add(Vitals.health, gas.FromAttribute(Pack.power, snapshot=True, coefficient=-1))],
)
bond = gas.Effect("bond", duration=9, modifiers=[add(Vitals.armor, gas.FromAttribute(Pack.power))])
double = gas.Effect("double", 9, 1, False, modifiers=[gas.Modifier(Vitals.armor, "multiply", 2)])
increment = gas.Effect("increment", 9, 2, False, modifiers=[add(Vitals.armor, 1)])


class Dash(gas.Ability):
    cooldown = gas.Effect("dash cooldown", duration=3, granted_tags=["Cooldown.Dash"])

    async def activate(self):
        self.commit()


class Guard(gas.Ability):
    owned_tags = ["State.Guarding"]

    async def activate(self):
        self.hold(shield)
        self.hold("State.Braced")
        await self.wait(100)


boots = gas.Effect("boots", duration=2, granted_abilities=[Dash])
catalog = gas.Catalog(sys.modules[__name__])


def reloaded(actor, *neighbours, trace=False):
    world = gas.World(trace=trace)
    world.advance(123.456)
    for neighbour in neighbours:
        world.spawn(neighbour.name).load(neighbour.save(), catalog)
    copy = world.spawn(actor.name)
    copy.load(actor.save(), catalog)
    return copy


def picture(actor):
    return {
        "values": [(actor.base(each), actor[each]) for each in Vitals.members.values()],
        "effects": [(each.effect, each.stacks, each.remaining, each.inhibited) for each in actor.effects()],
        "tags": {str(tag): actor.tag_count(tag) for tag in actor.tags},
        "abilities": actor.abilities,
    }


def busy(hero):
    hero.add_attributes(Pack)
    hero.set(Pack.items, ("rope", 2))
    hero.give(Dash, level=2, input="dash")
    hero.activate(Dash)
    hero.apply(shield, level=2)
    hero.apply(shield, level=2)
    hero.apply(burn, set_by_caller={"heat": -3}, context=Shot(critical=True))
    hero.apply(regrowth)
    hero.add_tag("State.Wet")
    hero.add_tag("Local.Note", replicate=False)
    hero.world.advance(1.5)
    return hero


def sealed(body, version=1):
    return b"gas-save" + version.to_bytes(2, "big") + zlib.crc32(body).to_bytes(4, "big") + body


@pytest.mark.parametrize("trace", [True, False])
def test_a_loaded_game_goes_on_as_if_never_stopped(hero, trace):
    copy = reloaded(busy(hero), trace=trace)
    for step in range(50):
        assert picture(copy) == picture(hero)
        for actor in (hero, copy):
            actor.world.advance(0.5)
            if step == 5:
                actor.remove_tag("State.Wet")
                actor.remove_tag("Local.Note")


SAMPLE = bytes.fromhex(
    "6761732d7361766500014c12847c83a57374617465dc002700a6566974616c73c300a45061636bc301b1566974616c732e6d"
    "61785f6865616c74686401ac566974616c732e61726d6f720001ad566974616c732e6865616c74685f01aa5061636b2e706f"
    "7765720a01aa5061636b2e6974656d739300a4726f70650203a953746174652e57657401050193ad6461736820636f6f6c64"
    "6f776ece3f15e70082050208a444617368050293a6736869656c64cf00000001657c1d0083020205020d910a050393a46275"
    "726ece6924810085079706a453686f74c0c0c0c0c311ce15074d000681a468656174cbc00800000000000010ce2a0e9a000d"
    "91fd050493a8726567726f777468cf000000013b6d83008311ce15074d0003c310ce2a0e9a000792a444617368009402a464"
    "617368c0c3aa6c6f63616c207461677381aa4c6f63616c2e4e6f746501ab74696d6572206f72646572969201009202009203"
    "00920400920301920401"
)


def test_a_save_of_the_first_version_still_loads(hero):
    copy = gas.World().spawn("copy")
    copy.load(SAMPLE, catalog)
    assert picture(copy) == picture(busy(hero))


def test_the_format_changes_only_with_its_version(hero):
    assert busy(hero).save() == SAMPLE[:9] + b"\x02" + SAMPLE[10:]  # it has none of what version 2 adds


def test_a_cooldown_and_its_grant_go_on(hero):
    copy = reloaded(busy(hero))
    assert (copy.cooldown(Dash), copy.activate(Dash).reason) == (1.5, "cooldown")
    copy.world.advance(1.5)
    copy.press("dash")
    assert copy.cooldown(Dash) == 3


def test_fields_contexts_and_extra_tags_come_back(hero):
    busy(hero).apply(hero.make_spec(vigour, tags="Buff.Extra", granted_tags="State.Extra"))
    copy = reloaded(hero)
    assert copy[Pack.items] == ("rope", 2)
    assert copy.effects(burn)[0].spec.context_as(Shot).critical
    assert copy.has_tag("State.Extra")
    copy.remove("Buff")
    assert not copy.has_tag("State.Extra")


def test_a_base_above_the_plain_maximum_survives(hero):
    hero.apply(vigour)
    hero.set_base(Vitals.health, 140)
    assert reloaded(hero)[Vitals.health] == 140


def test_timers_due_together_keep_their_order(world, hero):
    hero.apply(double)
    hero.apply(increment)
    world.advance(1.5)
    copy = reloaded(hero)
    for actor in (hero, copy):
        actor.world.advance(1)
    assert copy[Vitals.armor] == hero[Vitals.armor] == 2


def test_an_ability_that_an_effect_granted_still_goes_with_it(hero):
    hero.apply(boots)
    copy = reloaded(hero)
    assert copy.abilities == (Dash,)
    copy.world.advance(2)
    assert copy.abilities == ()


def test_what_a_running_ability_holds_is_left_out(hero):
    hero.give(Guard)
    hero.activate(Guard)
    copy = reloaded(hero)
    assert (copy.abilities, copy.is_active(Guard), copy.tags, copy.effects()) == ((Guard,), False, (), [])
    assert hero.is_active(Guard)


def test_a_source_is_found_again_by_name_and_followed(world, hero):
    witch = world.spawn("witch", attributes=[Pack])
    hero.apply(bond, source=witch)
    copy = reloaded(hero, witch)
    copy.world.actors[0].set_base(Pack.power, 30)
    assert (copy[Vitals.armor], copy.effects()[0].source.name) == (30, "witch")


def test_a_lasting_effect_keeps_the_magnitude_of_a_source_that_is_gone_through_many_saves(world, hero):
    witch = world.spawn("witch", attributes=[Pack(power=7)])
    hero.add_attributes(Pack(power=1))
    hero.apply(bond, source=witch)
    witch.despawn()
    assert reloaded(hero)[Vitals.armor] == 7
    assert reloaded(reloaded(hero))[Vitals.armor] == 7


def test_a_poison_goes_on_though_its_source_is_gone(world, hero):
    witch = world.spawn("witch", attributes=[Pack])
    hero.apply(venom, source=witch)
    witch.despawn()
    copy = reloaded(hero)
    for actor in (hero, copy):
        actor.world.advance(3)
    assert copy[Vitals.health] == hero[Vitals.health] == 60


def test_a_stack_from_a_source_that_is_gone_does_not_become_the_targets_own(world, hero):
    mark = gas.Effect("mark", duration=9, stacking=gas.Stacking(by="source"))
    witch = world.spawn("witch")
    hero.apply(mark, source=witch)
    witch.despawn()
    hero.load(hero.save())
    hero.apply(mark)
    assert [each.stacks for each in hero.effects()] == [1, 1]


def test_a_load_replaces_all_that_was_there(world, hero):
    before, save = picture(hero), hero.save()
    busy(hero).give(Guard)
    hero.activate(Guard)
    hero.load(save)
    world.advance(20)
    assert picture(hero) == before
    assert not hero.has_attributes(Pack)


def test_listeners_stay_and_hear_only_the_net_difference(hero):
    heard = []
    hero.apply(shield)
    save = hero.save()
    hero.set_base(Vitals.health, 10)
    hero.add_tag("State.Wet")
    for attribute in (Vitals.health, Vitals.armor):
        hero.watch(attribute, lambda change: heard.append((change.old, change.new, change.cause)))
    hero.on_tag("State.Shielded", heard.append)
    hero.on_tag("State.Wet", heard.append)
    hero.load(save)
    assert heard == [(10, 100, "load"), 0]


def test_a_load_sets_off_no_execution_and_no_further_effect(hero):
    sting = gas.Effect("sting", modifiers=[add(Vitals.health, -1)])
    hero.apply(gas.Effect("nettle", 9, 1, modifiers=sting.modifiers, on_apply=[sting], on_remove=[sting]))
    hero.load(hero.save())
    assert hero[Vitals.health] == 98


def test_a_passive_ability_starts_afresh(hero):
    class Stance(gas.Ability):
        passive = True

        async def activate(self):
            self.hold(shield)
            await self.wait(100)

    hero.give(Stance)
    hero.load(hero.save())
    assert (hero.is_active(Stance), hero.stacks(shield)) == (True, 1)


def test_stacks_are_cut_to_a_limit_that_has_since_been_lowered(hero):
    save = busy(hero).save()
    lowered = attrs.evolve(shield, stacking=gas.Stacking(limit=1))
    hero.load(save, gas.Catalog(lowered, *(each for each in catalog if each is not shield)))
    assert hero.stacks(lowered) == 1


def test_the_worlds_catalog_serves_when_none_is_given(hero):
    copy = gas.World(catalog=catalog).spawn("hero")
    copy.load(busy(hero).save())
    assert picture(copy) == picture(hero)


def test_a_renamed_tag_is_redirected_on_load(hero):
    hero.add_tag("State.Soaked")
    registry = gas.TagRegistry(["State.Wet"], redirects={"State.Soaked": "State.Wet"})
    copy = gas.World(tags=registry).spawn("hero", attributes=[Vitals])
    copy.load(hero.save())
    assert copy.tags == ("State.Wet",)


def refuses(hero, data, match=None, catalog=catalog):
    before = hero.save()
    with pytest.raises(gas.DataError, match=match):
        hero.load(data, catalog)
    assert hero.save() == before


def test_a_save_cut_short_or_with_any_byte_changed_is_refused(hero):
    save = busy(hero).save()
    for at in range(0, len(save), 3):
        refuses(hero, save[:at])
        refuses(hero, save[:at] + bytes([save[at] ^ 1]) + save[at + 1 :])


@pytest.mark.parametrize("data", [None, "gas-save", b"", b"PK\x03\x04", 7])
def test_what_is_no_save_is_refused(hero, data):
    refuses(hero, data, "not a save")


def test_a_newer_save_is_refused(hero):
    refuses(hero, sealed(hero.save()[14:], version=3), "newer")


def test_an_oversized_save_is_refused(hero):
    refuses(hero, hero.save() + bytes(16 * 2**20), "limit")


def test_a_save_that_names_something_unknown_is_refused(world, hero):
    hero.apply(shield)
    refuses(world.spawn("other"), hero.save(), "unknown effect 'shield'", gas.Catalog(Vitals))


@pytest.mark.parametrize(
    "changed",
    [
        gas.Effect("burn"),
        gas.Effect(
            "burn", 4, modifiers=[gas.Modifier(Vitals.armor, "add", gas.SetByCaller("new")), *burn.modifiers]
        ),
    ],
    ids=["instant", "a value that was never given"],
)
def test_a_save_of_an_effect_that_cannot_follow_its_definition_is_refused(hero, changed):
    hero.apply(burn, set_by_caller={"heat": -1})
    refuses(hero, hero.save(), "burn", gas.Catalog(Vitals, changed))


def variants(value):
    """The value with one part of it, at any depth, replaced or left out."""
    yield from (None, -1, 2**63, 1.5, "x", [], {})
    if isinstance(value, list):
        for at, item in enumerate(value):
            yield value[:at] + value[at + 1 :]
            yield from ([*value[:at], other, *value[at + 1 :]] for other in variants(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield {each: it for each, it in value.items() if each != key}
            yield from ({**value, key: other} for other in variants(item))


def test_a_well_sealed_save_of_the_wrong_shape_is_refused_or_plays_on():
    for body in variants(msgpack.unpackb(SAMPLE[14:], strict_map_key=False)):
        hero = gas.World().spawn("hero", attributes=[Vitals])
        hero.apply(vigour)
        before = hero.save()
        try:
            hero.load(sealed(msgpack.packb(body)), catalog)
        except gas.DataError:
            assert hero.save() == before
            continue
        assert hero.stacks(shield) <= 3
        assert all(each.remaining >= 0 for each in hero.effects())
        hero.remove(burn)  # it may have lost its set-by-caller value
        hero.world.advance(12)
        hero.save()


def test_a_callback_cannot_load(hero):
    hero.on_tag("A", lambda count: hero.load(hero.save()))
    with pytest.raises(gas.UsageError, match="inside"):
        hero.add_tag("A")


def test_a_despawned_actor_cannot_load(hero):
    save = hero.save()
    hero.despawn()
    with pytest.raises(gas.UsageError, match="despawned"):
        hero.load(save)


def test_a_context_that_cannot_be_saved_says_so(hero):
    hero.apply(vigour, context=gas.Context(causer=object()))
    with pytest.raises(gas.UsageError, match="cannot be sent or saved"):
        hero.save()


def test_spent_charges_go_on_refilling_one_by_one_after_a_load():
    class Blink(gas.Ability):
        charges = 3
        cooldown = gas.Effect("blink cooldown", 1, granted_tags="Cooldown.Blink")

    hero, copy = gas.World().spawn("hero", abilities=[Blink]), gas.World().spawn("hero")
    for _ in range(3):
        hero.activate(Blink)
    hero.world.advance(0.5)

    copy.load(hero.save(), gas.Catalog(Blink))

    counts = []
    for _ in range(4):
        counts.append(copy.charges(Blink))
        copy.world.advance(1)
    assert counts == [0, 1, 2, 3]


def test_an_effect_that_a_held_tag_inhibited_resumes_since_the_tag_is_not_saved(world, hero):
    class Swim(gas.Ability):
        owned_tags = "State.Wet"

        async def activate(self):
            await self.wait(5)

    hero.give(Swim)
    hero.apply(regrowth)
    hero.activate(Swim)
    assert hero.effects(regrowth)[0].inhibited
    hero.load(hero.save())
    assert not hero.effects(regrowth)[0].inhibited
