"""Scenario files as pytest tests, and tests that are explored."""

from __future__ import annotations

import inspect
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import pytest

from gas._base.errors import FileError, GasError
from gas._definitions.effect import several
from gas.files.text import NotTextError, read_text
from gas.lab.golden import UPDATE_FLAG, golden_path

if TYPE_CHECKING:
    from gas.lab.explorer.front import Exploration
    from gas.lab.lab import Lab

_TIMING_FLAG = "--gas-timing"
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
            read = scenario.read(self.path)
            if read.has_timings:
                from gas.lab.explorer.front import explore_here

                only, update = self.config.getoption(_TIMING_FLAG), self.config.getoption(UPDATE_FLAG)
                return _judge(self, explore_here(read, only, update, UPDATE_FLAG))
            outcome = scenario.judge(read)
        except GasError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not outcome.passed:
            faults = "\n".join(text for good, text in outcome.report() if not good)
            pytest.fail(f"{faults}\n\n{outcome.timeline.text(ascii_only=True)}", pytrace=False)
        return None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.path.name}"


def explore_test(item: pytest.Function, options: dict[str, Any], use: Callable[[Lab], None]) -> None:
    """`use` makes the `lab` fixture give a run's lab."""
    from gas.lab.checker.findings import KINDS
    from gas.lab.explorer.front import explore

    def story(lab: Lab) -> None:
        use(lab)
        # pytest has no public way to make a fixture again. Finishing `lab` also finishes those that use it.
        request: Any = item._request
        request._fixture_defs["lab"].finish(request)
        for name in [name for name, it in request._fixture_defs.items() if it.cached_result is None]:
            del request._fixture_defs[name]
            item.funcargs.pop(name, None)
        request._fillfixtures()
        item.obj(**{name: item.funcargs[name] for name in item._fixtureinfo.argnames})

    if inspect.iscoroutinefunction(item.obj):
        pytest.fail("a test that is marked gas_explore cannot be async", pytrace=False)
    allowed = [kind for marker in item.iter_markers("gas_allow") for kind in marker.args or KINDS]
    only = item.config.getoption(_TIMING_FLAG) or options.get("only")
    is_pinned = options.pop("golden", False)
    options |= {"only": only, "allow": [*allowed, *several(options.get("allow", ()))]}
    try:
        result = explore(story, **options)
    except GasError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    if is_pinned and only is None:
        pin(item, result, "")
    _judge(item, result)


def pin(item: pytest.Item, result: Exploration, name: str) -> None:
    """Fail if a run failed or the outcomes are not those of the test's golden file."""
    update = item.config.getoption(UPDATE_FLAG)
    try:
        result = result._pinned_in(golden_file(item, name), update, f"run pytest with {UPDATE_FLAG}")
    except FileError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    if not result.passed:
        _judge(item, result)


def golden_file(item: pytest.Item, name: str) -> Path:
    test = item.nodeid.partition("::")[2].replace("::", ".")
    folder, update = item.path.parent / "golden" / item.path.stem, item.config.getoption(UPDATE_FLAG)
    return golden_path(folder, f"{test}.{name}" if name else test, update=update)


def _judge(item: pytest.Item, result: Exploration) -> None:
    result = attrs.evolve(result, rerun=f"pytest {shlex.quote(item.nodeid)} {_TIMING_FLAG} {{}}")
    if not result.passed:
        pytest.fail(str(result), pytrace=False)
    item.add_report_section("call", "exploration", str(result))
    if result.timings > result.runs:
        item.warn(pytest.PytestWarning(result._headline()))
