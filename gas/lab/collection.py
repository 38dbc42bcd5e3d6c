"""Scenario files as pytest tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

import pytest

from gas._base.errors import FileError
from gas.files.text import NotTextError, read_text

_MAX_BYTES = 2**24
_SCENARIO_KEYS = re.compile(
    r"""^[ \t\["']*(load|duration|players|actors|step|expect)["' \t]*[].=]""", re.MULTILINE
)


def matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a path fits a glob, in which `**` stands for any number of folders."""
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(matches(parts[skip:], pattern[1:]) for skip in range(len(parts) + 1))
    return bool(parts) and fnmatch(parts[0], pattern[0]) and matches(parts[1:], pattern[1:])


def is_scenario(path: Path) -> bool:
    """Look for its keys without parsing, so that a scenario with broken TOML fails and is not silently skipped."""
    if path.name == "pyproject.toml":
        return False
    try:
        text = read_text(path, max_bytes=_MAX_BYTES)
    except FileError as error:
        return isinstance(error, NotTextError)
    return len(set(_SCENARIO_KEYS.findall(text))) >= 2


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield _ScenarioItem.from_parent(self, name=self.path.stem)


class _ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        from gas.lab import scenario

        try:
            outcome = scenario.run(scenario.read(self.path))
        except FileError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not outcome.passed:
            faults = "\n".join(text for good, text in outcome.report() if not good)
            pytest.fail(f"{faults}\n\n{outcome.timeline.text(ascii_only=True)}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.path.name}"
