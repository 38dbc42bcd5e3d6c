import json
import re
import shutil
from pathlib import Path

import pytest

GAME = Path(__file__).parents[2] / "examples" / "first_game"


@pytest.fixture(autouse=True)
def recorded(command, tmp_path):
    for name in ("demo.toml", "fireball.py"):
        shutil.copy(GAME / name, tmp_path)
    assert command("run", "demo.toml", "--record", "demo.gasrec", "--html", "run.html")[0] == 0


def content(name):
    return json.loads(re.search(r'application/json">(.*?)</script>', Path(name).read_text("utf-8"))[1])


def test_a_replays_page_has_the_events_and_the_messages_of_the_run(command):
    assert command("replay", "demo.gasrec", "--html", "replay.html")[0] == 0
    run, replay = content("run.html"), content("replay.html")
    assert replay["links"]
    assert (replay["events"], replay["links"]) == (run["events"], run["links"])


def test_a_replay_that_differs_says_so_on_its_page(command):
    code = Path("fireball.py")
    code.write_text(code.read_text().replace("-30", "-35"))
    assert command("replay", "demo.gasrec", "--load", code, "--html", "replay.html")[0] == 1
    assert any(text.startswith("The replay differs here") for text in content("replay.html")["texts"])


@pytest.mark.parametrize("page", ["demo.gasrec", "fireball.py", "demo.toml", "nowhere/replay.html"])
def test_a_page_that_cannot_go_there_is_refused_and_nothing_is_harmed(command, tmp_path, page):
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    status, out, errors = command("replay", "demo.gasrec", "--html", page)
    assert (status, out) == (2, "")
    assert errors.startswith(f"error: {page}: the page ")
    assert all(path.read_bytes() == data for path, data in before.items())
