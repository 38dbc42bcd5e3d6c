"""What the commands print for programs to read. A key may be added here, and never removed or renamed."""

import csv
import json
import shutil
from pathlib import Path

import pytest

GALLERY = Path(__file__).parents[2] / "examples" / "pitfalls"
EVENT = "time machine kind actor name key predicted detail actor_id"
FINDING = "kind message file line time machine actor"


@pytest.fixture
def wrong(tmp_path, monkeypatch):
    """A scenario with an expectation and a finding that it does not expect."""
    monkeypatch.setenv("GAS_STATE_DIR", str(tmp_path / "state"))
    shutil.copy(GALLERY / "lost_commit.py", tmp_path)
    text = (GALLERY / "lost_commit.wrong.toml").read_text("utf-8").replace('findings = ["lost_commit"]', "")
    (tmp_path / "wrong.toml").write_text(text, "utf-8")
    return "wrong.toml"


def keys(table):
    return " ".join(table)


def test_a_run_prints_these_keys(command, wrong):
    with Path(wrong).open("a") as file:
        file.write("[[step]]\nat = 0\nnote = 'Look.'")
    report = json.loads(command("run", wrong, "--json")[1])
    assert report["version"] == 1
    assert keys(report) == "version passed seed expectations skipped findings error notes events"
    assert [keys(report[part][0]) for part in ("expectations", "findings", "notes", "events")] == [
        "place claim passed instead",
        f"{FINDING} expected",
        "time text",
        EVENT,
    ]


def test_a_replay_prints_these_keys(command, wrong):
    command("run", wrong, "--record", "run.gasrec")
    report = json.loads(command("replay", "run.gasrec", "--json", "--check")[1])
    assert report["version"] == 1
    assert keys(report) == "version same cut_at time difference errors findings left_out events"
    assert (keys(report["findings"][0]), keys(report["events"][0])) == (FINDING, EVENT)

    Path("lost_commit.py").write_text(Path("lost_commit.py").read_text().replace("-30", "-20"))
    difference = json.loads(command("replay", "run.gasrec", "--json")[1])["difference"]
    assert (keys(difference), keys(difference["now"])) == ("index recorded now error", EVENT)


def test_the_fuzzer_prints_these_keys(command, wrong):
    report = json.loads(command("fuzz", wrong, "--json", "--seeds", 1)[1])
    assert report["version"] == 1
    assert keys(report) == "version passed first seeds random never_quiet expectations failure"
    assert keys(report["failure"]) == "seed kind message file line detail repeats steps_before steps scenario"


def test_a_sweep_writes_these_columns(command, wrong):
    command("sweep", wrong, "--rtt", 0, "--loss", 0, "--seeds", 1)
    (row,) = csv.DictReader(Path("wrong-sweep.csv").read_text("utf-8").splitlines())
    assert row["version"] == "1"
    assert keys(row) == (
        "scenario rtt loss runs failed inputs unanswered feedback worst_feedback verdict worst_verdict "
        "rejections corrections bytes_up bytes_down version"
    )
