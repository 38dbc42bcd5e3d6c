"""Each rule of `gas lint`: what it finds, and what it must leave alone."""

import json
import sys
import textwrap
from pathlib import Path

import pytest

STUN = "stun = gas.Effect('stun', duration=1, tags='Debuff.Stun', granted_tags='State.Stunned')\n"


def ability(name, /, body="pass", base="gas.Ability", **fields):
    lines = [f"class {name}({base}):", *(f"    {key} = {value}" for key, value in fields.items())]
    return "\n".join([*lines, "    async def activate(self):", f"        {body}", ""])


WET = ability("Swim", required_tags="'State.Wet'")


def rules(lines):
    return [it.rpartition("[")[2][:-1] for it in lines]


# Tags and events


def test_a_tag_that_is_never_granted_is_found_on_its_line_with_its_near_miss(lint):
    assert lint(STUN + ability("Cast", blocked_tags="[\n'State.Stunned',\n'State.Stuned']")) == [
        "game.py:6: nothing grants 'State.Stuned', which `blocked_tags` names; "
        "did you mean 'State.Stunned'? [never_granted]"
    ]


@pytest.mark.parametrize("field", ["hidden_by", "revealed_by", "team_only", "server_only"])
def test_a_misspelt_tag_in_the_rules_of_visibility_is_found(lint, field):
    assert lint(f"{STUN}rules = gas.Visibility({field}=['State.Stuned'])") == [
        f"game.py:3: nothing grants 'State.Stuned', which `{field}` names; "
        "did you mean 'State.Stunned'? [never_granted]"
    ]


def test_a_secret_may_be_an_effect_its_tag_or_a_cue(lint):
    trap = ability("Trap", "self.cue('Cue.Trap.Set'); self.owner.apply(stun)")
    assert lint(f"{STUN}{trap}rules = gas.Visibility(team_only=[stun, 'Debuff', 'State', 'Cue.Trap'])") == []


def test_a_tag_that_only_shares_a_parent_is_no_near_miss(lint):
    assert lint(STUN + WET) == [
        "game.py:4: nothing grants 'State.Wet', which `required_tags` names [never_granted]"
    ]


def test_the_near_miss_is_found_among_many_tags(lint):
    many = "all = [type(f'A{n}', (gas.Ability,), {'tags': f'Ability.Spell{n}.Cast'}) for n in range(300)]\n"
    first, second = lint(many + ability("Hush", blocks="['Abilty.Spell123.Cast', 'Ability.Spell45.Cats']"))
    assert "did you mean 'Ability.Spell45.Cast'" in first
    assert "did you mean 'Ability.Spell123.Cast'" in second


@pytest.mark.parametrize(
    ("code", "rule", "words"),
    [
        (ability("A", cancels="'State.Stunned'"), "never_matched", "it is an actor's tag"),
        (ability("A", blocked_tags="'Debuff.Stun'"), "never_granted", "see `granted_tags`"),
        (
            ability("A", tags="'Busy'") + ability("B", blocked_tags="'Busy'"),
            "never_granted",
            "see `owned_tags`",
        ),
        (ability("A", blocked_tags="'State.Stunned.Hard'"), "never_granted", "'State.Stunned.Hard'"),
        (ability("A", "self.owner.has_tag(gas.none_of('Stat.Stunned'))"), "never_granted", "did you mean"),
        (ability("A", "self.owner.remove('Debuf')"), "never_matched", "did you mean 'Debuff'"),
        (ability("A", "await self.wait_event('Event.Go')"), "never_sent", "nothing sends"),
        (ability("A", triggers="'Event.Go'"), "never_sent", "nothing sends 'Event.Go'"),
        (ability("A", triggers="gas.Trigger('Event.Go', 'gained')"), "never_granted", "`triggers`"),
        ("a = gas.Effect('a', apply_if=gas.all_of('State', exact=True))", "never_granted", "`exact`"),
        ("a = gas.Effect('a', duration=1, immune_to='Debuffs')", "never_matched", "no effect has"),
    ],
)
def test_a_tag_is_looked_for_where_the_game_would(lint, code, rule, words):
    (line,) = lint(STUN + code)
    assert line.endswith(f"[{rule}]")
    assert words in line


def test_a_mistake_that_is_inherited_is_found_once(lint):
    assert len(lint(WET + ability("Dive", base="Swim") + ability("Float", base="Swim"))) == 1


def test_a_factorys_argument_is_blamed_where_it_is_written(lint):
    found = lint("""
        def spell(title, tag):
            class Spell(gas.Ability):
                name, input = title, "cast"
                blocked_tags = tag
            return Spell
        def status(name, tag):
            return gas.Effect(f"{name} status", duration=1, remove_if=tag)
        Cast = spell("Cast", "State.Wet")
        hot = status("hot", "State.Cold")
        Made = type("Made", (gas.Ability,), {
            "blocks": "Ability.None"})
    """)
    assert [it.split(":")[1] for it in found] == ["9", "10", "12"]


@pytest.mark.parametrize(
    "giver",
    [
        "wet = gas.Effect('wet', duration=1, granted_tags='state.wet.very')",
        ability("Rain", owned_tags="'State.Wet'"),
        ability("Rain", "self.hold('State.Wet')"),
        ability("Rain", "self.owner.apply(gas.Effect('wet', 1, granted_tags=['State.Wet']))"),
        ability("Rain", "self.owner.make_spec(stun, granted_tags='State.Wet')"),
        ability("Rain", "self.owner.add_tag(self.event.payload)"),
        ability("Rain", "self.owner.add_tag(f'State.{self.source}')"),
        ability("Rain", "self.owner.add_tag('State.Wet.' + self.source)"),
        ability("Rain", "list(map(self.owner.add_tag, self.source))"),
        "def on_join(player): player.spawn().add_tag('State.Wet')",
        "def mark(actor, tag): actor.add_tag(tag)",
        "def later():\n    class Rain(gas.Ability):\n        owned_tags = ['State.Wet']",
        "class Sky:\n    def give(self, to, tag): to.add_tag(tag)\n    def dry(self, to): self.give(to, 'Dry')\n"
        "def rain(sky, actor): sky.give(actor, 'State.Wet')",
        "class Sky:\n    tag = 'Dry'\n    def fall(self, on): on.add_tag(self.tag)\n"
        "class Rain(Sky):\n    tag = 'State.Wet'",
        "if __name__ == '__main__':\n    gas.World().spawn('a').apply(gas.Effect('wet', 1, granted_tags='State.Wet'))",
        "hero = gas.World().spawn('hero')\nhero.add_tag('State.Wet')",
    ],
)
def test_a_tag_that_something_may_grant_is_no_finding(lint, giver):
    assert lint(STUN + WET + giver) == []


@pytest.mark.parametrize(
    "other",
    [
        ability("Rain", "self.owner.add_tag(f'Cooldown.{self.source}')"),
        ability("Rain", "self.owner.send_event(self.source)"),
        "def mark(actor, tag): actor.add_tag(tag)\ndef dry(actor): mark(actor, 'Dry')",
        "def status(tag): return gas.Effect(tag, 1, granted_tags=tag)\nall = [status(it) for it in 'a b'.split()]",
    ],
)
def test_an_unknown_that_cannot_be_the_tag_hides_nothing(lint, other):
    assert rules(lint(WET + other)) == ["never_granted"]


def test_an_unknown_that_hides_a_finding_is_mentioned(command, write):
    assert command("lint", *write(WET + "def mark(actor, tag): actor.add_tag(tag)")) == (
        0,
        "",
        "note: at game.py:6, could not tell which tag it grants, so some findings may be missing\n",
    )


def test_a_waived_unknown_explains_only_the_tags_in_the_games_data(lint):
    code = WET + textwrap.dedent("""
        import dataclasses
        @dataclasses.dataclass
        class Pool:
            tag: str
        POOLS = [Pool(%r)]
        def enter(actor, pool): actor.add_tag(pool.tag)  # gas: ignore[unknown]
    """)
    assert (lint(code % "State.Wet"), rules(lint(code % "State.Hot"))) == ([], ["never_granted"])


def test_another_classes_method_of_the_same_name_is_not_blamed(lint):
    code = "def tidy(job, names, bus):\n    job.cancel('too late'); names.remove('a.txt'); bus.on('a.b'); job.cue('x')"
    assert lint(code + "\n" + ability("A", "self.cue('Cue.A')")) == []


def test_events_come_from_clients_levels_and_steps_too(lint):
    code = ability("A", triggers="['Event.Emote', 'Event.Overlap', 'Event.Step', 'Event.Wave']")
    scenario = """
        load = ["game.py"]
        sendable = { "Event.Wave" = "" }
        actors.a = {}
        step = [{ at = 0, actor = "a", event = "Event.Step.One" }]
    """
    assert (
        lint(code + "catalog = gas.Catalog(A, sendable={'Event.Emote': None})", "--no-run", a_toml=scenario)
        == []
    )


# Abilities that can never start


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (ability("A", required_tags="'On'", owned_tags="'On'"), "comes only once it has started"),
        (ability("A", "self.owner.apply(stun)", required_tags="'State'"), "comes only once"),
        (
            ability("A", required_tags="'B'", owned_tags="'A'")
            + ability("B", required_tags="'A'", owned_tags="'B'"),
            "only once B has",
        ),
        (ability("A", required_tags="'State.Stunned'", cooldown="stun"), "which blocks it too"),
        (
            ability("A", required_tags="'State'", blocked_tags="'State.Stunned'"),
            "always comes with 'State.Stunned'",
        ),
        (
            ability("A", tags="'Attack'", required_tags="'Up'")
            + ability("B", owned_tags="'Up'", blocks="'Attack'"),
            "only while B blocks it",
        ),
        (
            ability("A", triggers="gas.Trigger('State.Stunned', 'gained')", cancelled_by="'State'"),
            "triggered by",
        ),
        (ability("A", "await self.wait(1); self.owner.send_event('Go')", triggers="'Go'"), "it needs 'Go'"),
        (
            "class V(gas.AttributeSet):\n    mana = gas.Attribute(50, max=100)\n"
            + ability("A", cost="gas.Effect('price', modifiers=gas.Modifier(V.mana, 'add', -101))"),
            "costs 101 V.mana",
        ),
    ],
)
def test_an_ability_that_can_never_start_is_found(lint, code, words):
    found = lint(STUN + code)
    assert set(rules(found)) == {"never_starts"}
    assert "A can never start" in found[0]
    assert words in found[0]


@pytest.mark.parametrize(
    "code",
    [
        ability("A", required_tags="'On'", owned_tags="'On'") + "def start(actor): actor.add_tag('On')",
        ability("A", required_tags="'On'", owned_tags="'On'") + "def start(actor, tag): actor.add_tag(tag)",
        ability("A", "self.owner.apply(stun)", required_tags="'State'")
        + "kit = gas.AbilitySet(effects=[stun])",
        ability("A", required_tags="'State'", blocked_tags="'State.Stunned'")
        + ability("B", owned_tags="'State.Up'"),
        ability("A", "await self.wait(1); self.owner.send_event('Go')", triggers="'Go'", input="'go'"),
        "class V(gas.AttributeSet):\n    mana = gas.Attribute(50, max=100)\n"
        "class W(V):\n    mana = gas.Attribute(50, max=200)\n"
        + ability("A", cost="gas.Effect('price', modifiers=gas.Modifier(V.mana, 'add', -101))"),
    ],
)
def test_an_ability_with_one_way_to_start_is_no_finding(lint, code):
    assert lint(STUN + code) == []


# Cycles

START = "def start(actor): actor.send_event('Ping')\n"
PONG = ability("B", "self.owner.send_event('Ping.Again')", triggers="'Pong'")


def test_a_cycle_of_triggers_is_told_step_by_step(lint):
    assert lint(START + ability("A", "self.owner.send_event('Pong')", triggers="'Ping'") + PONG) == [
        "game.py:6: a cycle with no wait in it: A sends 'Pong', which triggers B, which sends 'Ping.Again', "
        "which triggers A [cycle]"
    ]


def test_a_cycle_through_effects_is_found(lint):
    code = ability("A", "self.owner.apply(outer)", passive="True")
    code += (
        "inner = gas.Effect('inner', 1, granted_abilities=[A])\nouter = gas.Effect('outer', on_apply=inner)"
    )
    (line,) = lint(code)
    assert "A applies outer, which applies inner, which grants A [cycle]" in line


@pytest.mark.parametrize(
    "first",
    [
        ability("A", "await self.wait(1); self.owner.send_event('Pong')", triggers="'Ping'"),
        ability("A", "self.owner.on_drop(lambda: self.owner.send_event('Pong'))", triggers="'Ping'"),
        ability("A", "self.commit(); self.owner.send_event('Pong')", triggers="'Ping'", cooldown="stun"),
        ability("A", "self.owner.send_event('Pong')", triggers="'Ping'  # gas: ignore[cycle]"),
    ],
)
def test_a_wait_a_cooldown_or_a_waiver_on_any_step_breaks_a_cycle(lint, first):
    assert lint(STUN + START + first + PONG) == []


# Cues and catalogs

CUES = ability("A", "self.cue('Cue.Fire.Big'); self.cue('Cue.Fier')")


def test_a_cue_needs_a_handler_only_where_there_are_handlers(lint):
    assert lint(CUES) == []
    assert lint(CUES + "cues = gas.CueHandlers({'Cue.Fire': print})") == [
        "game.py:4: no handler takes the cue 'Cue.Fier'; did you mean 'Cue.Fire'? [unhandled_cue]"
    ]


def test_handlers_that_a_function_makes_count(lint):
    made = CUES + "def draw():\n    cues = gas.CueHandlers()\n    cues.on(%s)(print)"
    assert [len(lint(made % it)) for it in ("'Cue.Fire'", "'Cue'", "input()")] == [1, 0, 0]


@pytest.mark.parametrize("catalog", ["gas.Catalog(A%s)", "gas.net.Game(gas.Catalog(A%s))"])
def test_an_effect_that_the_catalog_lacks_is_found(lint, catalog):
    code = STUN + ability("A", "self.owner.apply(stun)") + "it = " + catalog
    assert lint(code % "") == [
        "game.py:5: the effect 'stun' is not in the catalog at game.py:6 [not_in_catalog]"
    ]
    assert lint(code % ", stun") == lint(code % ", grows=True") == []


def test_what_only_some_subclass_would_apply_is_not_blamed(lint):
    code = "class Wand(gas.AttributeSet):\n    effect = None\n"
    code += "    def __init__(self, it=None): self.effect = it or self.effect\n"
    code += "class Taser(Wand):\n    effect = stun\n"
    code += ability("A", "self.owner.apply(Wand.of(self.owner).effect)")
    assert lint(STUN + code + "game = gas.net.Game(gas.Catalog(A, Wand))") == []


def test_what_the_kit_applies_for_an_ability_is_blamed_on_that_ability(lint):
    code = "from effects import deal_damage\n" + ability("A", "deal_damage(self.owner, 1)")
    (line,) = lint(code + "game = gas.net.Game(gas.Catalog(A))")
    assert line.startswith(
        "game.py:3: the effect 'damage' is not in the catalog at game.py:6, and A applies it"
    )


def test_a_relation_that_the_catalog_lacks_is_found(lint):
    code = ability("A", tags="'Spell'") + "row = gas.Relation('Spell', cancels='Spell')\n"
    code += "game = gas.net.Game(gas.Catalog(A%s))"
    assert lint(code % "") == [
        "game.py:6: the relation for Spell is not in the catalog at game.py:7, so it does nothing [not_in_catalog]"
    ]
    assert lint(code % ", row") == []


def test_a_gift_to_all_that_the_catalog_lacks_is_found(lint):
    code = ability("A") + "def start(server): server.world.give_all(A)\n"
    code += "game = gas.net.Game(gas.Catalog(%s), on_start=start)"
    assert lint(code % "") == [
        "game.py:5: the ability 'A' is not in the catalog at game.py:6 [not_in_catalog]"
    ]
    assert lint(code % "A") == []


@pytest.mark.parametrize(
    ("result", "kind"),
    [("Blow()", "@attrs.frozen\nclass Blow: pass"), ("Blow.HARD", "class Blow(enum.Enum): HARD = 1")],
)
def test_a_result_that_a_cue_cannot_send_is_found(lint, result, kind):
    code = f"import attrs, enum\n{kind}\ndef strike(inputs): yield {result}\n"
    code += "hit = gas.Effect('hit', executions=[strike], cues=%r)\ngame = gas.net.Game(gas.Catalog(hit%s))"
    (line,) = lint(code % (["Cue.Hit"], ""))
    assert "Blow, a result of 'hit', is not in the catalog" in line
    assert lint(code % (["Cue.Hit"], ", Blow")) == lint(code % ([], "")) == []


def test_a_name_that_a_file_of_effects_lacks_is_found(lint):
    code = "effects = gas.load_effects('effects.toml')\n" + ability("A", "self.owner.apply(effects[%r])")
    assert lint(code % "stnu", effects_toml="effects.stun.duration = 1") == [
        "game.py:5: its file has no effect 'stnu'; did you mean 'stun'? [unknown_effect]"
    ]
    assert lint(code % "stun", effects_toml="effects.stun.duration = 1") == []


# Waivers and libraries


@pytest.mark.parametrize(
    ("comment", "count"),
    [("gas: ignore", 1), ("gas: ignore[cycle, never_granted] a mod adds it", 1), ("gas: ignore[cycle]", 2)],
)
def test_a_waiver_covers_its_own_line_and_rules(lint, comment, count):
    assert len(lint(WET + ability("Dive", required_tags=f"'State.Wet'  # {comment}"))) == count


def test_a_waiver_on_a_constant_covers_each_use_and_a_slip_in_granting_it_is_found(lint):
    code = "SOAKED = 'State.Soaked'  # gas: ignore[never_granted]\n" + ability("A", blocked_tags="SOAKED")
    assert lint(code) == []
    assert lint(code + "wet = gas.Effect('wet', 1, granted_tags='State.Soakd')") == [
        "game.py:7: nothing asks for 'State.Soakd', and nothing grants 'State.Soaked'; "
        "did you mean that? [never_granted]"
    ]


def test_a_library_is_read_and_not_blamed(lint, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("library")
    (home / "rain_kit.py").write_text(
        "import gas\n" + ability("Rain", owned_tags="'State.Wet'", blocks="'Nothing'")
    )
    monkeypatch.syspath_prepend(home)
    try:
        assert lint("import rain_kit\n" + WET) == []
    finally:
        sys.modules.pop("rain_kit", None)


# Files of effects

EFFECTS = """
[effects.burn]
duration = 3
granted_tags = ["State.Burning"]
modifiers = [{ attribute = "Vitals.health", op = "add", magnitude = -1 }]

[effects.douse]
apply_if = [
  "State.Burning",
  "State.Burnign",
  "State.Oiled",  # gas: ignore[never_granted]
]
"""
VITALS = "class Vitals(gas.AttributeSet):\n    health = gas.Attribute(100)\n"


@pytest.mark.parametrize(
    "files", ["game.py effects.toml", "loads.py", "loads.py effects.toml", "a.toml", "."]
)
def test_a_file_of_effects_has_its_findings_and_waivers_on_its_own_lines(command, write, files):
    write(
        VITALS + ability("A", blocked_tags="'State.Burning'"),
        effects_toml=EFFECTS,
        loads_py="import gas, game\neffects = gas.load_effects('effects.toml', game)",
        a_toml="load = ['game.py', 'effects.toml']\nduration = 0.1\nplayers.a = {}",
    )
    status, out, errors = command("lint", *files.split())
    assert (status, errors) == (1, "")
    assert out.startswith("effects.toml:10: nothing grants 'State.Burnign'")
    assert len(out.splitlines()) == 1


def test_a_body_is_followed_into_a_file_of_effects(command, write):
    code = VITALS + "effects = gas.load_effects('effects.toml', Vitals)\n"
    write(code + ability("A", "self.owner.apply(effects['burn'])"), effects_toml=EFFECTS)
    out = command("graph", "game.py")[1]
    assert "  applies   burn\n" in out
    assert "burn: effect at effects.toml:2\n" in out


# The command


def test_the_json_has_these_keys(command, write):
    status, out, _ = command("lint", *write("print('loading')\n" + WET), "--json")
    report = json.loads(out)
    assert (status, " ".join(report), report["passed"]) == (1, "version passed findings notes", False)
    assert " ".join(report["findings"][0]) == "rule message file line"


def test_a_name_stays_on_its_line(lint):
    code = ability("A", name=repr("A\n\x1b[2J"), required_tags="'On'", owned_tags="'On'")
    (line,) = lint(code)
    assert "A\\n\\x1b[2J can never start" in line


def test_a_folder_is_one_game_whose_scripts_are_read_and_never_run(command):
    Path("game").mkdir()
    Path("game/swim.py").write_text("import gas\n" + WET + ability("Fly", required_tags="'State.Light'"))
    Path("game/bot.py").write_text(
        "import gas\nwith open('ran', 'w'):\n    gas.World().spawn('a').add_tag('State.Wet')"
    )
    Path("game/test_swim.py").write_text("import gas\nassert False")
    Path("game/deploy.py").write_text("open('ran', 'w')")
    status, out, _ = command("lint", "game")
    assert (status, out.split(" 'State.Light'")[0]) == (1, "game/swim.py:7: nothing grants")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("absent.py", None, "absent.py: there is no such file or folder"),
        (".", None, "this folder has no"),
        ("a.py", "x = (", "a.py:1: SyntaxError"),
        ("a.py", "import gas\ngas.Effect('')", "a.py:2: an effect's first argument"),
        ("a.toml", "load = [", "a.toml:1: not valid TOML"),
        ("a.toml", "load = ['absent.py']\nplayers.a = {}", "a.toml:1: load[1]: there is no file"),
        ("a.txt", "", "a.txt: expected Python code"),
    ],
)
def test_bad_input_exits_with_2(command, name, text, cause):
    if text is not None:
        Path(name).write_text(text)
    status, out, errors = command("lint", name)
    assert (status, out) == (2, "")
    assert cause in errors
