"""An execution's results, immunity by source, filtered captures, components, and gifts to every actor."""

import attrs
import pytest

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)
    power = gas.Attribute(10)
    crits = gas.Replicated(0)

    def after_execute(self, executed):
        if (blow := executed.result(Blow)) is not None and blow.critical:
            self.owner.set(Vitals.crits, self.crits + 1)


@attrs.frozen
class Blow:
    critical: bool


def strike(inputs):
    yield Blow(critical=inputs.level > 1)
    yield gas.Modifier(Vitals.health, "add", -10 * inputs.level)


hit = gas.Effect("hit", executions=[strike], cues="Cue.Hit", tags="Damage")


def test_an_executions_result_reaches_its_hooks_its_listeners_and_its_cue_on_every_machine():
    cues, shown, heard = gas.CueHandlers(), [], []
    cues.on("Cue.Hit")(lambda cue: shown.append(cue.result(Blow)))
    lab = gas.Lab(rtt=0.1, cues=cues)
    ann, _ = lab.join("ann", [Vitals]), lab.join("ben")
    ann.server.on_effect(hit, lambda change: heard.append(change.spec.results))
    spec = ann.server.make_spec(hit, level=2)
    ann.server.apply(spec), ann.server.apply(hit)
    lab.settle()
    assert shown == [Blow(True), Blow(False)] * 2
    assert (heard, ann.client[Vitals.crits], spec.results) == ([(Blow(True),), (Blow(False),)], 1, ())


def test_a_result_with_no_modifier_still_has_its_cue():
    world = gas.World(trace=True)
    world.spawn("hero", [Vitals]).apply(
        gas.Effect("parried", executions=[lambda _: Blow(False)], cues="Cue.Hit")
    )
    assert [it.detail["results"] for it in world.trace if it.kind == "cue.execute"] == [
        "Blow(critical=False)"
    ]


popped = gas.Effect("popped", cues="Cue.Immune", removes="Ward")
ward = gas.Effect(
    "ward", 9, tags="Ward", immune_to="Damage", immune_to_source="Creature.Undead", on_immune=popped
)


def test_an_immunity_goes_by_the_sources_tags_even_once_that_is_gone():
    world = gas.World()
    hero, ghoul, wolf = (world.spawn(it, [Vitals]) for it in ("hero", "ghoul", "wolf"))
    ghoul.add_tag("Creature.Undead.Ghoul")
    hero.apply(attrs.evolve(ward, on_immune=()))
    arrow = ghoul.make_spec(hit)
    assert hero.apply(hit, wolf) and hero.apply(gas.Effect("taunt"), ghoul)  # noqa: PT018
    assert (hero.apply(arrow).reason, hero.apply(arrow).tags) == ("immune", ("Creature.Undead.Ghoul",))
    ghoul.despawn()
    assert (hero.apply(arrow).reason, hero[Vitals.health]) == ("immune", 90)


def test_everyone_hears_what_an_immunity_blocked():
    cues, shown = gas.CueHandlers(), []
    cues.on("Cue.Immune")(lambda cue: shown.append((cue.source.name, cue.context.causer)))
    lab = gas.Lab(rtt=0.1, cues=cues)
    ann, ghoul = lab.join("ann", [Vitals]), lab.spawn("ghoul")
    ghoul.server.add_tag("Creature.Undead")
    ann.server.apply(ward)
    assert [bool(ann.server.apply(hit, ghoul.server)) for _ in "ab"] == [False, True]
    lab.settle()
    assert (shown, ann.client.effects()) == ([("ghoul", hit)], [])


def buff(name, amount):
    return gas.Effect(
        name, 1 + amount, modifiers=[gas.Modifier(Vitals.power, "add", amount)], tags=f"Buff.{name}"
    )


from_fire = gas.FromAttribute(Vitals.power, part="bonus", effects="Buff.Fire")
kindle = gas.Effect("kindle", gas.INFINITE, modifiers=[gas.Modifier(Vitals.health, "add", from_fire)])


def test_a_capture_can_count_only_some_effects_and_follows_them_on_both_sides():
    class Kindle(gas.Ability):
        async def activate(self):
            self.owner.apply(kindle)

    lab = gas.Lab(rtt=0.2)
    ann = lab.join("ann", [Vitals], [Kindle])
    ann.server.apply(buff("Fire", 2)), ann.server.apply(buff("Ice", 5))
    lab.settle()
    ann.client.activate(Kindle)
    assert ann.client[Vitals.health] == 102
    lab.run(1)
    other = gas.World().spawn("other")
    other.load(ann.server.save(), gas.Catalog(Vitals, Kindle, kindle, buff("Fire", 2), buff("Ice", 5)))
    assert (ann.server[Vitals.health], other[Vitals.health]) == (102, 102)
    lab.run(3)
    assert (ann.client[Vitals.health], ann.client[Vitals.power], lab.check()) == (100, 15, [])


@attrs.frozen
class Icon(gas.EffectComponent):
    file: str


@attrs.frozen
class Drain(gas.EffectComponent):
    amount: float

    def can_apply(self, inputs):
        return inputs.target[Vitals.power] >= self.amount

    @gas.predictable
    def on_apply(self, spec, target):
        target.add_base(Vitals.power, -self.amount)

    def on_execute(self, spec, target):
        target.add_base(Vitals.health, -1)

    def on_remove(self, spec, target):
        target.add_base(Vitals.power, self.amount)


leech = gas.Effect("leech", 1, 1, components=[Icon("leech.png"), Drain(6)])


def test_a_component_holds_data_and_has_a_say_at_each_step_and_is_predicted_where_it_is_marked():
    class Leech(gas.Ability):
        async def activate(self):
            self.owner.apply(leech)

    lab = gas.Lab(rtt=0.2)
    ann = lab.join("ann", [Vitals], [Leech])
    ann.client.activate(Leech)
    assert (ann.client[Vitals.power], ann.client[Vitals.health]) == (4, 100)
    lab.run(0.5)
    assert (ann.client[Vitals.power], str(ann.server.apply(leech))) == (4, "check: Drain")
    assert ann.client.effects()[0].effect.component(Icon).file == "leech.png"
    lab.run(2)
    assert (ann.client[Vitals.power], ann.client[Vitals.health]) == (10, 98)


def test_a_misspelt_hook_or_a_plain_class_is_refused():
    @attrs.frozen
    class Typo(gas.EffectComponent):
        def on_removed(self, spec, target): ...

    class Plain(gas.EffectComponent): ...

    with pytest.raises(gas.DefinitionError, match=r"on_removed is no hook.*on_remove"):
        gas.Effect("one", components=Typo())
    with pytest.raises(gas.DefinitionError, match="must be decorated"):
        gas.Effect("other", components=Plain())


frenzy = gas.Effect(
    "frenzy", gas.INFINITE, modifiers=[gas.Modifier(Vitals.power, "add", gas.Curve({1: 1, 9: 9}))]
)


class Howl(gas.Ability): ...


CATALOG = gas.Catalog(Vitals, frenzy, Howl)


def test_every_actor_gets_a_gift_later_ones_too_and_keeps_its_own_when_that_is_taken_back():
    lab = gas.Lab(rtt=0.1, catalog=CATALOG)
    world, ann = lab.server.world, lab.join("ann", [Vitals], [Howl])
    ann.server.apply(frenzy)
    world.give_all(frenzy, level=3)
    world.give_all(frenzy, level=3)
    world.give_all(Howl, having=Vitals)
    ben, rock, golem = lab.join("ben", [Vitals]), world.spawn("rock"), world.spawn("golem")
    golem.add_attributes(Vitals)
    assert [it[Vitals.power] for it in (ann.client, ben.client, golem)] == [14, 13, 13]
    assert (bool(ben.client.activate(Howl)), golem.abilities, rock.abilities) == (True, (Howl,), ())
    world.revoke_all(frenzy), world.revoke_all(Howl)
    lab.settle()
    assert [(it[Vitals.power], it.abilities) for it in (ann.client, ben.client)] == [(11, (Howl,)), (10, ())]
    assert world.spawn("late", [Vitals]).effects() == []


def test_a_gift_stays_with_its_world():
    world, twin, plain = (gas.World(catalog=CATALOG) for _ in "abc")
    before = world.spawn("hero", [Vitals]).save()
    world.give_all(frenzy), world.give_all(Howl)
    twin.load(world.save())
    twin.spawn("late", [Vitals]).load(before)
    guest = plain.spawn("guest")
    guest.load(world.actors[0].save())
    assert [(it[Vitals.power], len(it.grants())) for it in (*twin.actors, guest)] == [
        (11, 1),
        (11, 1),
        (10, 0),
    ]
    twin.revoke_all(frenzy)
    assert [it[Vitals.power] for it in twin.actors] == [10, 10]


def test_a_gift_must_be_endless():
    with pytest.raises(gas.UsageError, match=r"must be gas\.INFINITE"):
        gas.World().give_all(leech)


def test_a_gift_that_was_dispelled_does_not_come_back_with_another_gift_or_set():
    hero = gas.World().spawn("hero", [Vitals])
    hero.world.give_all(frenzy)
    hero.remove(frenzy)
    hero.world.give_all(Howl)
    hero.add_attributes(gas.Team)
    assert hero.effects() == []


def test_a_new_actor_is_offered_a_gift_once():
    world, asked = gas.World(), []
    world.give_all(attrs.evolve(frenzy, check=asked.append), having=Vitals)
    world.spawn("hero", [Vitals, gas.Team])
    assert len(asked) == 1


@pytest.mark.parametrize("by", ["target", "source"])
def test_a_gift_that_stacks_is_one_stack_beside_those_from_elsewhere(by):
    fury = attrs.evolve(frenzy, stacking=gas.Stacking(by=by))
    world = gas.World()
    hero, friend = world.spawn("hero", [Vitals]), world.spawn("friend")
    hero.apply(fury), hero.apply(fury, friend)
    world.give_all(fury)
    hero.load(hero.save())
    assert hero.stacks(fury) == 3
    world.revoke_all(fury)
    hero.load(hero.save())
    assert hero.stacks(fury) == 2
    world.give_all(fury)
    assert hero.stacks(fury) == 3


def test_what_a_gift_sets_off_outlasts_a_load():
    hero = gas.World().spawn("hero", [Vitals])
    hero.world.give_all(attrs.evolve(frenzy, on_apply=buff("Welcome", 5)))
    hero.load(hero.save())
    assert hero[Vitals.power] == 16


def test_a_loaded_actor_has_a_gift_at_the_level_of_its_new_world():
    old, new = (gas.World().spawn("hero", [Vitals]) for _ in "ab")
    old.world.give_all(frenzy, level=9), new.world.give_all(frenzy, level=2)
    new.load(old.save())
    assert new[Vitals.power] == 12


def test_what_an_immunity_sets_off_has_its_own_conditions_and_is_not_itself_blocked():
    rage = gas.Effect("rage", 1, tags="Damage", apply_if="State.Angry")
    hero = gas.World().spawn("hero", [Vitals])
    hero.apply(gas.Effect("guard", 9, immune_to="Damage", on_immune=rage))
    hero.apply(hit)
    assert hero.stacks(rage) == 0
    hero.add_tag("State.Angry")
    hero.apply(hit)
    assert hero.stacks(rage) == 1


@pytest.mark.parametrize("secret", [hit, "Damage"])
def test_an_immunity_does_not_name_a_secret_effect(secret):
    cues, shown = gas.CueHandlers(), []
    cues.on("Cue.Immune")(lambda cue: shown.append(cue.context.causer))
    lab = gas.Lab(cues=cues, visibility=gas.Visibility(server_only=[secret]))
    ann = lab.join("ann", [Vitals])
    ann.server.apply(gas.Effect("guard", 9, immune_to="Damage", on_immune=popped))
    ann.server.apply(hit)
    lab.settle()
    assert shown == [None]


@attrs.frozen
class Amounts:
    parts: tuple[float, ...]


def test_a_cue_leaves_out_results_with_numbers_if_its_effect_reads_a_secret():
    power = gas.FromAttribute(Vitals.power)
    smite = gas.execution(power)(lambda inputs: [Amounts((inputs[power],)), Blow(True)])
    cues, shown, heard = gas.CueHandlers(), [], []
    cues.on("Cue.Hit")(lambda cue: shown.append(cue.results))
    lab = gas.Lab(cues=cues, visibility=gas.Visibility(server_only=[Vitals.power]))
    ann = lab.join("ann", [Vitals])
    ann.server.on_effect(None, lambda change: heard.append(change.spec.result(Amounts)))
    ann.server.apply(gas.Effect("smite", executions=[smite], cues="Cue.Hit"))
    lab.settle()
    assert (shown, heard) == ([(Blow(True),)], [Amounts((10,))])


@pytest.mark.parametrize("secret", ["Buff", "Buff.Fire", "Buff.Fire.Blue"])
def test_an_owner_is_told_what_a_capture_by_a_secret_tag_comes_to(secret):
    lab = gas.Lab(visibility=gas.Visibility(server_only=[secret]))
    ann = lab.join("ann", [Vitals])
    ann.server.apply(kindle), ann.server.apply(buff("Fire.Blue", 2))
    lab.settle()
    assert ann.client[Vitals.health] == 102


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_save_keeps_a_filtered_capture_of_a_source_that_the_next_world_lacks(is_gone):
    world = gas.World()
    hero, witch = world.spawn("hero", [Vitals]), world.spawn("witch", [Vitals])
    witch.apply(buff("Fire", 2)), witch.apply(buff("Ice", 5))
    hero.apply(kindle, witch)
    if is_gone:
        witch.despawn()
    for _ in range(2):
        data, hero = hero.save(), gas.World().spawn("hero")
        hero.load(data, gas.Catalog(Vitals, kindle))
        assert hero[Vitals.health] == 102


def test_a_captures_coefficient_can_be_a_curve():
    scaled = gas.FromAttribute(Vitals.power, coefficient=gas.Curve({1: 1, 3: 2}))
    hero = gas.World().spawn("hero", [Vitals])
    might = hero.apply(
        gas.Effect("might", 5, modifiers=[gas.Modifier(Vitals.health, "add", scaled)]), level=2
    )
    assert hero[Vitals.health] == 115
    hero.adjust(might, level=3)
    assert hero[Vitals.health] == 120


def test_a_client_cannot_give_to_every_actor():
    ann = gas.Lab().join("ann", [Vitals])
    with pytest.raises(gas.UsageError, match="only the authority gives to every actor"):
        ann.world.give_all(gas.Effect("blessing", gas.INFINITE))


@pytest.mark.parametrize("hindrance", ["immune", "full"])
def test_revoking_a_gift_takes_no_stack_from_an_actor_that_gained_none(hindrance):
    limit = 2 if hindrance == "full" else 5
    rage = gas.Effect("rage", gas.INFINITE, tags="Buff", stacking=gas.Stacking(limit=limit))
    world = gas.World()
    ann, ben = world.spawn("ann"), world.spawn("ben")
    ann.apply(rage), ann.apply(rage), ben.apply(rage)
    if hindrance == "immune":
        ann.apply(gas.Effect("ward", gas.INFINITE, immune_to="Buff"))
    world.give_all(rage)
    assert (ann.stacks(rage), ben.stacks(rage)) == (2, 2)
    world.revoke_all(rage)
    assert (ann.stacks(rage), ben.stacks(rage)) == (2, 1)
