import subprocess
import sys

import attrs
import pytest

import gas
from gas.files import number
from gas.scene import Levels, load_level, placeable
from tests.scene.grounds import FLOOR, box

LINE = FLOOR.count("\n") + 1


@attrs.frozen
class Settings:
    watts: float = number(40.0, 1, 100)


lamp = placeable("lamp", Settings)(lambda scene, placed, settings: None)
ACTOR = '\n[[actor]]\nname = "a"\nat = [0, 0, 0]\n'


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (box((0, 0), (1, 1, 1)), 2, r"box\[2\].at: expected a list of 3, not of 2"),
        (box((0, 0, 0), (1, 0, 1)), 3, r"box\[2\].size: this must be at least 0.1 and at most 200000, not 0"),
        (box((0, 0, 1e9), (1, 1, 1), "ramp"), 2, r"ramp\[1\].at: this must be at least -200000"),
        (box((0, 0, 0), (1, 1, 1), surfce="x"), 4, r"box\[2\].surfce: unknown key; did you mean 'surface'"),
        (
            box((0, 0, 0), (1, 1, 1), blocks=["shots"]),
            4,
            r"blocks\[1\]: this cannot be 'shots'; did you mean 'shot'",
        ),
        (box((0, 0, 0), (1, 1, 1), "stairs"), 1, r"stairs\[1\]: the key 'steps' is missing"),
        (box((0, 0, 0), (1, 1, 1), "stairs", steps=50), 4, r"steps: so many would each be less than 0.1 cm"),
        (
            box((0, 0, 0), (1, 1, 1), "platform", name="p", to=[]),
            5,
            r"platform\[1\].to: this takes 1 to 64 points",
        ),
        (
            box((0, 0, 0), (1, 1, 1), "body", name="b", mass=0),
            5,
            r"body\[1\].mass: this must be at least 0.01",
        ),
        (box((0, 0, 0), (1, 1, 1), "body", name="b") * 2, 9, r"body\[2\].name: the name 'b' is used twice"),
        (box((0, 0, 0), (1, 1, 1), "volume", name=""), 4, r"volume\[1\].name: a name is 1 to 64 printable"),
        (
            box((0, 0, 0), (1, 1, 1), "volume", name="v", effect="mud"),
            5,
            r"unknown effect 'mud'; list it in the `uses`",
        ),
        (ACTOR + 'kind = "lmap"', 4, r"actor\[1\].kind: unknown kind of actor 'lmap'; did you mean 'lamp'"),
        (
            ACTOR + 'kind = "lamp"\nsettings = { watts = 0 }',
            5,
            r"actor\[1\].settings.watts: this must be at least 1",
        ),
        ("\n[[box]]\nat = [0, 0, nan]\nsize = [1, 1, 1]", 2, r"expected a finite number"),
        ("\n[[box]\n", 1, r"not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_file_line_field_and_cause(tmp_path, text, line, message):
    path = tmp_path / "yard.toml"
    path.write_text(FLOOR + text)
    with pytest.raises(gas.FileError, match=message) as raised:
        Levels(load_level(path), uses=[lamp])
    assert (raised.value.path, raised.value.line) == (str(path), LINE + line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to stand on"),
        (box((0, 0, 0), (1, 1, 1)), "nowhere to start"),
        (FLOOR + box((0, 0, 100), (200, 200, 200)), r"spawn\[1\].at: this is inside a solid"),
        ("version = 2\n" + FLOOR, "this gas reads version 1, not 2"),
        (FLOOR + box((0, 0, 0), (99, 99, 99), "stairs", steps=200) * 101, "the limit is 20,000"),
    ],
)
def test_a_level_that_cannot_be_played_is_refused(tmp_path, text, message):
    (tmp_path / "yard.toml").write_text(text)
    with pytest.raises(gas.FileError, match=message):
        load_level(tmp_path / "yard.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_any_editor_is_the_same_level(tmp_path, encoding):
    text = 'name = "Cour"\n' + FLOOR + box((0, 0, 0), (1, 1, 1), blocks=["Sight"])
    (tmp_path / "a.toml").write_text(text.lower().replace("cour", "Cour"))
    (tmp_path / "b.toml").write_text(text, encoding, newline="\r\n")
    assert (
        Levels(load_level(tmp_path / "a.toml"))._contents()
        == Levels(load_level(tmp_path / "b.toml"))._contents()
    )


def test_without_the_extra_the_error_says_how_to_install_it():
    code = "import sys; sys.modules['panda3d'] = None; import gas; gas.Lab(); gas.scene"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False).stderr
    assert 'pip install ".[shooter]"' in error.splitlines()[-1]


def test_settings_can_be_checked_against_the_rest_of_their_level(tmp_path):
    @attrs.frozen
    class Wired:
        to: str

        def check_level(self, entry, entries):
            if self.to not in [it.name for it in entries]:
                raise gas.files.FieldError("to", f"there is no {self.to!r}")

    (tmp_path / "yard.toml").write_text(FLOOR + ACTOR + 'kind = "bell"\nsettings.to = "b"')
    with pytest.raises(gas.FileError, match=rf":{LINE + 5}: actor\[1\].settings.to: there is no 'b'"):
        Levels(load_level(tmp_path / "yard.toml"), uses=[placeable("bell", Wired)(print)])
