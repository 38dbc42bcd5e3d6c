"""What sets and auras lend, and take back."""

import pytest

import gas
from tests.abilities.games import Vitals

plate = gas.Effect(
    "plate",
    gas.INFINITE,
    modifiers=[gas.Modifier(Vitals.armor, "add", 5)],
    stacking=gas.Stacking(limit=1),
    cues="Cue.Plate",
)


class Parry(gas.Ability):
    pass


KIT = gas.AbilitySet(effects=[plate], abilities=[Parry])


class Aura(gas.Ability):
    async def activate(self):
        while True:
            self.hold_on([it for it in self.owner.world.actors if it.has_tag("Near")], plate)
            await self.wait(0.5)


def test_an_aura_keeps_its_effect_on_just_those_that_it_names_until_it_ends(game):
    hero = game.start(Aura)
    first, second = game.spawn("first", Vitals), game.spawn("second", Vitals)
    armor = []
    hero.activate(Aura)
    for change in (
        lambda: first.add_tag("Near"),
        lambda: second.add_tag("Near"),
        lambda: first.remove_tag("Near"),
        lambda: hero.cancel(Aura),
    ):
        change()
        game.run(1)
        armor.append([game.here(actor)[Vitals.armor] for actor in (first, second)])
    assert armor == [[5, 0], [5, 5], [0, 5], [0, 0]]


def test_an_auras_effect_is_not_saved_with_those_that_it_is_on():
    world = gas.World()
    ally = world.spawn("ally", [Vitals])
    ally.add_tag("Near")
    world.spawn("banner", abilities=[Aura]).activate(Aura)
    copy = gas.World().spawn("ally")
    copy.load(ally.save(), gas.Catalog(Vitals, plate))
    assert (ally.stacks(plate), copy.stacks(plate)) == (1, 0)


def test_an_effect_at_its_limit_stays_until_all_who_gave_it_have_taken_it_back():
    hero = gas.World().spawn("hero", [Vitals])
    stacks = []
    for given in [hero.give_set(KIT), hero.give_set(KIT)]:
        hero.revoke(given)
        stacks.append(hero.stacks(plate))
    assert stacks == [1, 0]


def test_a_set_can_be_taken_back_after_a_load_by_its_handle_or_by_itself():
    hero, copy = gas.World().spawn("hero", [Vitals]), gas.World().spawn("hero")
    given = hero.give_set(KIT)
    copy.load(hero.save(), gas.Catalog(Vitals, KIT))
    hero.load(hero.save())

    hero.revoke(given)
    copy.revoke(KIT)

    assert [(each.effects(), each.abilities) for each in (hero, copy)] == [([], ())] * 2


def test_a_set_whose_effect_lacks_its_attribute_is_refused_whole():
    crate = gas.World().spawn("crate")
    assert (crate.give_set(KIT).reason, crate.abilities) == ("missing_attribute", ())


def test_an_ability_predicted_given_and_then_revoked_does_not_come_back(lab):
    class Toggle(gas.Ability):
        async def activate(self):
            (self.owner.revoke if Parry in self.owner.abilities else self.owner.give)(Parry)

    alice = lab.join("alice", abilities=[Toggle])
    alice.client.activate(Toggle)
    lab.run(0.1)
    alice.client.activate(Toggle)
    for _ in range(30):
        lab.step()
        assert alice.client.abilities == (Toggle,)


def test_a_loaded_cue_is_present_on_clients_too(lab):
    source = gas.World().spawn("alice", [Vitals])
    source.apply(plate)
    alice = lab.join("alice", [Vitals])
    alice.server.load(source.save(), gas.Catalog(Vitals, plate))
    lab.settle()
    assert [event.detail.get("present") for event in lab.trace.select(kind="cue.add")] == [True, True]


def test_handlers_and_sendable_events_follow_a_registrys_redirects():
    shown = []
    tags = gas.TagRegistry(
        ["Cue.New", "Event.New"], redirects={"Cue.Old": "Cue.New", "Event.Old": "Event.New"}
    )

    class Answer(gas.Ability):
        triggers = "Event.Old"

        async def activate(self):
            self.cue("Cue.Old")

    lab = gas.Lab(tags=tags, cues=gas.CueHandlers({"Cue.Old": shown.append}), sendable={"Event.Old": None})
    lab.join("alice", abilities=[Answer]).client.send_event("Event.Old")
    lab.settle()
    assert [cue.tag for cue in shown] == [
        event.name for event in lab.trace.select(machine="server", kind="cue.execute")
    ]
    assert len(shown) == 1


stance = gas.Effect("stance", 60, granted_abilities=[Parry])


def test_a_revoked_ability_stays_revoked_on_the_client_and_in_a_save_while_its_effect_lasts(lab):
    alice = lab.join("alice")
    alice.server.apply(stance)
    alice.server.revoke(Parry)
    lab.settle()
    copy = gas.World().spawn("alice")
    copy.load(alice.server.save(), gas.Catalog(stance))
    assert alice.client.abilities == copy.abilities == ()


def test_a_lent_ability_keeps_its_level_on_both_sides_when_its_effects_changes(lab):
    class Report(gas.Ability):
        async def activate(self):
            levels.append(self.level)

    levels, lesson = [], gas.Effect("lesson", 60, granted_abilities=[Report])
    alice = lab.join("alice")
    alice.server.apply(lesson, level=3)
    alice.server.adjust(lesson, level=5)
    lab.settle()
    alice.client.activate(Report)
    lab.settle()
    assert levels == [3, 3]


def test_a_passive_that_has_finished_does_not_run_again_after_a_load():
    bonus = gas.Effect("bonus", gas.INFINITE, modifiers=[gas.Modifier(Vitals.armor, "add", 10)])

    class Tough(gas.Ability):
        passive = True

        async def activate(self):
            self.owner.apply(bonus)

    hero = gas.World().spawn("hero", [Vitals], [Tough])
    for _ in range(2):
        hero.load(hero.save())
    assert hero[Vitals.armor] == 10


def test_an_effect_at_its_limit_passes_to_the_next_ability_that_holds_it(game):
    class Brief(gas.Ability):
        seconds = 1

        async def activate(self):
            self.hold(plate)
            await self.wait(self.seconds)

    class Long(Brief):
        seconds = 3

    hero, armor = game.start(Brief, Long), []
    hero.activate(Brief)
    hero.activate(Long)
    for _ in range(2):
        game.run(2)
        armor.append(hero[Vitals.armor])
    assert armor == [5, 0]


@pytest.mark.parametrize("only", [None, ["Unlocked"]])
@pytest.mark.parametrize("stacking", [None, gas.Stacking(limit=1), gas.Stacking(limit=5)])
def test_an_actor_that_is_loaded_inside_auras_keeps_them_until_they_end(only, stacking):
    guard = gas.Effect("guard", gas.INFINITE, modifiers=plate.modifiers, stacking=stacking)

    class Guard(gas.Ability):
        async def activate(self):
            self.hold_on([ally], guard)
            await self.wait(gas.INFINITE)

    world = gas.World()
    ally = world.spawn("ally", [Vitals])
    banners = [world.spawn("banner", abilities=[Guard]) for _ in range(2)]
    for banner in banners:
        banner.activate(Guard)
    before = ally[Vitals.armor]

    ally.load(ally.save(only))

    armor = [ally[Vitals.armor]]
    for banner in banners:
        banner.cancel(Guard)
        armor.append(ally[Vitals.armor])
    assert armor == [before, 5, 0]
