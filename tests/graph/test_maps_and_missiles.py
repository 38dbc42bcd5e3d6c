GAME = """
from gas.topdown import Map, Missile, Walker, Zone

burn = gas.Effect("burn")
ice = gas.Effect("ice", 1, granted_tags="State.Frozen")
mud = gas.Effect("mud", 1, granted_tags="State.Rooted")
bolt = Missile(
    "bolt", burn, cue="Cue.Impact", event="Event.Hit",
    ignores="State.Moving",
)
cave = Map(zones=[Zone("bog", [(0, 0), (1, 0), (0, 1)], mud)])

class Hero(Walker):
    def doing(self):
        return ["State.Moving"] if any(self.velocity) else []

hero = Hero(rooted_by="State.Frozen")

class Bolt(gas.Ability):
    triggers = ["Event.Hit", "Event.Overlap.Enter"]
    required_tags = "State.Moving"

    async def activate(self):
        bolt.launch(self, (1, 0))
        bolt.launch(self, (0, 1), self.owner.make_spec(ice))
"""


def test_missiles_zones_and_walkers_have_their_edges(edges):
    assert edges(GAME) >= {
        *("Bolt launches bolt", "Bolt applies burn", "Bolt applies ice"),
        *("bolt applies burn", "bolt plays Cue.Impact", "bolt sends Event.Hit", "bolt tests State.Moving"),
        *("bolt triggers Bolt Event.Hit", "a map applies mud", "a map triggers Bolt Event.Overlap.Enter"),
        *("Hero.doing grants State.Moving", "game.py tests State.Frozen", "Walker tests State.Rooted"),
    }


def test_they_are_no_finding_and_a_hit_that_triggers_its_own_ability_is_no_cycle(lint):
    assert lint(GAME) == []
    assert lint(GAME.replace(', granted_tags="State.Rooted"', "")) == []


def test_a_misspelt_tag_is_found_on_its_line(lint):
    wrong = GAME.replace('ignores="State.Moving"', 'ignores="State.Movng"').replace(
        'by="State.Frozen"', 'by="State.Frozn"'
    )
    wrong += """
class Golem(Walker):
    rooted_by = gas.Replicated(("State.Stoned",), owner_only=True)

class Slime(Walker):
    def __init__(self):
        super().__init__(rooted_by=["State.Salted"])
"""
    assert [it.partition(", which")[0] for it in lint(wrong)] == [
        "game.py:9: nothing grants 'State.Movng'",
        "game.py:17: nothing grants 'State.Frozn'",
        "game.py:28: nothing grants 'State.Stoned'",
        "game.py:32: nothing grants 'State.Salted'",
    ]


def test_a_missiles_cue_needs_a_handler_and_its_effect_a_place_in_the_catalog(lint):
    game = (
        GAME + 'cues = gas.CueHandlers({"Cue.Other": print})\ngame = gas.net.Game(gas.Catalog(Bolt, ice))\n'
    )
    assert [it.partition(" at ")[0].partition(" [")[0] for it in lint(game)] == [
        "game.py:8: no handler takes the cue 'Cue.Impact'",
        "game.py:24: the effect 'burn' is not in the catalog",
    ]


def test_a_missile_that_an_ability_builds_counts_as_that_abilitys(edges, lint):
    game = """
    from gas.topdown import Missile
    burn = gas.Effect("burn")

    class Chain(gas.Ability):
        triggers = ["Event.Hit", "Event.Overlap.Enter"]

        async def activate(self):
            Missile("spark", burn, speed=self.level, event="Event.Hit").launch(self, (1, 0))
    """
    assert edges(game) >= {"Chain applies burn", "Chain sends Event.Hit"}
    assert lint(game) == []
