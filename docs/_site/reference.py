"""The API reference: a page for each public module, which mkdocstrings fills from the docstrings.

`tests/release/public_names.txt` decides what is shown, so the reference has all that a release promises.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

LINE = re.compile(r"^([\w.]+)\.(\w+)(.*)$", re.MULTILINE)

Names = dict[str, dict[str, str]]
"""For each module or class, the names in it, each with the rest of its line: a signature, or `is ...`."""


def reference_pages(root: Path) -> dict[str, str]:
    """Markdown by module."""
    names = read_names(root)
    pages = {}
    for module in modules(names):
        entries = [entry(f"{module}.{name}", rest, names) for name, rest in names[module].items()]
        pages[module] = "\n\n".join([directive(module, members=False, heading_level=1), *entries])
    return pages


def read_names(root: Path) -> Names:
    file = root / "tests" / "release" / "public_names.txt"
    names: Names = defaultdict(dict)
    for parent, name, rest in LINE.findall(file.read_text(encoding="utf-8")):
        if not rest.startswith(" extends"):
            names[parent][name] = rest
    return names


def modules(names: Names) -> list[str]:
    """The framework first, and then the kit."""
    return sorted(filter(str.islower, names), key=lambda it: (it.partition(".")[0] != "gas", it))


def entry(path: str, rest: str, names: Names) -> str:
    if rest.startswith(" is "):
        original = rest.removeprefix(" is ")
        return f"## `{path}` {{#{path}}}\n\nThe same class as [`{original}`][{original}]."
    if path in modules(names):
        return ""
    # A constructor's parameters are its fields. A class that only gas makes is listed with no constructor.
    members = [*names.get(path, {}), *re.findall(r"[(*, ](\w+)(?=[=,)])", rest)]
    return directive(path, members=list(dict.fromkeys(members)), merge_init_into_class=bool(rest))


def directive(path: str, **options: object) -> str:
    return f"::: {path}\n    options: {json.dumps(options)}"
