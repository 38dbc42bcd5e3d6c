"""What `gas graph` makes of definitions' fields, and how it prints them."""

import json
import re
from pathlib import Path

import attrs
import pytest

import gas
from gas._definitions.rules import TAG_FIELDS
from gas.graph import graph as joining
from gas.graph import tables

GAME = """
class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)
    power = gas.Attribute(1)

stun = gas.Effect("stun", duration=1, tags="Debuff.Stun", granted_tags="State.Stunned.Hard", cues="Cue.Stars")
purity = gas.Effect("purity", duration=1, removes="debuff", immune_to="Debuff")
wound = gas.Effect("wound", modifiers=[gas.Modifier(Vitals.health, "add", gas.FromAttribute(Vitals.power))])

class Reload(gas.Ability):
    tags = "Ability.Weapon.Reload"
    cancelled_by = ["state.stunned", "State.Frozen"]
    cooldown = gas.Effect("rest", duration=1, granted_tags="Cooldown.Reload")

class Sprint(gas.Ability):
    cancels = "Ability.Weapon"
    blocks = "Ability.Weapon.Reload.Fast"

class Bash(gas.Ability):
    async def activate(self):
        self.owner.apply(stun)
        self.owner.send_event("Event.Hit.Melee")

class Thorns(gas.Ability):
    triggers = "Event.Hit"

class Stagger(gas.Ability):
    triggers = gas.Trigger("State.Stunned", "held")

armed = gas.Effect("armed", duration=5, granted_abilities=[Reload], on_expire=[wound], active_if=gas.none_of("State"))
"""


def test_an_edge_through_a_tag_joins_two_definitions_by_hierarchy_in_any_case(edges):
    assert edges(GAME) >= {
        "stun cancels Reload state.stunned",
        "stun blocks Reload state.stunned",
        "Sprint cancels Reload Ability.Weapon",
        "rest blocks Reload Cooldown.Reload",
        "Bash triggers Thorns Event.Hit",
        "stun triggers Stagger State.Stunned",
        "purity removes stun debuff",
        "purity blocks stun Debuff",
        "stun inhibits armed State",
    }


def test_a_parent_does_not_count_as_its_child(edges):
    assert not [it for it in edges(GAME) if it.startswith("Sprint blocks")]


def test_definitions_are_linked_to_what_they_name(edges):
    assert edges(GAME) >= {
        "Bash applies stun",
        "Bash sends Event.Hit.Melee",
        "stun grants State.Stunned.Hard",
        "stun plays Cue.Stars",
        "Reload applies rest",
        "armed grants Reload",
        "armed applies wound",
        "wound modifies Vitals.health",
        "wound reads Vitals.power",
    }


def test_one_effect_must_satisfy_a_whole_query(edges):
    found = edges("""
        both = gas.Effect("both", duration=1, tags=["Fire", "Curse"])
        fire = gas.Effect("fire", duration=1, tags="Fire.Big")
        plain = gas.Effect("plain", duration=1)
        a = gas.Effect("a", removes=gas.all_of("Fire", "Curse"))
        b = gas.Effect("b", removes=gas.any_of("Fire", exact=True))
        c = gas.Effect("c", removes=gas.none_of("Fire"))
    """)
    removed = {tuple(it.split()[:3:2]) for it in found if " removes " in it}
    assert removed == {("a", "both"), ("b", "both"), ("c", "plain"), ("c", "a"), ("c", "b")}


def test_a_renamed_tag_follows_its_redirect(edges):
    assert "stun blocks Cast State.Stunned" in edges("""
        tags = gas.TagRegistry(["State.Stunned"], redirects={"State.Dazed": "State.Stunned"})
        stun = gas.Effect("stun", duration=1, granted_tags="State.Stunned")
        class Cast(gas.Ability):
            blocked_tags = "State.Dazed"
    """)


def test_two_definitions_of_one_name_stay_apart(graph):
    effect = "import gas\nburn = gas.Effect('burn', duration={})"
    names = [it["name"] for it in graph(effect.format(1), other_py=effect.format(2))["nodes"]]
    assert names == ["burn", "burn (other.py)"]


def test_the_tables_have_a_row_for_each_field_that_holds_tags_or_definitions():
    def rows(table):
        return {it.path.partition(".")[0] for it in table}

    holding = re.compile("Tag|Effect|Ability|Modifier")
    fields = {it.name for it in attrs.fields(gas.Effect) if it.init and holding.search(it.type)}
    assert fields <= rows(tables.EFFECT_FIELDS) | {path.partition(".")[0] for path in tables.EFFECT_CODE}
    assert set(TAG_FIELDS) <= rows(tables.ABILITY_FIELDS)


def test_the_json_has_these_keys_and_each_end_of_an_edge_is_a_node(graph):
    report = graph(GAME + "\ndef mark(actor, tag):\n    actor.add_tag(tag)")
    assert [
        " ".join(it) for it in (report, *(report[part][0] for part in ("nodes", "edges", "unknown")))
    ] == [
        "version nodes edges unknown",
        "name kind base file line",
        "source kind target tag source_kind target_kind via origin file line",
        "name kind what file line",
    ]
    nodes = {(it["kind"], it["name"]) for it in report["nodes"]}
    assert {(it[f"{end}_kind"], it[end]) for it in report["edges"] for end in ("source", "target")} <= nodes
    assert {"name": "stun", "kind": "effect", "base": False, "file": "game.py", "line": 6} in report["nodes"]


def test_it_says_what_can_interrupt_an_ability(command, write):
    status, out, _ = command("graph", *write(GAME), "--interrupts", "reload")
    assert (status, out.splitlines()[0]) == (0, "Reload can be interrupted by:")
    assert sorted(out.splitlines()[1:]) == [
        "  ability Sprint: cancels it through Ability.Weapon (game.py:16)",
        "  effect armed: cancels it by ending (game.py:30)",
        "  effect stun (applied by Bash): cancels it through state.stunned (game.py:12)",
        "  tag State.Frozen, which nothing here grants: cancels it (game.py:12)",
    ]


def test_a_base_class_stands_for_the_abilities_of_the_kit_that_derive_from_it(command):
    out = command("graph", Path(gas.__file__).parents[1] / "abilities/shooter.py", "--interrupts", "Reload")[
        1
    ]
    magazine, shells = re.split(r"\w+ can be interrupted by:", out)[1:]
    for answer in (magazine, shells):
        assert "ability Death: cancels it through State.Dead" in answer
        assert "ability Fire: cancels it through Ability.Weapon.Reload" in answer
        assert "ability Swap: revokes it" in answer
        assert "tag State.Stunned, which nothing here grants: cancels it" in answer
    assert re.search(r"Could not tell:(.|\n)*dying.py:\d+: what it cancels, in Death", out)


def test_around_keeps_only_a_definitions_own_edges(edges):
    assert edges(GAME, "--around", "Thorns") == {"Thorns hears Event.Hit", "Bash triggers Thorns Event.Hit"}


def test_plain_output_lists_what_each_definition_does(command, write):
    out = command("graph", *write(GAME))[1]
    assert "Bash: ability at game.py:19\n  applies   stun\n  sends     Event.Hit.Melee\n" in out
    assert "  triggers  Thorns (by Event.Hit)\n" in out
    assert "Event.Hit: event" not in out


def test_mermaid_draws_a_tag_on_the_arrow_that_it_makes(command, write):
    lines = command("graph", *write(GAME), "--mermaid", "--around", "Thorns")[1].splitlines()
    assert lines == ["flowchart LR", '  n0["Thorns"]', '  n1["Bash"]', '  n1 -->|"triggers by Event.Hit"| n0']


HOSTILE = '"]; click n0 call x() <b>`a` %%{init}%% \x1b[2J\nend fa:fa-bomb'


def test_a_name_stays_text_in_mermaid_and_in_the_terminal(command, write):
    files = write(f"it = gas.Effect({HOSTILE!r}, cues='Cue.<i>')")
    lines = command("graph", *files, "--mermaid")[1].splitlines()
    assert len(lines) == 4
    assert re.fullmatch(r'  n0\(\["([\w .,]|#\d+;)+"\]\)', lines[1])
    assert command("graph", *files)[1].splitlines() == [
        HOSTILE.encode("unicode_escape").decode() + ": effect at game.py:2",
        "  plays     Cue.<i>",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--interrupts", "Relod"], "nothing is named 'Relod'; did you mean 'Reload'"),
        (["--interrupts", "stun"], "takes an ability, and this is the effect 'stun'"),
        (["--json", "--mermaid"], "choose one"),
        (["--html", "game.py"], "would write over"),
    ],
)
def test_bad_options_are_refused(command, write, options, cause):
    status, out, errors = command("graph", *write(GAME), *options)
    assert (status, out) == (2, "")
    assert cause in errors


def test_too_many_edges_are_refused_and_a_part_can_still_be_seen(command, write, monkeypatch):
    monkeypatch.setattr(joining, "MAX_EDGES", 100)
    files = write("all = [type(f'A{n}', (gas.Ability,), {'tags': 'A', 'blocks': 'A'}) for n in range(20)]")
    assert "over 100 edges" in command("graph", *files)[2]
    assert len(json.loads(command("graph", *files, "--around", "A7", "--json")[1])["edges"]) == 2 + 2 * 19


def test_effects_relations_components_and_gifts_have_their_edges(edges):
    more = """
import attrs

@attrs.frozen
class Shout(gas.EffectComponent):
    def on_apply(self, spec: gas.Spec, target: gas.AbilitySystem):
        target.send_event("Event.Hit")

jam = gas.Effect("jam", duration=1, blocks="Ability.Weapon", cancels="Ability.Weapon", components=Shout())
TABLE = [gas.Relation("Ability.Weapon", cancelled_by="State.Diving")]
dive = gas.Effect("dive", duration=gas.INFINITE, granted_tags="State.Diving")

class Flood(gas.Ability):
    async def activate(self):
        self.owner.world.give_all(dive)
"""
    assert edges(GAME + more) >= {
        "jam blocks Reload Ability.Weapon",
        "jam cancels Reload Ability.Weapon",
        "jam triggers Thorns Event.Hit",
        "dive cancels Reload State.Diving",
        "Flood applies dive",
    }


def test_a_call_that_takes_abilities_and_effects_has_the_word_for_each(edges):
    found = edges("""
        class Howl(gas.Ability): ...
        night = gas.Effect("night", gas.INFINITE)
        def dusk(world):
            world.give_all(Howl), world.give_all(night)
        def dawn(world):
            world.revoke_all(Howl), world.revoke_all(night)
    """)
    assert found == {"dusk grants Howl", "dusk applies night", "dawn revokes Howl", "dawn removes night"}
