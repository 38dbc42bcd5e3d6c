import pytest

import gas
from abilities.locomotion import Character, Movement, load_movement
from gas.scene import Handling
from tests.scene.grounds import alone, tap, ticks


def test_the_shipped_file_states_the_defaults():
    assert Character.movement == Movement()


def test_a_character_s_handling_cannot_be_set_apart_from_its_movement():
    with pytest.raises(gas.DefinitionError, match="Floaty sets `handling`"):

        class Floaty(Character):
            handling = Handling(gravity=200)


def test_a_character_of_a_file_of_its_own_moves_by_it(tmp_path):
    (tmp_path / "imp.toml").write_text(
        "[speeds]\nwalk = 400\n[handling]\njump_speed = 700\n[standing]\nhalf_height = 64\neye = 110\n"
    )

    class Imp(Character):
        movement = load_movement(tmp_path / "imp.toml")

    hero, pawn = alone(character=Imp)
    tap(hero, "jump")
    assert max(pawn.eye[2] for _ in ticks(hero, 1)) == pytest.approx(110 + 700**2 / 1960, abs=0.1)
    hero.steer(forward=1)
    hero.world.advance(1)
    assert pawn.velocity[0] == pytest.approx(400)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[speeds]\nsprint = -1", 2, "speeds.sprint: this must be above 0 and at most 10000, not -1"),
        ("[speeds]\nrun = 1", 2, "speeds.run: unknown key"),
        ("[handling]\nslope = 'steep'", 2, "handling.slope: expected a number, not 'steep'"),
        ("[directions]\n\nstrafe = 0.99", 3, "directions.strafe: this cannot be above forward_diagonal"),
        ("[crouched]\neye = 130", 2, "crouched.eye: this is above the capsule, which is 120 tall"),
        (
            "[crouched]\nhalf_height = 90",
            1,
            "crouched: its half_height must be at least 1 below that of standing",
        ),
        ("[prone]\nhalf_height = 20", 1, "prone: its half_height cannot be below the radius, 34"),
        ("[traversal]\nclimb_height = 50", 2, "traversal.climb_height: this cannot be below vault_height"),
        ("faces = 'north'", 1, "faces: this cannot be 'north'; choose from movement, view"),
    ],
)
def test_a_mistake_is_named_with_file_line_field_and_cause(tmp_path, text, line, message):
    (tmp_path / "movement.toml").write_text(text)
    with pytest.raises(gas.FileError) as raised:
        load_movement(tmp_path / "movement.toml")
    assert str(raised.value).startswith(f"{tmp_path / 'movement.toml'}:{line}: {message}")
