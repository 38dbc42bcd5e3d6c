import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
FILE = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = FILE["project"]["optional-dependencies"].values()
NEEDED = [*FILE["project"]["dependencies"], *(each for extra in EXTRAS for each in extra)]
LINES = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
LOCKED = [line for line in LINES if not line.startswith("#")]


def test_the_lock_holds_exact_versions_and_no_address_or_path():
    assert [line for line in LOCKED if not re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; [^/\\@]+)?", line)] == []


def test_the_lock_is_in_line_with_the_project():
    pins = [(it.name, next(iter(it.specifier)).version) for it in map(Requirement, LOCKED)]
    tools = [each for group in FILE["dependency-groups"].values() for each in group]
    for wanted in map(Requirement, [*NEEDED, *FILE["build-system"]["requires"], *tools]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        if not versions or not all(version in wanted.specifier for version in versions):
            pytest.fail(f"the lock does not meet {wanted}; run: python dev.py lock")


def test_every_dependency_has_a_lower_bound_and_no_other():
    assert [each for each in NEEDED if not re.fullmatch(r"[a-z0-9-]+>=[\d.]+", each)] == []
