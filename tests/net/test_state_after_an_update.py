"""A game changes between two runs of its server."""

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
