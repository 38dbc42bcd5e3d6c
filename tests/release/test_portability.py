"""Nothing assumes a UTF-8 console or locale, a POSIX path or `fork`. `dev.py check` also runs mypy as Windows."""

import ast
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).with_name("samples")
SHIPPED = ("gas", "attributes", "effects", "abilities", "cues", "examples")

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
CONSOLES = {
    "ascii": ASCII_LOCALE | {"PYTHONIOENCODING": "ascii:strict"},
    "cp1252": {"PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252:strict"},
}
ENCODING_PLACES = {"read_text": 0, "write_text": 1, "open": 3}


@pytest.fixture(params=CONSOLES)
def gas(request, shell):
    """The command on such a console. It fails if any file of ours is opened in the locale's encoding."""
    warn = {"PYTHONWARNDEFAULTENCODING": "1", "GAS_TOKEN": "token"}

    def gas(*arguments, status=0):
        printed = shell(
            sys.executable, "-m", "gas", *arguments, status=status, **CONSOLES[request.param], **warn
        )
        assert "Traceback" not in printed
        assert not re.search(rf"{re.escape(str(ROOT))}.({'|'.join(SHIPPED)})\b.*EncodingWarning", printed)
        return printed

    return gas


@pytest.fixture
def story(tmp_path):
    """A scenario whose text fits neither console, as a Windows editor saves it, in a folder with a space."""
    folder = tmp_path / "my games"
    (folder / "code").mkdir(parents=True)
    shutil.copy(SAMPLES / "game.py", folder / "code")
    text = """
        note = "Caf\u00e9 \u706b"
        load = ['code\\game.py']
        duration = 0.5
        network = { rtt = 0.1 }
        players."\u0141ucja".sets = ["mage"]
        step = [{ at = 0.1, player = "\u0141ucja", activate = "Fireball", note = "\U0001f525" }]
        expect = [{ actor = "\u0141ucja", attributes = { mana = 70 } }]
    """
    (folder / "story.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return folder / "story.toml"


def test_a_run_is_printed_recorded_drawn_and_replayed(gas, story, tmp_path):
    assert "\\u0141ucja's mana is 70" in gas("run", story, "--record", "a run.gasrec", "--html", "a run.html")
    assert "Same as recorded" in gas("replay", "a run.gasrec")
    assert re.search(r"(\u0141|\\u0141)ucja", (tmp_path / "a run.html").read_text(encoding="utf-8"))
    assert json.loads(gas("run", story, "--json"))["events"][0]["actor"] == "\u0141ucja"


def test_the_fuzzer_writes_a_failure_that_runs_again(gas, story, tmp_path):
    code = story.parent / "code" / "game.py"
    broken = code.read_text(encoding="utf-8").replace('self.cue("Cue.Cast")', 'raise ValueError("\u706b")')
    code.write_text(broken, encoding="utf-8")
    assert "ValueError: \\u706b" in gas("fuzz", story, "--seeds", "2", "--jobs", "1", status=1)
    (failure,) = (tmp_path / "failures").glob("*.toml")
    assert not re.search(r'[<>:"|?*]', failure.name)
    assert "\\u706b" in gas("run", failure, status=1)


def test_the_other_commands_print(gas, story):
    assert "rejections" in gas("sweep", story)
    assert "gas://" in gas("serve", story.parent / "code" / "game.py", "--port", "0", "--seconds", "0.1")
    assert "wrote" in gas("new", "a new game")


def test_help_and_mistakes_print(gas, story):
    assert "replay" in gas("--help")
    assert "--bots" in gas("arena", "--help")
    assert "No such option" in gas("run", "--caf\u00e9\u706b", status=2)
    assert "no such file" in gas("run", "caf\u00e9 \u706b.toml", status=2)
    story.write_text('"\u706b" = 1', encoding="utf-8")
    assert "story.toml:1" in gas("run", story, status=2)


def test_the_whole_kit_loads_in_an_ascii_locale(shell):
    strict = ("-X", "warn_default_encoding", "-W", "error::EncodingWarning")
    shell(sys.executable, *strict, "-c", "import abilities.shooter, cues, gas_arena.game", **ASCII_LOCALE)


def leaves_the_encoding_to_the_locale(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", None))
    method = isinstance(call.func, ast.Attribute)
    if name not in ENCODING_PLACES or {"encoding", "max_bytes"} & {it.arg for it in call.keywords}:
        return False
    if name == "open":
        modes = [it.value for it in call.args if isinstance(it, ast.Constant) and isinstance(it.value, str)]
        # Other things open too. A bare `path.open()` is left to the warning that the commands run under.
        is_a_file = "devnull" not in ast.unparse(call) and (modes or not method)
        return bool(is_a_file) and not any("b" in mode for mode in modes)
    return len(call.args) <= ENCODING_PLACES[name]


@pytest.mark.parametrize(
    ("code", "faulty"),
    [
        ("open(path)", True),
        ("path.open('w')", True),
        ("path.read_text()", True),
        ("path.write_text(text)", True),
        ("open(path, 'rb')", False),
        ("path.write_text(text, 'utf-8')", False),
        ("windows.open(window)", False),
    ],
)
def test_the_audit_knows_a_missing_encoding(code, faulty):
    assert leaves_the_encoding_to_the_locale(ast.parse(code).body[0].value) == faulty


def test_the_source_names_each_encoding_and_uses_nothing_that_only_posix_has():
    posix = re.compile(
        r"\b(import|from) (fcntl|termios|pwd|grp|pty|resource|multiprocessing)\b|os\.fork|[\"']/(tmp|dev)"
    )
    faults = []
    for path in [ROOT / "dev.py", *(path for folder in SHIPPED for path in (ROOT / folder).rglob("*.py"))]:
        text = path.read_text(encoding="utf-8")
        calls = (it for it in ast.walk(ast.parse(text)) if isinstance(it, ast.Call))
        faults += [f"{path}:{it.lineno}" for it in calls if leaves_the_encoding_to_the_locale(it)]
        faults += [f"{path}: {it[0]}" for it in posix.finditer(text)]
    assert faults == []


def test_every_file_can_be_checked_out_on_windows_and_macos():
    names = [
        path.relative_to(ROOT)
        for folder in (*SHIPPED, "tests", "docs")
        for path in (ROOT / folder).rglob("*")
    ]
    reserved = re.compile(r'^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|[<>:"|?*\\]|[. ]$', re.IGNORECASE)
    assert [name for name in names if reserved.search(name.name) or (ROOT / name).is_symlink()] == []
    assert len({str(name).casefold() for name in names}) == len(names)
