"""The tags that an actor holds."""

import pytest

import gas

stun = gas.Effect("stun", duration=1, granted_tags=["State.Stunned"])
registry = gas.TagRegistry(["State.Stunned", "State.Wet"], redirects={"State.Dazed": "State.Stunned"})


class Brace(gas.Ability):
    async def activate(self):
        self.hold("State.Braced")
        self.hold(gas.Effect("armor", duration=gas.INFINITE, granted_tags=["State.Armored"]))
        self.hold_cue("Cue.Brace")
        self.owner.apply(stun)
        await self.wait(0.5)


def test_an_actor_matches_the_parents_of_its_tags_and_not_their_children(hero):
    hero.add_tag("A.Bc")
    asked = ("a.bc", "A", "A.B", "A.Bc.D")
    assert [hero.has_tag(tag) for tag in asked] == [True, True, False, False]
    assert [hero.has_tag(tag, exact=True) for tag in asked] == [True, False, False, False]
    assert hero.has_tag(gas.all_of("A", gas.none_of("B")))


def test_a_count_includes_children(hero):
    for tag in ("A", "A.B", "A.B", "A.C.D"):
        hero.add_tag(tag)
    assert (hero.tag_count("A"), hero.tag_count("A", exact=True), hero.tag_count("A.B")) == (4, 1, 2)


def test_a_tag_keeps_its_first_spelling(hero):
    hero.add_tag("State.Wet")
    hero.add_tag("STATE.WET")
    assert [str(tag) for tag in hero.tags] == ["State.Wet"]


def test_asking_about_a_granted_tag_does_not_respell_it(hero):
    hero.apply(stun)
    assert hero.has_tag("state.stunned")
    assert [str(tag) for tag in hero.tags] == ["State.Stunned"]


def test_removing_a_loose_tag_never_takes_a_granted_one(hero):
    hero.apply(stun)
    hero.add_tag("State.Stunned")
    for _ in range(3):
        hero.remove_tag("State.Stunned")
    assert hero.tag_count("State.Stunned") == 1


def test_removing_an_effect_never_takes_a_loose_tag(hero):
    hero.add_tag("State.Stunned")
    hero.remove(hero.apply(stun))
    assert hero.tag_count("State.Stunned") == 1


def test_no_count_goes_below_zero(hero):
    hero.remove_tag("A")
    hero.add_tag("A")
    assert hero.tag_count("A") == 1


def test_removing_a_parent_leaves_its_children(hero):
    hero.add_tag("A.B")
    hero.remove_tag("A")
    assert hero.tag_count("A") == 1


def test_a_tag_that_does_not_replicate_counts_and_is_removed_like_any(hero):
    hero.add_tag("A", replicate=False)
    hero.add_tag("A")
    assert hero.tag_count("A") == 2
    hero.remove_tag("A")
    hero.remove_tag("A")
    assert not hero.has_tag("A")


def test_listeners_hear_gain_and_loss_or_every_count(hero):
    edges, counts = [], []
    hero.on_tag("A", edges.append)
    hero.on_tag("a", counts.append, every_count=True)
    for change in (hero.add_tag, hero.remove_tag):
        change("A.B")
        change("A.C")
    assert (edges, counts) == ([1, 0], [1, 2, 1, 0])


def test_two_children_granted_together_are_one_gain(hero):
    heard = []
    hero.on_tag("A", heard.append, every_count=True)
    hero.apply(gas.Effect("both", duration=1, granted_tags=["A.B", "A.C"]))
    assert heard == [2]


def test_a_listener_made_late_hears_the_loss_and_a_cancelled_one_does_not(world, hero):
    heard = []
    hero.apply(stun)
    hero.on_tag("State", heard.append)
    hero.on_tag("State", heard.append).cancel()
    world.advance(1)
    assert heard == [0]


def test_all_listeners_hear_the_same_sequence_when_one_takes_the_tag_away(hero):
    heard = []
    hero.on_tag("A", lambda count: hero.remove_tag("A"))
    hero.on_tag("A", heard.append)
    hero.add_tag("A")
    assert heard == [1, 0]


def test_a_listener_that_toggles_its_tag_is_stopped(hero):
    hero.on_tag("Flip", lambda count: hero.remove_tag("Flip") if count else hero.add_tag("Flip"))
    with pytest.raises(gas.LoopError, match="Flip"):
        hero.add_tag("Flip")


def test_a_listener_must_be_callable(hero):
    with pytest.raises(gas.UsageError, match="callable"):
        hero.on_tag("A", None)


@pytest.mark.parametrize("tag", [None, 3, ["A"], "A..B"])
def test_an_actor_refuses_what_is_no_tag(hero, tag):
    for call in (hero.add_tag, hero.remove_tag, hero.has_tag, hero.tag_count):
        with pytest.raises(gas.GasError):
            call(tag)


def test_what_an_ability_holds_ends_with_it_and_what_it_applies_does_not():
    world = gas.World(trace=True)
    hero = world.spawn("hero", abilities=[Brace])
    hero.activate(Brace)
    hero.remove_tag("State.Braced")
    assert hero.tags == ("State.Armored", "State.Braced", "State.Stunned")
    world.advance(0.5)
    assert hero.tags == ("State.Stunned",)
    assert world.trace.select(kind="cue.remove", name="Cue.Brace")


@pytest.mark.parametrize(
    "use",
    [
        lambda hero, tag: hero.add_tag(tag),
        lambda hero, tag: hero.has_tag(tag),
        lambda hero, tag: hero.has_tag(gas.none_of(tag)),
        lambda hero, tag: hero.on_tag(tag, print),
        lambda hero, tag: hero.remove(tag),
        lambda hero, tag: hero.make_spec(stun, granted_tags=tag),
        lambda hero, tag: hero.apply(gas.Effect("typo", duration=1, granted_tags=tag)),
        lambda hero, tag: hero.apply(gas.Effect("typo", duration=1, immune_to=tag)),
        lambda hero, tag: hero.apply(gas.Effect("typo", cues=tag)),
    ],
)
def test_with_a_registry_an_unknown_tag_is_an_error_that_suggests_the_nearest(use):
    hero = gas.World(tags=registry).spawn("hero")
    with pytest.raises(gas.DefinitionError, match=r"did you mean 'State\.Stunned'"):
        use(hero, "State.Stuned")
    assert (hero.tags, hero.effects()) == ((), [])


def test_with_a_registry_a_renamed_tag_is_redirected_everywhere():
    hero = gas.World(tags=registry).spawn("hero")
    daze = gas.Effect("daze", duration=1, granted_tags="State.Dazed")
    hero.apply(daze)
    hero.add_tag("state.dazed")
    assert [str(tag) for tag in hero.tags] == ["State.Stunned"]
    assert (hero.tag_count("State.Dazed"), hero.stacks(daze)) == (2, 1)
    assert hero.apply(gas.Effect("finisher", apply_if="State.Dazed"))
    hero.remove(daze)
    assert hero.effects() == []
