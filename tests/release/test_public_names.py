"""Every name that the manual shows is a promise. `public_names.txt` lists them, each with its signature."""

import ast
import enum
import functools
import importlib
import inspect
import re
import textwrap
from pathlib import Path

import pytest
import typer

from gas.cli.app import make_app
from gas.lab.golden import UPDATE_FLAG

LIST = Path(__file__).with_name("public_names.txt")
ROOT = Path(__file__).parents[2]
PACKAGES = ("gas", "attributes", "effects", "abilities", "cues")
MODULES = (
    "gas.cli.output",
    "gas.cli.playing",
    "gas.scene.vectors",
    "abilities.classes",
    "abilities.shooter",
    *(f"gas_arena.{name}" for name in ("command", "deathmatch", "match", "window")),
)
"""The manual sends users to these. The `__all__` of any other plain module is for its own package."""

HANDED_OUT = {
    *(f"gas.{name}" for name in ("AbilitySystem", "ActiveEffect", "Inputs", "Spec", "Subscription")),
    *("gas.AbilityGrant", "gas.GrantChange"),
    *(f"gas.scene.{name}" for name in ("Level", "Pawn", "Placeable", "Ragdoll", "Scene", "Thing")),
    *(f"gas.lab.{name}" for name in ("Finding", "FuzzFailure", "LabActor", "LabPlayer", "Message", "Pipe")),
    *("gas.lab.ScenarioResult", "gas.lab.recording.Difference", "gas.lab.recording.Replay"),
    *(
        f"abilities.interaction.{name}"
        for name in ("Action", "ActionStatus", "InteractorStatistics", "Marker", "Prompt", "Query", "Step")
    ),
    *("abilities.interaction.UseSlot", "abilities.ballistics.Bullet", "abilities.ballistics.Bullets"),
    *(
        f"cues.{name}"
        for name in ("Arms", "Camera", "Figure", "Flash", "Frame", "Held", "Impact", "Sound", "Tracer")
    ),
    *("gas.topdown.Flight", "gas.topdown.Travel", "gas.scene.Travel"),
    *(f"gas.topdown.view.{name}" for name in ("Animations", "Camera", "Canvas", "Hud")),
    *("gas.net.Player", "gas.topdown.Placeable", "gas.unreal.Table"),
}
"""Only gas makes these, so their constructors are no promise."""

OPERATORS = {
    f"__{name}__"
    for name in (
        "aenter",
        "aiter",
        "await",
        "bool",
        "call",
        "contains",
        "enter",
        "getitem",
        "iter",
        "len",
        "mul",
        "neg",
    )
}


def public_modules():
    files = (file for package in PACKAGES for file in (ROOT / package).rglob("__init__.py"))
    names = sorted([*(".".join(file.parent.relative_to(ROOT).parts) for file in files), *MODULES])
    return [module for module in map(importlib.import_module, names) if hasattr(module, "__all__")]


@functools.cache
def words_of_the_manual():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    return {word for page in pages for word in re.findall(r"\w+", page.read_text(encoding="utf-8"))}


def is_shown(name):
    return not name.startswith("_") and name in words_of_the_manual()


def is_ours(kind):
    return kind.__module__.partition(".")[0] in (*PACKAGES, "gas_arena")


class Spelt(str):
    __repr__ = str.__str__


def signature(function, home, *, bound=False):
    """Without annotations, which each Python prints in its own way, and the kit's numbers, which may be tuned."""
    plain = (bool, str, type(None), *((int, float) if home.startswith("gas") else ()))
    parameters = []
    for it in list(inspect.signature(function).parameters.values())[bound:]:
        if it.kind is it.KEYWORD_ONLY and it.name.startswith("_"):
            continue
        default = it.default if it.default is it.empty or type(it.default) in plain else Spelt("...")
        parameters.append(it.replace(annotation=it.empty, default=default))
    return f"{inspect.Signature(parameters)}{' async' * inspect.iscoroutinefunction(function)}"


def set_by(start):
    """The attributes that an `__init__` gives its instance."""
    if not inspect.isfunction(start) or not start.__code__.co_filename.endswith(".py"):
        return []
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(start))))
    stores = (it for it in nodes if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store))
    return [it.attr for it in stores if ast.unparse(it.value) == "self"]


@functools.cache
def members(kind):
    """By name, with None for one that only instances have."""
    found = {}
    for base in filter(is_ours, reversed(kind.__mro__)):
        found |= dict.fromkeys([*inspect.get_annotations(base), *set_by(vars(base).get("__init__"))])
        found |= vars(base)
    return {name: it for name, it in found.items() if is_shown(name) or name in OPERATORS}


def describe_class(name, kind, public):
    bases = [base for base in kind.__mro__[1:] if base in public]
    errors = [base for base in kind.__bases__ if issubclass(base, BaseException) and not is_ours(base)]
    yield from (f"{name} extends {base.__name__}" for base in [*bases, *errors])
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{it.name} = {it.value!r}" for it in kind)
        return
    makers = (vars(base).get(it) for base in filter(is_ours, kind.__mro__) for it in ("__init__", "__new__"))
    functions = (getattr(it, "__func__", it) for it in makers)
    maker = next((it for it in functions if inspect.isfunction(it) and it.__module__ != "typing"), None)
    inherited = {member for base in bases for member in members(base)}
    own = maker and not any(maker is base.__init__ for base in bases)
    yield name + (signature(maker, name, bound=True) if own and name not in HANDED_OUT else "")
    for member, value in members(kind).items():
        function = value.__func__ if isinstance(value, classmethod | staticmethod) else value
        if member in inherited:
            continue
        if inspect.isfunction(function):
            yield f"{name}.{member}{signature(function, name, bound=not isinstance(value, staticmethod))}"
        else:
            yield f"{name}.{member}{' settable' * bool(isinstance(value, property) and value.fset)}"


def describe_commands():
    for name, command in typer.main.get_command(make_app([])).commands.items():
        yield f"$ gas {name}"
        yield from (f"$ gas {name} {flag}" for it in command.params for flag in it.opts if flag[0] == "-")


def public_names():
    values = {f"{it.__name__}.{name}": getattr(it, name) for it in public_modules() for name in it.__all__}
    classes = {}
    lines = set(describe_commands())
    for name, value in values.items():
        if isinstance(value, type) and is_ours(value):
            if classes.setdefault(value, name) != name:
                lines.add(f"{name} is {classes[value]}")
        elif inspect.isroutine(value):
            lines.add(name + signature(value, name))
        else:
            lines.add(name)
    return lines.union(*(describe_class(name, kind, classes) for kind, name in classes.items()))


@pytest.fixture(scope="module")
def present():
    return public_names()


def promised():
    return set(LIST.read_text(encoding="utf-8").splitlines())


def test_the_manual_shows_each_name_that_a_package_exports():
    exported = [(it.__name__, name) for it in public_modules() for name in it.__all__]
    assert [f"{module}.{name}" for module, name in exported if not is_shown(name)] == []


def test_no_public_name_is_removed_or_changed(present):
    if gone := sorted(promised() - present):
        pytest.fail(
            "Users rely on these, and they are gone or have changed:\n  " + "\n  ".join(gone) + "\n"
            f"If every old use still works, as after a new optional parameter, delete those lines of {LIST.name}.",
            pytrace=False,
        )


def test_each_new_public_name_is_meant(present, accepting):
    if accepting:
        LIST.write_bytes("".join(f"{line}\n" for line in sorted(promised() | present)).encode())
    if new := sorted(present - promised()):
        pytest.fail(
            "These are new, and a release would make each a promise:\n  " + "\n  ".join(new) + "\n"
            f"Make them private, or accept them with: python dev.py test tests/release {UPDATE_FLAG}",
            pytrace=False,
        )
