"""Every example in the manual runs, each page in an empty folder.

A fenced block with `title="name"` is written to that file. Other Python blocks run in order, and then the
tests that they define. In a console block, the `gas` and `pytest` commands run, and any lines shown under
one must be among what it prints.
"""

import inspect
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest

import gas
from docs._site.pages import navigation

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
CONTENTS = navigation((DOCS / "index.md").read_text(encoding="utf-8"))
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_console(text, monkeypatch):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        words = shlex.split(command, comments=True)
        if words[0] == "cd":
            monkeypatch.chdir(words[1])
        elif words[0] in ("gas", "pytest"):
            done = subprocess.run(
                [sys.executable, "-m", *words],
                capture_output=True,
                encoding="utf-8",
                timeout=120,
                check=False,
            )
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
            printed = {" ".join(line.split()) for line in done.stdout.splitlines()}
            assert {" ".join(line.split()) for line in shown.splitlines()} - {"...", ""} <= printed, (
                done.stdout
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("COLUMNS", "110")
    monkeypatch.syspath_prepend(tmp_path)
    module = types.ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    text = page.read_text(encoding="utf-8")
    try:
        for block in BLOCK.finditer(text):
            language, info, body = block.groups()
            if title := re.search(r'title="([^"]+)"', info):
                Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(title[1]).write_text(body, encoding="utf-8")
            elif language == "python":
                padding = "\n" * text.count(
                    "\n", 0, block.start(3)
                )  # so that a traceback shows the page's line
                exec(compile(padding + body, str(page), "exec"), vars(module))
            elif language == "console":
                run_console(body, monkeypatch)
        for name, test in vars(module).items():
            wanted = list(inspect.signature(test).parameters) if name.startswith("test_") else None
            if wanted in ([], ["lab"]):
                test(*[gas.Lab(rtt=0.2) for _ in wanted])
    finally:
        for name, loaded in list(sys.modules.items()):
            if str(getattr(loaded, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
                del sys.modules[name]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = [target for target in re.findall(r"\]\(([^)#]+)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_contents_list_every_page_once():
    listed = [DOCS / address for section in CONTENTS.values() for address in section.values()]
    assert DOCS / "start" / "tutorial.md" in listed
    assert sorted([ROOT / "README.md", DOCS / "index.md", *listed]) == sorted(PAGES)


def test_the_readme_links_every_section():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    anchors = [heading.lower().replace(" ", "-") for heading in CONTENTS]
    assert re.findall(r"\(docs/index\.md#(.+?)\)", readme) == anchors
