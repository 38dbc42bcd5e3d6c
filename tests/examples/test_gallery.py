"""The gallery's page and its folder say the same. The scenarios themselves are collected as tests."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "examples" / "pitfalls"
PAGE = (ROOT / "docs" / "testing" / "pitfalls.md").read_text("utf-8")
ROWS = re.findall(r"^\| \[(.+?)\]\(\.\./\.\./examples/pitfalls/(\w+)\.py\) \|(.*)\|$", PAGE, re.MULTILINE)


def scenario(name):
    return tomllib.loads((FOLDER / name).read_text("utf-8"))


def test_the_page_has_one_row_for_each_of_the_sixteen_files_and_no_scenario_is_left_out():
    names = sorted(name for _, name, _ in ROWS)
    assert names == sorted(file.stem for file in FOLDER.glob("*.py"))
    assert {file.name.partition(".")[0] for file in FOLDER.glob("*.toml")} == set(names)
    assert len(names) == 16


@pytest.mark.parametrize(("mistake", "name", "rest"), ROWS, ids=[name for _, name, _ in ROWS])
def test_a_row_names_its_file_s_mistake_and_the_finding_that_its_scenario_gets(mistake, name, rest):
    assert (FOLDER / f"{name}.py").read_text("utf-8").startswith(f'"""{mistake}.')
    right = scenario(f"{name}.toml")
    assert f"{name}.py" in right["load"]
    assert right["expect"]
    assert not right.get("findings")

    found = scenario(f"{name}.wrong.toml")["findings"] if (FOLDER / f"{name}.wrong.toml").exists() else []
    assert re.findall(r"\| `(\w+)` \|", f"|{rest}") == found
