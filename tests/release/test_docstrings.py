"""`help()`, an editor's hover and the manual's reference all show docstrings, so each public name has one."""

import functools
import inspect

from tests.release.test_public_names import OPERATORS, is_ours, public_modules


def has_docstring(value):
    """One that somebody wrote: a named tuple or a dataclass is otherwise given its own signature."""
    text = (value.__doc__ or "").strip()
    return bool(text) and not (isinstance(value, type) and text.startswith(f"{value.__name__}("))


def methods_and_properties(kind):
    for name, value in vars(kind).items():
        value = value.__func__ if isinstance(value, classmethod | staticmethod) else value
        is_code = inspect.isfunction(value) or isinstance(value, property | functools.cached_property)
        if is_code and (not name.startswith("_") or name in OPERATORS):
            yield name, value


def undocumented_in(kind):
    """A method or a property may inherit its docstring from one of our classes. A class needs its own."""
    members = [it for base in filter(is_ours, kind.__mro__) for it in methods_and_properties(base)]
    bare = {name for name, _ in members} - {name for name, value in members if has_docstring(value)}
    return [kind.__name__] * (not has_docstring(kind)) + [f"{kind.__name__}.{it}" for it in sorted(bare)]


def undocumented(module):
    if not has_docstring(module):
        yield module.__name__
    for name in module.__all__:
        value = getattr(module, name)
        if isinstance(value, type) and is_ours(value):
            yield from (f"{module.__name__}.{it}" for it in undocumented_in(value))
        elif inspect.isroutine(value) and not has_docstring(value):
            yield f"{module.__name__}.{name}"


def test_each_public_module_class_function_method_and_property_has_a_docstring():
    missing = [name for module in public_modules() for name in undocumented(module)]
    assert not missing, "Give each of these a docstring that says what it is or does:\n  " + "\n  ".join(
        missing
    )
