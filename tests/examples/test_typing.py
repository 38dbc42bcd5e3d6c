"""A game passes strict mypy with no casts, and mypy catches its typos."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

GAME = """
from typing import assert_type

import attrs

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)
    title = gas.Replicated("squire")

    def after_execute(self, executed: gas.Executed) -> None:
        assert_type(self.health, float)
        assert_type(self.title, str)


@attrs.frozen
class Shout:
    volume: int


@attrs.frozen(kw_only=True)
class Shot(gas.Context):
    critical: bool = False


class Answer(gas.Ability):
    tags = "One.Tag"
    blocked_tags = ["A.List"]
    net = "server_initiated"

    async def activate(self) -> None:
        assert_type(self.payload_as(Shout).volume, int)
        assert_type(self.source_as(Shout), Shout)
        assert_type((await self.wait_event("Event.Shout")).payload_as(Shout), Shout)
        assert_type((await self.wait_change(Vitals.title)).new, str)
        assert_type(await self.timeout(1, self.wait_release()), float | None)
        assert_type(await self.from_owner(int, lambda: 3), int)


hero = gas.World().spawn("hero", [Vitals(health=5)], [Answer])
assert_type(hero[Vitals.health], float)
assert_type(hero[Vitals.title], str)
assert_type(hero.make_spec(gas.Effect("shot")).context_as(Shot).critical, bool)
assert_type(gas.Lab().join("alice").client[Vitals.health], float)
hero.on_change(Vitals.title, lambda old, new: assert_type(new, str))
"""

MISTAKES = [
    'gas.Modifier(Vitals.health, "ad", 1)',
    'gas.FromAttribute(Vitals.health, of="sorce")',
    'gas.Stacking(by="tagret")',
    'gas.Stacking(expiry="all")',
    'gas.Effect("e", duration=1, period=1, on_resume="restat")',
    'gas.Curve({1: 2}, "cubik")',
    'gas.Trigger("State.Wet", "gaind")',
    'gas.World().spawn("hero", replication="ful")',
    'gas.Lab(network="awful")',
    'gas.Lab().trace.select(kind="cue.exec")',
    'class Net(gas.Ability): net = "predictd"',
    'class Security(gas.Ability): security = "server"',
    'class Instancing(gas.Ability): instancing = "per_execution"',
    "hero[Vitals.helth]",
    "hero.set(Vitals.title, 3)",
    "hero.set_base(Vitals.title, 3)",
]


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """The lines of the game and of the mistakes that mypy objects to, from one run."""
    api = pytest.importorskip("mypy.api")
    folder = tmp_path_factory.mktemp("typing")
    lines = [*GAME.splitlines(), *MISTAKES]
    (folder / "game.py").write_text("\n".join(lines))
    (folder / "mypy.ini").write_text(f"[mypy]\nstrict = True\nfollow_imports = silent\nmypy_path = {ROOT}\n")
    options = [f"--config-file={folder / 'mypy.ini'}", f"--cache-dir={folder / 'cache'}"]
    report, crash, status = api.run([*options, str(folder / "game.py")])
    assert status == 1, report + crash
    return {lines[int(line) - 1]: why for line, why in re.findall(r"game\.py:(\d+): error: (.*)", report)}


def test_payloads_sources_fields_and_attributes_need_no_cast(errors):
    assert {line: why for line, why in errors.items() if line not in MISTAKES} == {}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_a_type_error(errors, mistake):
    assert mistake in errors


def test_no_example_silences_mypy():
    silencer = re.compile(r"type:\s*ignore|(?<!def )(?<![.\w])cast\(|typing\.cast\(")
    assert [it for it in (ROOT / "examples").rglob("*.py") if silencer.search(it.read_text("utf-8"))] == []
