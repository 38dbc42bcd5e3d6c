import csv
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

GAME = Path(__file__).parents[2] / "examples" / "first_game"
ONE_RUN = ("--rtt", "0.2", "--loss", "0", "--seeds", "1")


@pytest.fixture(autouse=True)
def game(tmp_path):
    for name in ("demo.toml", "fireball.py"):
        shutil.copy(GAME / name, tmp_path)


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def test_a_sweep_prints_a_table_and_writes_csv_and_a_plot(command):
    grid = ("--rtt", "0,200ms", "--loss", "0", "--loss", "10%", "--seeds", "1")
    status, out, errors = command("sweep", "demo.toml", *grid, "--out", "new/results")
    assert (status, errors) == (0, "")
    assert "200 0 0 / 0 200 / 200 1.00 1.00" in " ".join(out.split())
    table = rows("new/results/demo-sweep.csv")
    assert [(row["rtt"], row["loss"]) for row in table] == [
        ("0", "0"),
        ("0.2", "0"),
        ("0", "0.1"),
        ("0.2", "0.1"),
    ]
    assert [(row["failed"], row["rejections"]) for row in table[:2]] == [("1", "0"), ("0", "1")]
    words = list(ElementTree.parse("new/results/demo-sweep.svg").getroot().itertext())
    assert {"10% loss", "a round trip of 200 ms, 0% loss: 200"} <= set(words)


def test_a_files_name_stays_text_in_the_csv_and_the_plot(command):
    name = '=1+1,"<script>&\x1b'
    Path("demo.toml").rename(f"{name}.toml")
    status, out, _ = command("sweep", f"{name}.toml", *ONE_RUN)
    assert status == 0
    assert "\x1b" not in out
    shown = '=1+1,"<script>&\\x1b.toml'
    assert rows(f"{name}-sweep.csv")[0]["scenario"] == "'" + shown
    assert ElementTree.parse(f"{name}-sweep.svg").getroot()[0].text == shown


@pytest.mark.parametrize("name", ["$\\nonsense{$ 5%", "\u706b \U0001f525", "]]><!--"])
def test_a_files_name_is_drawn_as_it_is_written(command, name):
    Path("demo.toml").rename(f"{name}.toml")
    assert command("sweep", f"{name}.toml", *ONE_RUN)[::2] == (0, "")
    drawn = ElementTree.parse(f"{name}-sweep.svg").iterfind(".//{*}text")
    assert f"{name}.toml" in [it.text for it in drawn]


def test_the_plot_is_the_same_each_time_whatever_the_users_matplotlibrc(process, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def plot():
        assert process("sweep", "demo.toml", *ONE_RUN).returncode == 0
        return Path("demo-sweep.svg").read_bytes()

    first = plot()
    Path("matplotlibrc").write_text("text.usetex: True\nsvg.fonttype: path\nfont.size: 40")
    assert plot() == first


def test_without_the_extra_the_table_and_csv_come_with_the_command_that_installs_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, out, errors = command("sweep", "demo.toml", *ONE_RUN)
    assert (status, errors) == (0, "")
    assert "rejections" in out
    assert 'pip install ".[plot]"' in out
    assert [it.name for it in Path().glob("demo-sweep.*")] == ["demo-sweep.csv"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rtt", "fast"], "'fast' is not one"),
        (["--rtt", "0.1,,0.2"], "'' is not one"),
        (["--rtt", "200"], "rtt is in seconds, from 0 to 5, and cannot be 200"),
        (["--rtt", "nan"], "rtt must be finite"),
        (["--loss", "-0.1"], "loss is a chance from 0 to 0.9"),
        (["--loss", "100%"], "cannot be 1"),
        (["--loss", ",".join(f"{it}%" for it in range(9))], "9 values, and the limit is 8"),
        (["--seeds", "0"], "seeds is a whole number from 1"),
        (["--seeds", "1000"], "15,000 runs, and the limit is 10,000"),
        (["--out", "fireball.py"], "fireball.py: the results cannot be written here: it is not a folder"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(command, arguments, cause):
    status, out, errors = command("sweep", "demo.toml", *arguments)
    assert (status, out) == (2, "")
    assert cause in errors


def test_results_are_not_written_through_a_link(command):
    Path("demo-sweep.csv").symlink_to("fireball.py")
    assert command("sweep", "demo.toml", *ONE_RUN)[0] == 2
    assert Path("fireball.py").read_text() == (GAME / "fireball.py").read_text()


def test_a_game_that_raises_is_reported_with_its_network_and_seed(command):
    code = Path("fireball.py")
    code.write_text(code.read_text().replace("self.owner.apply(haste)", "1 / 0"))
    status, out, _ = command("sweep", "demo.toml", *ONE_RUN)
    assert status == 1
    assert "a round trip of 200 ms, 0% loss and seed 0" in out
    assert "ZeroDivisionError" in out
    assert rows("demo-sweep.csv")[0]["failed"] == "1"
