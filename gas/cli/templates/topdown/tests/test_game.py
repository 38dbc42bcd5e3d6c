"""The whole game in the lab, with a round trip of 200 ms. No window opens."""

import pytest

from gas.lab import assert_never, assert_order
from gas.topdown import Walker
from topdown_game.game import PAUSE, Quest, game, quest_of
from topdown_game.spells import Mend, Vitals, effects

pytestmark = pytest.mark.gas_lab(game=game)


def monsters(lab):
    return [actor for actor in lab.server.world.actors if actor.has_tag("Monster")]


def meet(lab, hero, distance):
    """Put a hero in the hall, this far to the left of a monster, and clear the others away."""
    monster, *others = monsters(lab)
    for other in others:
        other.despawn()
    Walker.of(monster).teleport((26, 16))
    Walker.of(hero.server).teleport((26 - distance, 16))
    hero.client.aim = (26, 16)
    lab.run(0.5)
    return monster


def rogue(lab):
    hero = lab.join("ann")
    lab.run(0.5)
    tap(hero, "swap")
    lab.settle()
    return hero


def tap(hero, input):
    hero.client.press(input)
    hero.client.release(input)


def test_a_firebolt_commits_then_shows_at_once_and_then_strikes(lab):
    ann = lab.join("ann")
    monster = meet(lab, ann, distance=8)

    tap(ann, "attack")
    lab.run(1)

    cast = ("ability.commit Firebolt", "cue.execute Cue.Cast", "key.confirm")
    assert_order(lab, *cast, "cue.execute Cue.Impact", "cue.execute Cue.Damage", machine="ann")
    assert monster[Vitals.health] < monster[Vitals.max_health]


def test_mending_heals_until_another_spell_is_cast(lab):
    ann = lab.join("ann")
    Walker.of(ann.server).teleport((8, 13))  # beside the camp, which heals too
    lab.run(0.5)
    ann.server.set_base(Vitals.health, 10)

    tap(ann, "special")
    lab.run(1.2)
    tap(ann, "attack")
    assert not ann.client.is_active(Mend)
    lab.settle()
    healed = ann.server[Vitals.health]
    lab.run(1)
    assert ann.client[Vitals.health] == healed > 10


def test_a_dash_is_predicted_and_never_corrected(lab):
    ann = rogue(lab)
    ann.client.aim = (8, 16)

    tap(ann, "skill")
    lab.run(0.25)
    assert Walker.of(ann.client).position == pytest.approx((8, 16), abs=0.05)
    lab.run(0.5)
    assert_never(lab, "move.correct")


def test_monsters_ignore_a_hidden_rogue_until_the_ambush(lab):
    ann = rogue(lab)
    tap(ann, "special")
    lab.settle()
    monster = meet(lab, ann, distance=1.5)
    assert_never(lab, "ability.activate Strike")

    tap(ann, "attack")
    lab.settle()
    assert_order(lab, "effect.execute ambush", machine="server", actor=monster.name)
    assert not ann.client.has_tag("State.Hidden")


def test_a_hero_who_is_struck_down_comes_back_at_the_camp(lab):
    ann = lab.join("ann")
    meet(lab, ann, distance=4)
    ann.server.set_base(Vitals.health, 1)

    lab.run(2)
    assert ann.client.has_tag("State.Dead")
    lab.run(effects["dead"].duration)
    assert ann.client.has_tag("State.Safe")
    assert ann.client[Vitals.health] == ann.client[Vitals.max_health]


def test_a_monster_behind_a_wall_is_not_sent(lab):
    ann = lab.join("ann")
    monster = monsters(lab)[0]
    for place, is_sent in [((5, 23), False), ((11, 16), True)]:
        Walker.of(monster).teleport(place)
        lab.run(0.5)
        assert (monster.name in [actor.name for actor in ann.world.actors]) == is_sent


def test_a_stronger_wave_follows_the_last_monster(lab):
    ann = lab.join("ann")
    first = [monster[Vitals.health] for monster in monsters(lab)]
    for monster in monsters(lab):
        monster.set_base(Vitals.health, 0)

    lab.run(2)
    assert quest_of(ann.world)[Quest.monsters_left] == 0
    lab.run(PAUSE)
    assert quest_of(ann.world)[Quest.wave] == 2
    assert all(new[Vitals.health] > old for new, old in zip(monsters(lab), first, strict=True))
