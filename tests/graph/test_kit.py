"""`gas lint` on the kit and the examples: silent as they are, and not once mistakes are planted in copies."""

import importlib.util
import json
import re
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("panda3d"), reason="the kit needs Panda3D")

ROOT = Path(__file__).parents[2]
KIT = "abilities attributes effects cues"
HERO, FIRST, DUEL, WOUND = (
    f"examples/{it}" for it in ("hero_arena", "first_game", "duel", "pitfalls/lost_context.py")
)
FOLDERS = [it for it in sorted(ROOT.glob("examples/*/")) if it.name not in ("scenarios", "__pycache__")]
FOLDERS += sorted(ROOT.glob("examples/scenarios/*/"))


@pytest.mark.parametrize("game", [KIT, *(it.relative_to(ROOT).as_posix() for it in FOLDERS)])
def test_lint_is_silent_on(game, command):
    assert command("lint", *(ROOT / it for it in game.split())) == (0, "", "")


def test_lint_is_silent_on_each_pitfall_alone(command):
    said = {it.name: command("lint", it) for it in sorted(ROOT.glob("examples/pitfalls/*.py"))}
    assert {name: it for name, it in said.items() if it != (0, "", "")} == {}


# The game, the files to look in, a pattern and what replaces it, and the rule and a word of the finding.
MISTAKES = [
    (KIT, "reload.py", r"cancels = WeaponTags.FIRE", 'cancels = "Abilty.Weapon.Fire"', "never_matched", "Abilty"),
    (KIT, "reload.py", r"owned_tags = Tags.RELOADING", "", "never_granted", "State.Reloading"),
    (KIT, "fire.py", r"cancel\(WeaponTags.RELOAD", 'cancel("Ability.Weapon.Relaod"', "never_matched", "Relaod"),
    (KIT, "stances.py", r"cancels = \[_STANCE\]", "cancels = Tags.CROUCHED", "never_matched", "Movement.Crouched"),
    (KIT, "character.py", r"Tags.VAULTING if", '"Movement.Valting" if', "never_granted", "Movement.Vaulting"),
    (KIT, "dying.py", r"triggers = Tags.OUT_OF_HEALTH", 'triggers = "Event.OutOfHelth"', "never_sent", "Helth"),
    (KIT, "kicking.py", r"\w+\.send_event\(KICKED.*", "pass", "never_sent", "Kick"),
    (KIT, "aim.py", r"owned_tags = ", "required_tags = owned_tags = ", "never_starts", "Aim"),
    (KIT, "lives.py", r"(async def activate.*)", r"\1\n        self.owner.send_event(Tags.DIED)", "cycle", "Died"),
    (KIT, "respawning.py", r"self.hold\(\w+\)", 'self.hold(gas.Effect("grace", 2))', "not_in_catalog", "grace"),
    (KIT, "kicking.py", r'"Cue.Kick.Swing"', '"Cues.Kick.Swing"', "unhandled_cue", "Cues.Kick"),
    (HERO, "*.py", r'cancelled_by = "State.Stunned"', 'cancelled_by = "State.Stuned"', "never_granted", "Stuned"),
    (HERO, "*.py", r'blocks = "Ability.Skill"', 'blocks = "Ability.Skills"', "never_matched", "Skills"),
    (HERO, "*.py", r'remove\("Buff.Shield"', 'remove("Buff.Barrier"', "never_matched", "Buff.Barrier"),
    (HERO, "*.*", r'(removes ?= ?\[?)"Debuff"', r'\1"Debuf"', "never_matched", "Debuf'"),
    (FIRST, "fireball.py", r'granted_tags=\["State.Stunned"', 'tags=["State.Stunned"', "never_granted", "Stunned"),
    (FIRST, "fireball.py", r"(blocked_tags)", r'required_tags = "State.Hasted"; \1', "never_starts", "Hasted"),
    (DUEL, "duel.py", r'"Move.Guard"', '"Moves.Guard"', "never_sent", "Moves.Guard"),
    (DUEL, "duel.py", r'"Move.Strike"', '"Move.Strke"', "never_sent", "Strke"),
    (WOUND, "lost_context.py", r'cues=\["Cue.Wound"', 'cues=["Cue.Wuond"', "unhandled_cue", "Wuond"),
]  # fmt: skip


def plant(game, files, pattern, replacement):
    homes = [Path(it) if Path(it).is_dir() else Path(it).parent for it in game.split()]
    for path in sorted(it for home in homes for it in home.rglob(files) if it.suffix in (".py", ".toml")):
        text, count = re.subn(pattern, replacement, path.read_text("utf-8"), count=1)
        if count:
            path.write_text(text, "utf-8")
            return
    pytest.fail(f"No {files} of {game} has {pattern!r} any more. Give this mistake another place.")


def test_lint_finds_18_of_20_planted_mistakes(command):
    """Each game is linted once, with all of its mistakes. `gas lint` itself is what must tell them apart."""
    missed = []
    for game in dict.fromkeys(it[0] for it in MISTAKES):
        for part in game.split():
            Path(part).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / part).is_dir() else shutil.copy)(ROOT / part, part)
        mistakes = [it for it in MISTAKES if it[0] == game]
        for mistake in mistakes:
            plant(*mistake[:4])
        status, out, errors = command("lint", *game.split(), "--json")
        assert status != 2, errors
        found = [(it["rule"], it["message"]) for it in json.loads(out)["findings"]]
        missed += [
            word
            for *_, rule, word in mistakes
            if not any(rule == kind and word in said for kind, said in found)
        ]
    print("Missed:", missed)
    assert len(MISTAKES) == 20
    assert len(missed) <= 2, missed
