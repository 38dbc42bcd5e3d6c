import json
import textwrap
from pathlib import Path

import pytest

from tests.cli.conftest import command
from tests.lab.conftest import browser, tab

__all__ = ["browser", "command", "tab"]


@pytest.fixture
def write(command):
    """Write files into the command's folder, and give their names. `game.py` is `import gas` and then `code`."""

    def write(code, **others):
        files = {"game.py": "import gas\n" + textwrap.dedent(code).lstrip("\n")}
        files |= {
            name.replace("_toml", ".toml").replace("_py", ".py"): textwrap.dedent(it)
            for name, it in others.items()
        }
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        return list(files)

    return write


@pytest.fixture
def graph(command, write):
    def graph(code, *options, **others):
        status, out, errors = command("graph", *write(code, **others), "--json", *options)
        assert status == 0, errors
        return json.loads(out)

    return graph


@pytest.fixture
def edges(graph):
    """Each as `source kind target`, and then its tag if it runs through one."""

    def edges(code, *options, **others):
        found = graph(code, *options, **others)["edges"]
        return {" ".join(filter(None, (it["source"], it["kind"], it["target"], it["tag"]))) for it in found}

    return edges


@pytest.fixture
def lint(command, write):
    """The lines that `gas lint` prints."""

    def lint(code, *options, **others):
        status, out, errors = command("lint", *write(code, **others), *options)
        assert status == (1 if out else 0), errors
        return out.splitlines()

    return lint
