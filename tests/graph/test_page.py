"""The graph's page, in Chromium."""

from pathlib import Path

import pytest

from tests.graph.test_edges import GAME

SHOOTER = Path(__file__).parents[2] / "abilities" / "shooter.py"
MARKS = """() => {
    const columns = [...document.querySelectorAll("thead th")].map(it => it.textContent);
    return [...document.querySelectorAll("td button")].map(
        it => [columns[it.parentNode.cellIndex], it.className, it.closest("tr").cells[0].textContent].join(" "));
}"""


@pytest.fixture
def show(command, tab):
    page, heard = tab
    heard.clear()
    path = Path("graph.html").resolve()

    def show(*files):
        assert command("graph", *files, "--html", path) == (0, "", "")
        page.set_viewport_size({"width": 1366, "height": 900})
        page.goto(path.as_uri())
        return page

    yield show
    assert heard == [path.as_uri()]  # no other request, no error and no dialog


def test_the_table_says_who_interrupts_whom(show, write):
    page = show(*write(GAME))
    assert page.evaluate(MARKS) == [
        "Sprint cancels Reload",
        "armed cancels Reload",
        "stun cancels Reload",
        "State.Frozen cancels Reload",
        "stun cancels Stagger",
    ]
    assert (
        page.locator("td button").first.get_attribute("title")
        == "Sprint cancels Reload through Ability.Weapon"
    )


def test_one_can_walk_from_neighbour_to_neighbour_and_back(show, write):
    page = show(*write(GAME))
    page.locator("td button").first.click()
    page.wait_for_selector("aside h2:text-is('Reload')")
    assert "through state.stunned" in page.inner_text("dt:text-is('cancelled by') + dd")
    page.click("aside button:text-is('stun')")
    page.wait_for_selector("aside h2:text-is('stun')")
    assert page.inner_text("dt:text-is('applied by') + dd").split() == ["Bash", "game.py:21"]
    page.go_back()
    page.wait_for_selector("aside h2:text-is('Reload')")


def test_a_search_narrows_the_table_and_the_names(show, write):
    page = show(*write(GAME))
    page.fill("#search", "stag")
    assert page.evaluate(MARKS) == ["stun cancels Stagger"]
    assert page.locator("aside button").all_inner_texts() == ["Stagger"]


def test_a_name_stays_text(show, write):
    name = "</script><img src=x onerror=alert(1)>$title"
    page = show(*write(GAME.replace('"stun"', repr(name + "\u202e"))))
    page.click("thead button.effect")
    page.wait_for_selector("aside dl")
    assert page.inner_text("aside h2") == name + "\\u202e"
    assert page.locator("img").count() == 0


def test_a_huge_table_is_cut_short_and_says_so(show, write):
    page = show(
        *write(
            "all = [type(f'A{n}', (gas.Ability,), {'tags': f'A{n}', 'blocks': f'A{n + 1}'}) for n in range(99)]"
        )
    )
    assert (page.locator("thead th").count(), page.inner_text("#left-out")[:22]) == (
        81,
        "The table is cut short",
    )


def test_the_whole_kit_fits_a_laptops_width_with_no_name_cut(show):
    pytest.importorskip("panda3d")
    page = show(SHOOTER)
    assert {"Death cancels ReloadShells", "Swap blocks Drop", "State.Stunned cancels Aim"} <= set(
        page.evaluate(MARKS)
    )
    overflowing = """[...document.querySelectorAll("html, #scroll, th button")]
        .filter(it => it.scrollWidth > it.clientWidth + 1
            || (it.id != "scroll" && it.scrollHeight > it.clientHeight + 1))
        .map(it => it.id || it.textContent)"""
    assert page.evaluate(overflowing) == []
