"""Teams, friendly fire, and a game's own vitals."""

import pytest

import gas
from abilities import shooter
from abilities.death import restart
from attributes import Tags, Vitals
from effects import deal_damage
from tests.kit.damage.test_lives import BURN, YARD

SIDES = {"ann": "red", "ben": "red", "cat": "blue", "dan": "", "eve": ""}


def match(**options):
    def on_join(player):
        player.spawn(**shooter.outfit(team=SIDES[player.name]))

    lab = gas.Lab(game=shooter.game(YARD, on_join=on_join, definitions=[BURN], **options))
    return lab, *(lab.join(name).server for name in SIDES)


def test_friendly_fire_is_on_by_default():
    _, ann, ben, *_ = match()
    assert ann[gas.Team.side] == "red"
    assert deal_damage(ben, 10, ann) > 0


def test_without_friendly_fire_only_teammates_are_spared():
    started = []
    lab, ann, ben, cat, dan, eve = match(friendly_fire=False, on_start=started.append)
    pairs = [(ben, ann), (cat, ann), (ann, ann), (dan, eve), (dan, ann)]
    assert [deal_damage(victim, 10, source) > 0 for victim, source in pairs] == [
        False,
        True,
        True,
        True,
        True,
    ]
    assert not lab.trace.select(name=Tags.DAMAGE_CUE, actor="ben")
    ben.load(ben.save())
    restart(ben)
    ben.apply(BURN, ann, set_by_caller={"damage": 10})
    assert ben[Vitals.health] == 100
    ben.set(gas.Team.side, "blue")
    assert deal_damage(ben, 10, ann) > 0
    assert started == [lab.server]


class Shielded(Vitals):
    max_health = gas.Attribute(200, min=1)
    health = gas.Attribute(200, min=0, max=max_health)
    shield = gas.Attribute(50, min=0)

    def before_execute(self, executed):
        if executed.attribute is not Vitals.damage:
            return executed.magnitude
        absorbed = min(self.shield, executed.magnitude)
        self.owner.add_base(Shielded.shield, -absorbed)
        return executed.magnitude - absorbed


def test_a_game_s_own_vitals_take_damage_die_and_respawn():
    lab = gas.Lab(game=shooter.game(YARD, vitals=Shielded), rtt=0.1)
    alice = lab.join("alice")
    deal_damage(alice.server, 66)
    lab.settle()
    assert (alice.client[Shielded.shield], alice.client[Vitals.health]) == pytest.approx((0, 190))
    deal_damage(alice.server, 1e4)
    assert alice.server.has_tag(Tags.DEAD)
    lab.run(4.3)
    assert alice.client[Vitals.health] == 200


@pytest.mark.parametrize(
    ("wrong", "message"), [({"vitals": gas.Team}, "`vitals` is"), ({"team": 1}, "`team` is")]
)
def test_a_wrong_part_of_an_outfit_is_named(wrong, message):
    with pytest.raises(gas.UsageError, match=message):
        shooter.outfit(**wrong)
