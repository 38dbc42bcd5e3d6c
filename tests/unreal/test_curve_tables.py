import pickle

import pytest

from gas import unreal
from gas._base.curves import Curve
from gas._base.errors import DefinitionError, GasError

CSV = "---,1,2.5,10\nDamage.Fire,10,12.5,40\nDamage.Ice,-1,0,1e3\n"
CURVES = {"Damage.Fire": Curve({1: 10, 2.5: 12.5, 10: 40}), "Damage.Ice": Curve({1: -1, 2.5: 0, 10: 1000})}
JSON = """[
  {"Name": "Damage.Fire", "10": 40, "2.5": 12.5, "1": 10},
  {"1": "-1", "2.5": 0, "10": 1e3, "20": null, "name": "Damage.Ice"}
]"""

FORMS = {
    "as exported": CSV,
    "a word above the names": CSV.replace("---", "Attribute"),
    "nothing above the names": CSV.replace("---", ""),
    "six decimals": CSV.replace("---,1,2.5", "---,1.000000,2.500000"),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".5", ",5"),
    "quoted decimal commas": CSV.replace("12.5", '"12,5"').replace("2.5", '"2,5"'),
    "tabs": CSV.replace(",", "\t"),
    "a declared separator": "sep=;\n" + CSV.replace(",", ";"),
    "spaces around cells": CSV.replace(",", " , "),
    "empty rows and columns": "\n,,\n" + "".join(f",{line},,\n\n" for line in CSV.splitlines()) + ",,,\n",
    "an empty first column with a heading": "Notes" + "".join(f",{line}\n" for line in CSV.splitlines()),
    "a typographic minus": CSV.replace("-1", "\u22121"),
    "full-width digits": CSV.replace("12.5", "\uff11\uff12\uff0e\uff15"),
    "thousands commas": CSV.replace("1e3", '"1,000.00"'),
    "thousands points": CSV.replace(",", ";").replace(".5", ",5").replace("1e3", "1.000,00"),
    "thousands spaces": CSV.replace("1e3", "1\u00a0000"),
    "json": JSON,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_curves(write, form, encoding):
    name = "CURVES.JSON" if form == "json" else "CURVES.CSV"
    assert unreal.load_curves(write(name, FORMS[form].replace("\n", "\r\n"), encoding)) == CURVES


def test_json_is_known_without_its_extension(write):
    assert unreal.load_curves(write("Curves.txt", JSON)) == CURVES


def test_the_caller_chooses_the_interpolation(write):
    path = write("Curves.csv", "---,0,2\nA,0,10")
    assert unreal.load_curves(path)["A"](1) == 5
    assert unreal.load_curves(path, interpolation="stepped")["A"](1) == 0
    with pytest.raises(DefinitionError, match="did you mean 'cubic'"):
        unreal.load_curves(path, interpolation="cubik")


def test_an_empty_cell_is_no_key(write):
    assert unreal.load_curves(write("Curves.csv", "---,1,2,3,4\nA,1,,3,"))["A"].levels == (1, 3)


def test_a_row_that_stops_early_has_fewer_keys(write):
    curves = unreal.load_curves(write("Curves.csv", "---,1,5,10\nHealth,10,20,30\nArmor,1,2"))
    assert curves["Armor"] == Curve({1: 1, 5: 2})


def test_a_table_in_windows_1252_loads(write):
    assert list(unreal.load_curves(write("Curves.csv", "---,1\r\nRésistance,5\r\n", "cp1252"))) == [
        "Résistance"
    ]


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("json", "a declared separator")])
@pytest.mark.parametrize(
    "above",
    [
        "Balance sheet",
        "Balance sheet,,,\n,,,",
        "Damage, by level",
        '"Big" numbers',
        '"Two\nlines",,',
        "# tuned by hand; ask Ann, or Bob\n// draft",
        "; draft",
    ],
)
def test_a_title_or_a_comment_above_the_header_is_passed_over(write, above, form):
    assert unreal.load_curves(write("Curves.csv", f"{above}\n{FORMS[form]}")) == CURVES


@pytest.mark.parametrize("above", ["Season,2024", "Author,Ann,draft", "# ---,1,2,3"])
def test_any_cells_may_stand_above_a_header_that_is_marked(write, above):
    assert unreal.load_curves(write("Curves.csv", f"{above}\n{CSV}")) == CURVES


def test_a_comment_between_the_rows_is_passed_over(write):
    assert (
        unreal.load_curves(write("Curves.csv", CSV.replace("\nDamage.Ice", "\n# cold,,\nDamage.Ice")))
        == CURVES
    )


@pytest.mark.parametrize(
    "header", ["#,1", ",1", ",Value", "# Stat,Value", "Stats\nStat,Value", "Stat, Value"]
)
def test_a_short_header_is_not_taken_for_a_title(write, header):
    curves = unreal.load_curves(write("Curves.csv", f"{header}\nReach,150\nSpeed,2"))
    assert {name: curve(1) for name, curve in curves.items()} == {"Reach": 150, "Speed": 2}


def test_one_column_under_a_word_is_a_table_of_constants(write):
    reach = unreal.load_curves(write("Curves.csv", "Stat,Value\nReach,150"))["Reach"]
    assert reach(0) == reach(99) == 150


def test_row_names_ignore_case_and_an_unknown_one_suggests_the_nearest(write):
    curves = unreal.load_curves(write("Curves.csv", CSV))
    assert curves["damage.fire"] == CURVES["Damage.Fire"]
    assert "Wind" not in curves
    assert curves.get(3) is None
    with pytest.raises(KeyError, match=r"no row 'Damage\.Fier'; did you mean 'Damage\.Fire'") as caught:
        curves["Damage.Fier"]
    assert isinstance(caught.value, GasError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("text", ["---,1,2\nA,1.250,2", "---;1;2\nA;1,250;2,5", "---;1;2\nA;1.250;2.5"])
def test_three_decimals_are_read_when_the_table_shows_its_decimal_mark(write, text):
    assert unreal.load_curves(write("Curves.csv", text))["A"](1) == 1.25


@pytest.mark.parametrize(
    "text", ['---,1,2\nA,"1,250",2', "---;1;2\nA;1,250;2", "---;1;2\nA;1.250;2", "---\t1\t2\nA\t1.250\t2,5"]
)
def test_a_mark_that_might_group_thousands_is_not_guessed_at(write, refused, text):
    refused(unreal.load_curves, write("Curves.csv", text), "is ambiguous; write 1250 or 1", 2)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("---,1,2\nA,1,x", "'x' under '2' is not a number", 2),
        ("sep=,\n---,1,2\n\nA,1,NaN", "not a finite number", 4),
        ("---,1,2\nA,1,1e999", "too large", 2),
        ("---,1,2\nA,1,1_0", "not a number", 2),
        ("---;1;2\nA;1;12.500.002", "thousands separators", 2),
        ("---,1,2\nA,1,2,5", "no heading", 2),
        ("---,1,2\nA", "has no values", 2),
        ("---,1,2\nA,,", "has no values", 2),
        ("---,1,2\n,1,2", "has no name", 2),
        ("---,1,2\nA,1,2\na,3,4", "already on line 2", 3),
        ('---,1,2\n"A,1,2\nB,3,4', "unclosed quote", 2),
        ("---,1,1\nA,1,2", "given twice", 1),
        ("---,1,1.0\nA,1,2", "the same level", 1),
        ("---,1,Notes\nA,1,2", "'Notes' should be a level", 1),
        ("---,inf\nA,1", "not a finite number", 1),
        ("Balance sheet\n# draft\n---,1,2\nA,1,x", "not a number", 4),
        ("Balance sheet,,", "must be a header", 1),
        ("Title\nLevel,1,5O\nA,1,2\nB,3,4", "'5O' should be a level", 2),
        ("Stat,Low,High\nA,1,2\nB,3,4", "'Low' should be a level", 1),
        ("Stat,Value\nA,1,5\nB,2,5", "no heading", 2),
        ("Level,1,2\nA,1,2,5\nB,3,4,5", "no heading", 2),
        ("Damage.Fire,1,2\nDamage.Ice,3,4", "must be a header", 1),
        ("1,2\n10,20", "must hold the names", 1),
        ("Fire,1,2", "no curves", 1),
        (",,\n", "empty", None),
        ("", "empty", None),
    ],
)
def test_bad_csv_is_reported_with_its_line(write, refused, text, cause, line):
    refused(unreal.load_curves, write("Curves.csv", text), cause, line)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ('[{"Name": "A: [{", "1": 1, "2": 2},\n{"Name": "B",\n"1": NaN}]', "not a finite number", 3),
        ('[{"Name": "A",\n"1": true}]', "boolean", 2),
        ('[{"Name": "A", "1": 1,\n"1": 2}]', "given twice", 2),
        ('[{"Name": "A", "1": 1},\n{"Name": "A", "1": 2}]', "already on line 1", 2),
        ('[{"Name": "A", "1": 1},\n{"1": 2}]', "has no name", 2),
        ('[{"Name": "A", "1": 1},\n7]', "expected a row", 2),
        ('[{"Name": "A", "1": 1},\n{"Name": "B"', "not valid JSON", 2),
        ("// notes\n[]", "before '// notes'", 1),
        ('{"A": {"1": 1}}', "expected a list of rows", 1),
        pytest.param('[{"Name": "A", "1": ' + "9" * 5000 + "}]", "too large", 1, id="long number"),
        pytest.param("[" * 100_000, "nested deeper than the limit of 32", 1, id="deep nesting"),
    ],
)
def test_bad_json_is_reported_with_its_line(write, refused, text, cause, line):
    refused(unreal.load_curves, write("Curves.json", text), cause, line)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("A.uasset", "export it"), ("A.XLSX", "save the sheet as CSV"), ("A.ini", "an .ini file")],
)
def test_a_file_of_another_kind_is_named_as_such(write, refused, name, cause):
    refused(unreal.load_curves, write(name, CSV), cause, None)


def test_a_huge_file_is_refused(write, refused):
    refused(unreal.load_curves, write("Big.csv", "x" * (8 * 1024 * 1024 + 1)), "8,388,608 bytes", None)
    refused(unreal.load_curves, write("Wide.csv", "---" + ",1" * 500_000), "500,000 cells", 1)
    refused(unreal.load_curves, write("Long.csv", "---,1\nA," + "1" * 200_000), "overlong cell", 2)
