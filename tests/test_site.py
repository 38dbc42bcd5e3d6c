"""What is prepared for the site. `python dev.py docs` builds it."""

from pathlib import Path

import pytest

from docs._site.pages import site_pages
from docs._site.reference import reference_pages
from tests.release.test_public_names import public_modules

ROOT = Path(__file__).parents[1]


def pages_of(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return site_pages(root)


def test_a_file_or_folder_outside_the_manual_gets_a_page(tmp_path):
    files = {
        "docs/start/a.md": "[`game`](../../game/README.md#rules), not `f[0](3)`",
        "game/README.md": "[back](../docs/start/a.md) [code](spell.py) [all](.)",
        "game/spell.py": "hooks[0](world)",
    }
    pages = pages_of(tmp_path, files)
    assert pages["start/a.md"] == "[`game`](../repository/game/README.md#rules), not `f[0](3)`"
    assert (
        pages["repository/game/README.md"] == "[back](../../start/a.md) [code](spell.py.md) [all](../game.md)"
    )
    assert "\nhooks[0](world)\n" in pages["repository/game/spell.py.md"]
    assert "\nREADME.md\nspell.py\n" in pages["repository/game.md"]


@pytest.mark.parametrize("target", ["gone.png", "../gone.py", "../.."])
def test_a_link_to_nothing_stops_the_build(tmp_path, target):
    with pytest.raises(SystemExit, match=f"docs/a.md: the link to {target} "):
        pages_of(tmp_path, {"docs/a.md": f"[it]({target})"})


def test_a_bar_in_the_code_of_a_table_loses_its_backslash(tmp_path):
    assert pages_of(tmp_path, {"docs/a.md": r"| `X \| None` | a \| b |"}) == {
        "a.md": r"| `X | None` | a \| b |"
    }


def test_the_reference_has_every_export_under_its_public_path():
    pages = reference_pages(ROOT)
    assert set(pages) == {module.__name__ for module in public_modules()}
    for module in public_modules():
        page = pages[module.__name__]
        paths = [f"{module.__name__}.{name}" for name in module.__all__]
        assert [
            it for it in paths if not (f"::: {it}\n" in page or f"## `{it}`" in page or it in pages)
        ] == []
