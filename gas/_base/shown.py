"""A field's value as the trace shows it."""

import attrs


def show(value: object) -> object:
    return value if value is None or type(value) in (bool, int, float, str) else _spell(value)


def _spell(value: object) -> str:
    """Like `repr`, but the same in every process: a set's own order changes with the hash seed."""
    if isinstance(value, frozenset):
        return "{" + ", ".join(sorted(map(_spell, value))) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_spell, value))})"
    kind = type(value)
    if attrs.has(kind):
        fields = (f"{it.name}={_spell(getattr(value, it.name))}" for it in attrs.fields(kind) if it.repr)
        return f"{kind.__name__}({', '.join(fields)})"
    return repr(value)
