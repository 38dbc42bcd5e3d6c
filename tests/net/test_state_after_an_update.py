"""A game changes between two runs of its server."""

import pytest

import gas
from gas.net import Game, StateFile


class Stats(gas.AttributeSet):
    armor = gas.Attribute(0)


class Fame(gas.AttributeSet):
    renown = gas.Attribute(0)


class Kick(gas.Ability):
    pass


class Tough(gas.Ability):
    passive = True

    async def activate(self):
        self.owner.add_base(Stats.armor, 10)
        await self.wait(gas.INFINITE)


def visit(path, attributes, abilities, play=lambda hero: None):
    def on_join(player):
        hero = player.spawn(attributes=attributes, abilities=abilities)
        player.world.after(0, lambda: hero.add_base(Stats.armor, 1))

    lab = gas.Lab(game=Game(gas.Catalog(Stats, Fame, Kick, Tough), on_join))
    with StateFile(path) as state:
        state.keep(lab.server)
        hero = lab.join("alice").server
        play(hero)
        return hero[Stats.armor], hero.has_attributes(Fame) and hero[Fame.renown], hero.abilities


def test_a_hero_gains_what_on_join_has_begun_to_give_and_not_what_was_taken_away(tmp_path):
    path, updated = tmp_path / "players.db", ([Stats, Fame(renown=5)], [Kick, Tough])
    assert visit(path, [Stats], [Kick], lambda hero: hero.revoke(Kick)) == (1, False, ())
    assert visit(path, *updated) == (12, 5, (Tough,))
    assert visit(path, *updated) == (13, 5, (Tough,))


class Lucky(gas.AttributeSet):
    armor = gas.Attribute(0)
    luck = gas.Attribute(0)


blessing = gas.Effect(
    "blessing",
    99,
    modifiers=[gas.Modifier(Stats.armor, "add", 10)],
    stacking=gas.Stacking(by="source", limit=1),
)


def sessions(path, on_join, *definitions, names=("alice",), count=1, **settings):
    for _ in range(count):
        lab = gas.Lab(game=Game(gas.Catalog(Stats, Fame, blessing, *definitions, **settings), on_join))
        with StateFile(path) as state:
            state.keep(lab.server)
            for name in names:
                lab.join(name)
            yield lab


def test_an_update_brings_its_effects_tags_and_starting_values(tmp_path):
    def updated(player):
        hero = player.spawn(attributes=[Lucky(luck=7), Fame])
        hero.apply(gas.Effect("fame", gas.INFINITE))
        hero.add_tag("Famous")

    list(sessions(tmp_path / "db", lambda player: player.spawn(attributes=[Stats(armor=3)])))
    game = Game(gas.Catalog(Lucky, Fame, gas.Effect("fame", gas.INFINITE), renamed={"Stats": Lucky}), updated)
    for _ in range(2):
        lab = gas.Lab(game=game)
        with StateFile(tmp_path / "db") as state:
            state.keep(lab.server)
            hero = lab.join("alice").server
            assert (hero[Lucky.armor], hero[Lucky.luck], len(hero.effects()), hero.tag_count("Famous")) == (
                3,
                7,
                1,
                1,
            )


@pytest.mark.parametrize("is_owned", [True, False])
@pytest.mark.parametrize("tidies_up", [True, False])
def test_a_passives_pet_is_there_once_at_every_join(tmp_path, is_owned, tidies_up):
    players = []

    class Tamer(gas.Ability):
        passive, net = True, "server"

        async def activate(self):
            wolf = (players[-1] if is_owned else self.owner.world).spawn("wolf", [Fame])
            try:
                await self.wait(gas.INFINITE)
            finally:
                if tidies_up:
                    wolf.despawn()

    def on_join(player):
        players.append(player)
        player.spawn(attributes=[Stats], abilities=[Tamer])

    for number, lab in enumerate(sessions(tmp_path / "db", on_join, Tamer, count=3)):
        (wolf,) = [it for it in lab.server.world.actors if it.name == "wolf"]
        assert wolf[Fame.renown] == number * is_owned
        wolf.add_base(Fame.renown, 1)


def test_a_timed_summon_stays_timed(tmp_path):
    for number, lab in enumerate(sessions(tmp_path / "db", lambda player: player.spawn(), count=3)):
        if not number:
            lab.server.players[0].spawn("imp").despawn(after=5)
        lab.run(2)
        assert len(lab.server.world.actors) == (2 if number < 2 else 1)


def test_a_save_never_goes_to_an_actor_of_another_name(tmp_path):
    for name, renown in (("wolf", 1), ("bank", 500)):

        def on_join(player, name=name, renown=renown):
            player.spawn(name, [Fame(renown=renown)])

        (lab,) = sessions(tmp_path / "db", on_join)
    assert {it.name: it[Fame.renown] for it in lab.server.world.actors} == {"bank": 500, "wolf": 1}


def test_a_friends_buff_keeps_to_its_limit_whoever_joins_first(tmp_path):
    for lab in sessions(
        tmp_path / "db", lambda it: it.spawn(attributes=[Stats]), names=("alice", "bob"), count=3
    ):
        alice = lab.players["alice"].server
        for _ in range(2):
            alice.apply(blessing, source=lab.players["bob"].server)
            assert alice[Stats.armor] == 10
            lab.disconnect(lab.players["bob"])
            lab.join("bob")


class Punch(gas.Ability):
    pass


boxer, dancer = (
    gas.Effect(name, gas.INFINITE, granted_abilities=[it])
    for name, it in (("boxer", Punch), ("dancer", Kick))
)
CHOICES = {
    "abilities": (lambda hero: hero.give(Kick), lambda hero: hero.give(Punch)),
    "effects": (lambda hero: hero.apply(dancer), lambda hero: hero.apply(boxer)),
    "tags": (lambda hero: hero.add_tag("Team.Red"), lambda hero: hero.add_tag("Team.Blue")),
}


@pytest.mark.parametrize("kind", CHOICES)
def test_a_hero_keeps_its_class_when_on_join_picks_another(tmp_path, kind):
    picks, seen = [0, 1, 1, 0, 1], []

    def on_join(player):
        CHOICES[kind][picks.pop(0)](player.spawn(attributes=[Stats, Fame] if seen else [Stats]))

    for lab in sessions(tmp_path / "players.db", on_join, Kick, Punch, boxer, dancer, count=5):
        hero = lab.server.players[0].actors[0]
        assert hero.has_attributes(Fame) == bool(seen)
        seen.append((hero.abilities, [it.effect for it in hero.effects()], hero.has_tag("Team.Blue")))
    assert seen == [seen[0]] * 5


def test_a_hero_gains_an_ability_in_the_update_that_drops_another(tmp_path):
    path = tmp_path / "players.db"
    for _ in sessions(path, lambda it: it.spawn(None, [Stats], [Kick]), Kick):
        pass
    updated = sessions(path, lambda it: it.spawn(None, [Stats], [Punch]), Punch, renamed={"Kick": None})
    assert [lab.server.players[0].actors[0].abilities for lab in updated] == [(Punch,)]
