"""The map in Chromium."""

import pytest

from gas.lab import assert_never, explore
from tests.lab.explorer.mage import race, stun


@pytest.fixture
def show(browser, tmp_path):
    page, heard = browser.new_page(), []
    page.on("pageerror", lambda error: heard.append(error))
    page.on("console", lambda message: message.type == "error" and heard.append(message.text))
    page.on("dialog", lambda dialog: (heard.append(dialog.message), dialog.dismiss()))

    def show(result, **options):
        result.write_page(tmp_path / "map.html", **options)
        page.goto((tmp_path / "map.html").as_uri())
        return page

    yield show
    page.close()
    assert heard == []


def cells(page):
    return page.evaluate("""() => [...document.querySelectorAll("rect")].map(
        (it) => [it.textContent, it.getAttribute("fill"), it.getBoundingClientRect().x])""")


def test_it_has_a_row_for_each_round_trip_coloured_by_outcome_and_a_click_opens_the_timeline(show):
    page = show(explore(race, rtt=[0.1, 0.2], kinds=["ability", "key"]))
    drawn = cells(page)
    assert [words.partition(". ")[0] for words, _, _ in drawn] == [
        *("0 to 0.233 s: A", "0.25 to 0.333 s: B", "0.35 to 0.5 s: C"),
        *("0 to 0.183 s: A", "0.2 to 0.383 s: B", "0.4 to 0.5 s: C"),
    ]
    colours = [fill for _, fill, _ in drawn]
    assert colours[:3] == colours[3:]
    assert len(set(colours)) == 3
    assert drawn[4][2] < drawn[1][2] < drawn[2][2] < drawn[5][2]
    page.click("rect >> nth=4")
    page.frame_locator("iframe").locator("#problems", has_text="Fireball rejected").wait_for()
    page.click("rect >> nth=5")
    page.frame_locator("iframe").locator("#tally", has_text="1 confirmed").wait_for()
    assert page.inner_text("#shown").startswith("Outcome C")


def test_it_opens_at_a_failure(show):
    def story(lab):
        race(lab)
        assert_never(lab, "key.reject")

    page = show(explore(story, budget=20))
    assert page.inner_text("#headline").startswith("NOT COMPLETE")
    assert {fill for words, fill, _ in cells(page) if "FAIL" in words} == {"#c9182b"}
    page.frame_locator("iframe").locator("#problems", has_text="test_map.py").wait_for()


def test_names_stay_text(show):
    name = "</script><img src=x onerror=alert(1)>$&"

    def story(lab):
        actor = lab.spawn(name)
        lab.sometime(lambda: actor.server.apply(stun), within=0.05, name=name)
        lab.settle()

    page = show(explore(story), title=name)
    assert page.inner_text("h1") == name
    assert page.inner_text("h2") == f"{name} at"
    page.frame_locator("iframe").locator("#actor option", has_text="onerror=alert(1)>$&").wait_for(
        state="attached"
    )


def test_a_story_with_no_range_has_a_map_too(show):
    page = show(explore(lambda lab: lab.join("alice"), rtt=[0.1, 0.2]))
    assert len(cells(page)) == 2
