"""What a HUD reads of an actor's abilities and effects."""

import pytest

import gas


class Bolt(gas.Ability):
    input = "fire"
    cooldown = gas.Effect("bolt cooldown", gas.Curve({1: 4, 2: 2}), granted_tags="Cooldown.Bolt")


class Hop(gas.Ability):
    charges = 2
    cooldown = gas.Effect("hop cooldown", 2, granted_tags="Cooldown.Hop")


wings = gas.Effect("wings", 1, granted_abilities=[Hop])


class Learn(gas.Ability):
    blocked_tags = "State.Dazed"

    async def activate(self):
        self.owner.give(Bolt, level=2)


def hearing(actor):
    heard = []
    actor.on_grant(lambda change: heard.append((change.kind, change.grant.ability, change.grant.level)))
    return heard


def test_grants_have_their_level_input_and_source_and_each_change_is_heard():
    hero = gas.World().spawn("hero", abilities=[Bolt])
    heard = hearing(hero)
    hero.give(Bolt, 3, "alt", "wand")
    assert [(it.ability, it.level, it.input, it.source) for it in hero.grants()] == [
        (Bolt, 1, "fire", None),
        (Bolt, 3, "alt", "wand"),
    ]
    hero.give(Bolt, 2)
    hero.give(Bolt, 2)
    hero.revoke(Bolt, source="wand")
    hero.apply(wings)
    hero.world.advance(1)
    assert heard == [
        ("grant", Bolt, 3),
        ("change", Bolt, 2),
        ("revoke", Bolt, 3),
        ("grant", Hop, 1),
        ("revoke", Hop, 1),
    ]


@pytest.mark.parametrize(("is_dazed", "kinds"), [(False, ["grant"]), (True, ["grant", "revoke"])])
def test_the_owner_hears_a_predicted_grant_once_and_hears_it_taken_back(is_dazed, kinds):
    lab = gas.Lab(rtt=0.2)
    ann = lab.join("ann", abilities=[Learn])
    heard = hearing(ann.client)
    ann.client.activate(Learn)
    if is_dazed:
        ann.server.add_tag("State.Dazed")
    assert len(heard) == 1
    lab.settle()
    assert heard == [(kind, Bolt, 2) for kind in kinds]


def test_a_load_is_heard_as_its_net_difference():
    hero = gas.World().spawn("hero", abilities=[Bolt])
    saved = hero.save()
    hero.give(Hop)
    heard = hearing(hero)
    hero.load(saved, gas.Catalog(Bolt, Hop))
    assert heard == [("revoke", Hop, 1)]


def test_a_cooldowns_progress_goes_by_its_own_length_and_by_the_next_charge():
    hero = gas.World().spawn("hero", abilities=[Hop])
    hero.give(Bolt, level=2)
    assert hero.cooldown_progress(Bolt) == 1
    for ability in (Bolt, Hop, Hop):
        hero.activate(ability)
    progress = []
    for _ in range(5):
        progress.append((hero.cooldown_progress(Bolt), hero.cooldown_progress(Hop)))
        hero.world.advance(1)
    assert progress == [(0, 0), (0.5, 0.5), (1, 0), (1, 0.5), (1, 1)]


def test_an_effects_whole_duration_is_known_to_all_who_see_it():
    chill = gas.Effect("chill", gas.SetByCaller("seconds"))
    lab = gas.Lab(rtt=0.2)
    ann = lab.join("ann", replication="full")
    ann.server.apply(chill, set_by_caller={"seconds": 8})
    ann.server.apply(gas.Effect("blessing", gas.INFINITE))
    lab.run(2)
    ben = lab.join("ben")
    for actor in (ann.server, ann.client, ben.world.actors[0]):
        assert [it.duration for it in actor.effects()] == [8, gas.INFINITE]
        assert actor.remaining(chill) < 6.2
