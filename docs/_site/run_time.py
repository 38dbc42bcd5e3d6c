"""mkdocstrings reads the source without running it. This imports the public names, and adds what that misses."""

import importlib
import inspect
from pathlib import Path
from typing import Any

import attrs
from griffe import Attribute, Class, Extension, Function, Module, Parameter, ParameterKind, Parameters

from docs._site.reference import modules, read_names

LONGEST_DEFAULT = 40


class RunTime(Extension):
    def on_package(self, *, pkg: Module, **_: Any) -> None:
        names = read_names(Path(__file__).parents[2])
        for path in (it for it in modules(names) if it.partition(".")[0] == pkg.name):
            module = pkg.modules_collection[path]
            for name in names[path]:
                value = getattr(importlib.import_module(path), name)
                if inspect.isfunction(value) and module[name].is_module:  # its file has the same name
                    module.set_member(name, module[name][name])
                elif isinstance(value, type) and f"{value.__module__}.".startswith(f"{pkg.name}."):
                    kind = pkg.modules_collection[f"{value.__module__}.{value.__qualname__}"]
                    for member in names[f"{path}.{name}"].keys() - kind.all_members.keys():
                        kind.set_member(member, Attribute(member))  # such as `self.a, self.b = pair`
                    if attrs.has(value):
                        add_fields(kind, value)


def add_fields(kind: Class, value: type) -> None:
    """Show each field's default in place of the call that declares it, and the constructor that attrs writes."""
    parameters = [Parameter("self", kind=ParameterKind.positional_or_keyword)]
    members = kind.all_members
    for field in sorted(attrs.fields(value), key=lambda it: it.kw_only):
        member: Any = members.get(field.name)
        default = spell(field.default)
        if field.name in kind.attributes:
            member.value = default
        if field.init and not field.name.startswith("_"):
            passed = ParameterKind.keyword_only if field.kw_only else ParameterKind.positional_or_keyword
            annotation = getattr(member, "annotation", None)
            parameters.append(Parameter(field.alias, annotation=annotation, kind=passed, default=default))
    if "__init__" not in kind.members:
        kind.set_member("__init__", Function("__init__", parameters=Parameters(*parameters)))


def spell(default: object) -> str | None:
    if default is attrs.NOTHING:
        return None
    text = repr(default)
    return text if len(text) <= LONGEST_DEFAULT and "<" not in text else "..."
