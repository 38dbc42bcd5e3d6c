import random

import pytest

from gas import unreal
from gas._base.errors import FileError
from gas._definitions.attributes import Attribute, AttributeSet


class Vitals(AttributeSet):
    health = Attribute(100)
    mana = Attribute(100)


def load_vitals(path):
    return unreal.load_attributes(path).starting_values(Vitals)


INI = r"""[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\"\',"
+GameplayTagRedirects=(OldTagName="A",NewTagName="B")
+GameplayTagRedirects=(OldTagName="B",NewTagName="C.D")
+GameplayTagList=(Tag="C.D",DevComment="a \"b\", 毒")
-GameplayTagList=(Tag="E")
"""
SAMPLES = {
    "tags.ini": (unreal.load_tags, INI),
    "tags.csv": (unreal.load_tags, '---,Tag,DevComment\n0,A.B,"one, two"\n1,C,\n'),
    "tags.json": (unreal.load_tags, '[\n{"Name": "0", "Tag": "A.B", "DevComment": "x"},\n{"Tag": "C"}\n]'),
    "curves.csv": (unreal.load_curves, "sep=;\n---;1;2,5\nA;1;2\nB;3;4,5\n"),
    "curves.json": (unreal.load_curves, '[\n{"Name": "A", "1": 1, "2.5": 2},\n{"Name": "B", "1": 3}\n]'),
    "vitals.csv": (load_vitals, '---,BaseValue,MinValue\nVitals.Health,"1.5",0\nVitals.Mana,2,\n'),
    "vitals.json": (load_vitals, '[\n{"Name": "Vitals.Mana", "BaseValue": 2, "bCanStack": false}\n]'),
}
PIECES = [
    *"\"'\\,;:=.+-!@()[]{}\t\r\n\0 0eß\u0130\u0663\ufeff\u2028",
    *("NaN", "1e999", "null", "true", "[]", "{}", '""', "\\ud800", "1,000", "Name", "---", "Tag"),
]


def damage(text, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice([0, 0, 1, 1, 3, 10, len(text)])
        copied = text[chance.randrange(len(text) + 1) :][:30]
        text = text[:start] + chance.choice(["", copied, *chance.sample(PIECES, 3)]) + text[end:]
    data = bytearray(text.encode(chance.choice(["utf-8", "utf-8", "utf-16", "utf-16-be"])))
    if data and chance.random() < 0.1:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_loads_or_is_refused_with_a_file_error(tmp_path, name):
    load, text = SAMPLES[name]
    path = tmp_path / name
    chance = random.Random(name)
    errors = []
    for _ in range(400):
        path.write_bytes(damage(text, chance))
        try:
            load(path)
        except FileError as error:
            errors.append(error)
    assert 0 < len(errors) < 400
    for error in errors:
        assert error.path == str(path)
        assert error.line is None or error.line >= 1
        assert str(error).isprintable()
