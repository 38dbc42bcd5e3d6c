"""Each text format has a sample for each of its versions, `samples/FORMAT-VERSION.toml`, and all must open whole.

A sample is never edited. A new key goes in a new sample, such as `weapon-1-silencer.toml`.
"""

import functools
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

import attrs
import pytest

import gas
from gas.lab import scenario
from gas.lab.loading import load_code
from gas.lab.scenario.model import Span

SAMPLES = Path(__file__).with_name("samples")


def later(name):
    """Imported when it is called, since much of the kit needs an extra."""
    return lambda path: pkgutil.resolve_name(name)(path)


def settings(name):
    return lambda path: gas.files.load(path, pkgutil.resolve_name(name))


READERS = {
    "scenario": scenario.read,
    "level": lambda path: gas.scene.load_level(path)._file,
    "items": lambda path: {"items": later("abilities.inventory:load_items")(path)},
    "movement": later("abilities.locomotion:load_movement"),
    "weapon": later("abilities.weapons:load_weapon"),
    "rig": lambda path: later("cues:load_rig")(path)._file,
    "death": settings("abilities.death:DeathSettings"),
    "kick": settings("abilities.kick:KickSettings"),
    "grab": settings("abilities.tools:GrabSettings"),
    "totem": settings("abilities.tools:TotemSettings"),
    "classes": later("abilities.shooter:load_classes"),
    "effects": lambda path: gas.load_effects(path, *load_code([SAMPLES / "game.py"])),
}
BUILT = {"classes", "effects"}
"""What is read from these is not laid out as the file is, so each has a test of its own."""


def format_of(path):
    return path.stem.split("-")[0]


def samples(*formats):
    paths = [path for path in sorted(SAMPLES.glob("*.toml")) if format_of(path) in formats]
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def lost(written, read, place=""):
    """The places in a file whose value is not in what was read from it."""
    if isinstance(read, gas.Curve):
        read = list(zip(read.levels, read.values, strict=True))
    if isinstance(read, Span):
        read = {"from": float(read), "to": read.latest}
    if isinstance(written, dict):
        find = read.get if isinstance(read, Mapping) else functools.partial(getattr, read)
        return [it for key, value in written.items() for it in lost(value, find(key, None), f"{place}.{key}")]
    if isinstance(written, list) and isinstance(read, tuple | list) and len(written) == len(read):
        return [
            it for index, value in enumerate(written) for it in lost(value, read[index], f"{place}[{index}]")
        ]
    if attrs.has(type(read)) and hasattr(read, "shorthand"):
        return lost({read.shorthand: written}, read, place)
    return [] if written == read else [f"{place}: {written!r} was read as {read!r}"]


@samples(*READERS.keys() - BUILT)
def test_every_value_of_a_sample_is_read(path):
    written = tomllib.loads(path.read_text(encoding="utf-8"))
    written.pop("version", None)
    assert lost(written, READERS[format_of(path)](path)) == []


def test_the_sample_of_classes_builds_its_class():
    from attributes import Mobility, Vitals

    medic, recruit = READERS["classes"](SAMPLES / "classes-1.toml")
    hero = gas.World().spawn("hero", [Vitals, Mobility(move_speed=400)])
    hero.apply(*medic.grants.effects)
    numbers = Vitals.max_health, Vitals.armor, Vitals.armor_penetration, Mobility.move_speed
    assert (medic.name, recruit.name, *(hero[it] for it in numbers)) == ("medic", "recruit", 90, 5, 20, 500)


def test_the_sample_of_effects_builds_its_effects():
    (game,) = load_code([SAMPLES / "game.py"])
    health, mana, modifier, capture = game.Vitals.health, game.Vitals.mana, gas.Modifier, gas.FromAttribute
    smoke = gas.Effect(
        "thick smoke",
        gas.INFINITE,
        modifiers=[
            modifier(mana, "multiply", gas.Curve({1: 0.5, 3: 1}, "cubic")),
            modifier(mana, "add", game.cheer),
            modifier(mana, "add", gas.Calculation(game.cheer, [capture(health)])),
            modifier(mana, "add_final", capture(health, "target", True, 2, 1, -3, "bonus")),
        ],
    )
    tags = {"source_tags": "Class.Mage", "target_tags": gas.none_of("State.Shielded")}
    scorch = gas.Effect(
        "scorch",
        duration=3,
        period=gas.SetByCaller("period", 0.5),
        execute_on_apply=False,
        modifiers=modifier(health, "add", gas.Curve({1: -10, 5: -30}, "stepped"), **tags),
        executions=gas.Execution(game.welcome, [capture(mana)], True).adjusted(
            capture(mana), "multiply", 0.5
        ),
        tags="Debuff.Fire",
        granted_tags="State.Burning",
        granted_abilities=[game.Guard, gas.GrantedAbility(game.Fireball, 2, "cast", "keep")],
        cues="Cue.Burn",
        stacking=gas.Stacking("source", 3, False, False, "one", game.stun, True, True),
        apply_if=gas.all_of("State.Alive", "State.Dry"),
        active_if=gas.none_of("State.Frozen", exact=True),
        remove_if=gas.any_of("State.Wet", "State.Dead"),
        removes=gas.any_of("Buff.Ice", gas.all_of("Buff.Water", "Buff.Small")),
        immune_to=gas.all_of(gas.all_of("Debuff"), gas.none_of("Debuff.Curse")),
        chance=gas.Curve({1: 0.5, 5: 1}),
        check=game.cheer,
        on_resume="restart",
        on_apply=smoke,
        on_expire=smoke,
        on_remove=game.stun,
        predictable=True,
        moves=True,
    )
    assert gas.load_effects(SAMPLES / "effects-1.toml", game) == {"scorch": scorch, "thick smoke": smoke}


@samples("scenario")
def test_a_sample_scenario_still_passes(path):
    assert scenario.run(scenario.read(path)).passed


def test_the_sample_of_golden_outcomes_still_holds(tmp_path):
    result = gas.lab.explore_scenario(SAMPLES / "scenario-1-timings.toml", jobs=1, out=tmp_path)
    assert result.passed, result
    assert result.complete


@pytest.mark.parametrize("name", READERS)
def test_the_newest_version_has_a_sample_and_a_newer_one_is_refused(name, tmp_path):
    newest = max(int(path.stem.split("-")[1]) for path in SAMPLES.glob(f"{name}-*.toml"))
    text = (SAMPLES / f"{name}-{newest}.toml").read_text(encoding="utf-8")
    path = tmp_path / "newer.toml"
    path.write_text(re.sub(r"^version = \d+", f"version = {newest + 1}", text, flags=re.M), encoding="utf-8")
    with pytest.raises(gas.FileError, match=f"reads version {newest}, not {newest + 1}; upgrade"):
        READERS[name](path)


@samples(*READERS.keys() - BUILT)
def test_a_sample_that_a_windows_editor_saved_reads_the_same(path, tmp_path):
    text = path.read_text(encoding="utf-8")
    copy = tmp_path / path.name
    copy.write_text(text, encoding="utf-8-sig", newline="\r\n")
    written = {key: value for key, value in tomllib.loads(text).items() if key != "version"}
    assert lost(written, READERS[format_of(path)](copy)) == []


def test_a_saved_inventory_is_written_as_its_sample(tmp_path):
    from abilities.inventory import load_items, save_items
    from abilities.inventory.items import VERSION

    sample = SAMPLES / f"items-{VERSION}.toml"
    save_items(load_items(sample), tmp_path / "saved.toml")
    saved, kept = (
        tomllib.loads(path.read_text(encoding="utf-8")) for path in (tmp_path / "saved.toml", sample)
    )
    assert saved == kept
