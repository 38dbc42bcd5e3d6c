import pytest

import gas
from abilities.weapons import WEAPONS, load_weapon
from effects import DamageContext, deal_damage

LEAST = """\
name = "sling"
[fire]
rate = 60
[projectile]
speed = 3000
[damage]
base = 10
"""


def load(tmp_path, text):
    (tmp_path / "sling.toml").write_text(text)
    return load_weapon(tmp_path / "sling.toml")


def test_a_name_a_rate_a_speed_and_a_damage_make_a_weapon(tmp_path):
    sling = load(tmp_path, LEAST)
    assert (sling.fire.interval, sling.issue) == (1, {"sling": 1})
    assert (sling.ammunition, sling.aim, sling.wall_avoidance) == (None, None, None)


def test_the_kit_ships_seven_weapons():
    assert [weapon.name for weapon in WEAPONS.values()] == list(WEAPONS)
    pistol, rifle, shotgun, launcher, flamethrower, grenade, melee = WEAPONS.values()
    assert (pistol.fire.mode, rifle.fire.mode) == ("single", "automatic")
    assert (shotgun.fire.bullets, shotgun.ammunition.reload) == (8, "shells")
    assert launcher.projectile.blast.radius > 0
    assert rifle.projectile.impact_cue("concrete") == "Cue.Impact.Hole"
    assert flamethrower.projectile.impact_cue("concrete") == "Cue.Impact.Scorch"
    assert grenade.projectile.bounce
    assert grenade.projectile.fuse
    assert melee.wall_avoidance is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rate = 60", "rate = 0", r":3: fire.rate: this must be at least 1 and at most 1800, not 0"),
        ("rate = 60", 'rate = "fast"', r":3: fire.rate: expected a number, not 'fast'"),
        ("rate = 60", "rate = nan", r":3: fire.rate: expected a finite number"),
        ("rate = 60", "rat = 60", r":3: fire.rat: unknown key; did you mean 'rate'"),
        ("rate = 60", "", r":2: fire: the key 'rate' is missing"),
        ("60", '60\nmode = "automtic"', r":4: fire.mode: .* did you mean 'automatic'"),
        ("60", '60\nmode = "burst"', r":2: fire.burst: say how many shots"),
        ("60", "60\nburst = 3", r':4: fire.burst: this needs mode = "burst"'),
        ("60", "60\nbullets = 2.5", r":4: fire.bullets: expected a whole number"),
        ("speed = 3000", "speed = -1", r":5: projectile.speed: this must be above 0"),
        ('"sling"', '""', r":1: name: this must be 1 to 48 printable characters"),
        ('"sling"', '"rifle ammo"', r":1: name: .* count a weapon's rounds"),
        ('"sling"', '"rifle spent"', r":1: name: .* count a weapon's rounds"),
        ("name", "version = 2\nname", r":1: version: this gas reads version 1, not 2"),
        ("[damage]\nbase = 10\n", "", r": the key 'damage' is missing"),
        ("[damage]", "[damage", r":6: "),
        ("= 10", "= 10\n[ammunition]\nmagazine = 0", r":9: ammunition.magazine: this must be at least 1"),
        ("= 10", "= 10\n[ammunition]\nmagazine = 1\nrounds_in_at = 9", r":10: ammunition.rounds_in_at: "),
        ("= 10", "= 10\n[spread]\nangle = [[0, 1], [1, 90]]", r":9: spread.angle: this must be from 0 to 45"),
        ("= 10", "= 10\n[spread]\nangle = [1, 2]", r":9: spread.angle: expected a curve"),
        ("= 10", "= 10\n[spread]\ncooling = 0", r":9: spread.cooling: this must be above 0"),
        ("= 10", "= 10\n[recoil.kick]\nyaw_curve = 1e308", r":9: recoil.kick.yaw_curve: .* -90 to 90"),
        ("= 10", "= 10\n[muzzle]\noffset = [1, 2]", r":9: muzzle.offset: expected a list of 3, not of 2"),
        (
            "= 10",
            "= 10\n[muzzle]\noffset = [250, -150, -8]",
            r":8: muzzle: .* needs an origin_tolerance of at least 1\d\d",
        ),
    ],
)
def test_a_malformed_file_gets_its_file_field_and_cause(tmp_path, old, new, message):
    with pytest.raises(gas.FileError, match=r"sling\.toml" + message):
        load(tmp_path, LEAST.replace(old, new))


def test_a_body_part_or_a_surface_matches_in_any_letter_case(tmp_path):
    sling = load(tmp_path, LEAST + "materials = { Head = 2, concrete = 0 }")

    class Dummy:
        def take_damage(self, amount, context):
            pass

    def dealt(**hit):
        return deal_damage(Dummy(), sling.damage, context=DamageContext(hit=gas.Hit(None, (0, 0, 0), **hit)))

    assert (dealt(part="head"), dealt(surface="CONCRETE"), dealt(part="legs", surface="flesh")) == (20, 0, 10)


def test_an_impact_matches_its_surface_in_any_letter_case(tmp_path):
    impacts = 'impacts = { Concrete = "Cue.Dust", DEFAULT = "Cue.Hole" }\n[damage]'
    projectile = load(tmp_path, LEAST.replace("[damage]", impacts)).projectile
    assert [projectile.impact_cue(it) for it in ("CONCRETE", "wood", None)] == [
        "Cue.Dust",
        "Cue.Hole",
        "Cue.Hole",
    ]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("haed", "head"),
        ("Heads", "head"),
        ("hed", "head"),
        ("'head '", "head"),
        ("leg", "legs"),
        ("torzo", "torso"),
    ],
)
def test_a_near_miss_of_a_body_part_is_an_error(tmp_path, name, meant):
    with pytest.raises(gas.FileError, match=f":8: damage.materials: .* did you mean '{meant}'"):
        load(tmp_path, LEAST + f"materials = {{ {name} = 2 }}")


@pytest.mark.parametrize("name", ["lead", "logs", "heat", "hand", "hedge", "thread", "leg = 1, legs"])
def test_a_game_may_have_parts_and_surfaces_of_its_own(tmp_path, name):
    load(tmp_path, LEAST + f"materials = {{ {name} = 2 }}")


def test_a_name_in_two_letter_cases_or_a_misspelt_default_is_an_error(tmp_path):
    with pytest.raises(gas.FileError, match="'head' and 'Head' are the same name"):
        load(tmp_path, LEAST + "materials = { head = 2, Head = 3 }")
    with pytest.raises(gas.FileError, match=r":6: projectile.impacts: .* did you mean 'default'"):
        load(tmp_path, LEAST.replace("[damage]", 'impacts = { defualt = "Cue.Hole" }\n[damage]'))
