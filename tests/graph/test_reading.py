"""What is learnt from source code and from a run."""

import textwrap

import pytest

EFFECTS = "burn, chill = gas.Effect('burn'), gas.Effect('chill')\n"
BODY = "class Cast(gas.Ability):\n    async def activate(self):\n        "

WAYS_TO_BURN = {
    "a global": BODY + "self.owner.apply(burn)",
    "a keyword": BODY + "self.owner.apply(effect=burn)",
    "any actor": BODY + "for foe in (await self.wait_target(None)).actors: foe.apply(burn)",
    "a variable that is used again": BODY + "it = chill; it = burn; self.owner.apply(it)",
    "a spec": BODY + "self.hold(self.owner.make_spec(burn))",
    "a bound method": BODY + "do = self.owner.apply; do(burn)",
    "a lambda": BODY + "self.owner.on_event('Hit', lambda _: self.owner.apply(burn))",
    "a partial": "import functools\n"
    + BODY
    + "self.owner.on_drop(functools.partial(self.owner.apply, burn))",
    "a local function": BODY + "def hit(it): self.owner.apply(it)\n        hit(burn)",
    "a table": "TABLE = {'hot': burn, 'cold': chill}\n" + BODY + "self.owner.apply(TABLE['hot'])",
    "a module": "import other\n" + BODY + "self.owner.apply(other.spells.fire)",
    "a late import": BODY + "from other import spells\n        self.owner.apply(spells.fire)",
    "an effect built there": BODY + "self.owner.apply(gas.Effect('burn'))",
    "a helper's argument": """
        def hit(actor, effect=chill): actor.apply(effect)
        def twice(*arguments): hit(*arguments)
        class Cast(gas.Ability):
            async def activate(self): twice(self.owner, burn)
    """,
    "an inherited body": """
        class Spell(gas.Ability):
            effect = chill
            async def activate(self): await self.hit()
            async def hit(self): self.owner.apply(self.effect)
        class Cast(Spell):
            effect = burn
    """,
    "super": """
        class Spell(gas.Ability):
            async def activate(self): self.owner.apply(self.chosen)
            @property
            def chosen(self): return chill
        class Cast(Spell):
            async def activate(self): await super().activate()
            @property
            def chosen(self): return burn
    """,
    "an instance's field": """
        class Cast(gas.Ability):
            def __init__(self): self.count, self.effect = 0, burn
            async def activate(self): self.owner.apply(self.effect)
    """,
    "a factory's closure": """
        def spell(title, effect):
            class Spell(gas.Ability):
                name = title
                async def activate(self): self.owner.apply(effect)
            return Spell
        SPELLS = [spell("Cast", burn), spell("Other", chill)]
    """,
    "a decorator": """
        def logged(body):
            async def wrapper(*arguments): await body(*arguments)
            return wrapper
        class Base(gas.Ability):
            @logged
            async def activate(self): self.owner.apply(self.effect)
        class Cast(Base):
            effect = burn
    """,
    "settings": """
        import attrs
        @attrs.frozen
        class Settings:
            effect: gas.Effect = chill
            def hit(self, actor): actor.apply(self.effect)
        class Cast(gas.Ability):
            settings = Settings(burn)
            async def activate(self): self.settings.hit(self.owner)
    """,
    "an attribute set's method": """
        class Wand(gas.AttributeSet):
            def zap(self): self.owner.apply(burn)
        class Cast(gas.Ability):
            async def activate(self): Wand.of(self.owner).zap()
    """,
    "recursion": """
        def chain(actor, effect, left):
            actor.apply(burn)
            if left: chain(actor, effect, left - 1)
        class Cast(gas.Ability):
            async def activate(self): chain(self.owner, chill, 3)
    """,
}
OTHER = "import gas\nclass spells:\n    fire = gas.Effect('burn')"


@pytest.mark.parametrize("way", WAYS_TO_BURN)
def test_an_effect_is_followed_through(way, command, write):
    write(EFFECTS + textwrap.dedent(WAYS_TO_BURN[way]), other_py=OTHER)
    out = command("graph", "game.py", "--around", "Cast")[1]
    assert "  applies   burn\n" in out
    assert "Could not tell" not in out


def test_every_branch_and_every_item_counts(edges):
    assert edges(
        BODY
        + """tag = "A"
        if self.level > 1:
            tag = "B"
        tags = [tag]
        tags.append("C")
        for each in [*tags, "D" if self.level else "E"]:
            self.owner.add_tag(f"State.{each}")"""
    ) == {f"Cast grants State.{it}" for it in "ABCDE"}


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("self.owner.apply(self.event.payload)", "what it applies"),
        (
            "self.owner.send_event(f'Move.{self.source}')",
            "which event it sends, except that it starts with 'Move.'",
        ),
        ("getattr(self, self.source)()", "what `getattr(self, self.source)` calls"),
        ("self.owner.add_tag(LATER[0])\nLATER = ['B']\ndef fill(): LATER.append('A')", "which tag it grants"),
        (
            "self.owner.add_tag(TAG)\nTAG = 'A'\ndef change():\n    global TAG\n    TAG = 'B'",
            "which tag it grants",
        ),
    ],
)
def test_it_says_where_it_could_not_tell(graph, code, what):
    assert graph(BODY + code)["unknown"] == [
        {"name": "Cast", "kind": "ability", "what": what, "file": "game.py", "line": 4}
    ]


def test_a_body_with_no_source_is_unknown(graph):
    (unknown,) = graph(f"exec({BODY + 'pass'!r})")["unknown"]
    assert (unknown["name"], unknown["what"]) == ("Cast", "what this does, as its source cannot be read")


def test_no_property_of_the_game_is_run(edges):
    assert "Cast applies burn" in edges(
        EFFECTS
        + "class Trap:\n    @property\n    def effect(self):\n        assert False\n        return burn\n"
        "trap = Trap()\n" + BODY + "self.owner.apply(trap.effect)"
    )


def test_hooks_calculations_and_callbacks_are_read(edges):
    assert edges("""
        class Vitals(gas.AttributeSet):
            health = gas.Attribute(100)
            def after_change(self, change): self.owner.send_event("Event.Hurt")
        @gas.execution()
        def strike(inputs):
            inputs.target.add_tag("State.Struck")
            yield gas.Modifier(Vitals.health, "add", -1)
        blow = gas.Effect("blow", executions=[strike])
        def welcome(player): player.spawn().add_tag("Team.Red")
        game = gas.net.Game(gas.Catalog(blow), on_join=welcome, on_leave=lambda it: it.actor.send_event("Bye"))
    """) == {
        "Vitals.after_change sends Event.Hurt",
        "blow grants State.Struck",
        "blow modifies Vitals.health",
        "welcome grants Team.Red",
        "<lambda> sends Bye",
    }


DYNAMIC = EFFECTS + BODY + "self.owner.apply(globals()['bu' + str(self.name and 'rn')])"
SCENARIO = """
    load = ["game.py"]
    duration = 0.3
    players.alice = { abilities = ["Cast"] }
    step = [{ at = 0, player = "alice", activate = "Cast" }, { at = 0, player = "alice", add_tag = "Wet" }]
"""


def test_a_run_shows_what_the_source_does_not(graph):
    def learnt(*options):
        found = graph(DYNAMIC, *options, cast_toml=SCENARIO)["edges"]
        return {(it["source"], it["kind"], it["target"], it["origin"], it["file"]) for it in found}

    steps = {
        ("cast.toml", *it, "definition", "cast.toml") for it in [("activates", "Cast"), ("grants", "Wet")]
    }
    assert learnt("--no-run") == steps
    assert learnt() == steps | {("Cast", "applies", "burn", "run", "game.py")}


def test_a_run_that_crashes_still_counts_and_is_mentioned(command, write):
    write(DYNAMIC + "; 1 / 0", cast_toml=SCENARIO)
    status, out, errors = command("graph", "cast.toml")
    assert status == 0
    assert "applies   burn" in out
    assert errors.startswith("note: the run of cast.toml stopped at 0.000 s: ZeroDivisionError")
