import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import gas

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it sends Ctrl-C to a process group")

FILES = {
    "game.py": """\
import gas
import installed_rules

class Vitals(gas.AttributeSet):
    health = gas.Attribute(installed_rules.HEALTH)
""",
    "library/installed_rules.py": "HEALTH = 100",
    "data/effects.toml": """\
[effects.burn]
modifiers = [{ attribute = "Vitals.health", op = "add", magnitude = { table = "damage.csv", row = "Burn" } }]
""",
    "data/damage.csv": "---,1\nBurn,-10\n",
    "story.toml": """\
load = ["game.py", "data/effects.toml"]
duration = 0.1
players.ann.attributes = ["Vitals"]
step = [{ at = 0, player = "ann", apply = "burn" }]
expect = [{ actor = "ann", attributes = { health = 90 } }]
""",
}


class Watch:
    def __init__(self, folder, *options):
        self.folder = folder
        path = os.pathsep.join([str(Path(gas.__file__).parents[1]), str(folder / "library")])
        self.process = subprocess.Popen(
            [sys.executable, "-m", "gas", "run", "story.toml", "--watch", *options],
            cwd=folder,
            env=os.environ
            | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "", "GAS_STATE_DIR": str(folder / ".state")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def read(self, until="Ctrl-C ends"):
        text = ""
        while until not in text:
            line = self.process.stdout.readline()
            assert line, text
            text += line
        return text

    def save(self, name, old, new):
        """As many editors do: by writing another file, and renaming it."""
        (self.folder / "saving~").write_text(FILES[name].replace(old, new))
        (self.folder / "saving~").replace(self.folder / name)

    def interrupt(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return (
            self.process.stdout.read(),
            self.process.wait(),
        )  # the pipe closes only when the run has ended too


@pytest.fixture
def start(tmp_path, request):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def start(*options):
        watch = Watch(tmp_path, *options)

        def stop():
            limit.cancel()
            if watch.process.poll() is None:
                os.killpg(watch.process.pid, signal.SIGKILL)
            watch.process.wait()

        limit = threading.Timer(120, stop)
        limit.start()
        request.addfinalizer(watch.process.stdout.close)
        request.addfinalizer(stop)
        return watch

    return start


def test_a_save_of_any_code_or_data_runs_it_afresh_until_ctrl_c(start, tmp_path):
    watch = start("--seed", "7", "--html", "run.html", "--record", "run.gasrec")
    assert "hold (seed 7).\nPassed. Watching 5 files" in watch.read()

    (tmp_path / "unrelated.py").write_text("")
    watch.save("data/damage.csv", "-10", "-25")
    printed = watch.read()
    assert printed.startswith("\ndamage.csv changed.")
    assert "100 -> 75" in printed
    assert "Failed. Watching" in printed

    # An edit that keeps the size and the second, which Python's own bytecode would miss.
    library = tmp_path / "library" / "installed_rules.py"
    (tmp_path / "saving~").write_text("HEALTH = 115")
    os.utime(tmp_path / "saving~", ns=(0, library.stat().st_mtime_ns))
    (tmp_path / "saving~").replace(library)
    assert "115 -> 90" in watch.read()

    assert watch.interrupt() == ("", 0)


def test_it_shows_a_mistake_and_goes_on_when_the_missing_file_is_made(start, tmp_path):
    (tmp_path / "data" / "effects.toml").unlink()
    watch = start()
    assert "story.toml:1: load[2]: there is no file" in watch.read()
    watch.save("data/effects.toml", '"add"', '"ad"')
    assert "effects.toml:2: effects.burn.modifiers[1].op" in watch.read()
    watch.save("data/effects.toml", "", "")
    assert "Passed" in watch.read()


def test_a_run_that_hangs_is_ended_by_a_save_and_by_ctrl_c(start, tmp_path):
    hang = "print('stuck', flush=True); import time; time.sleep(100)"
    (tmp_path / "game.py").write_text(hang)
    watch = start()
    watch.read("stuck")
    watch.save("game.py", "import gas", hang)
    assert "game.py changed" in watch.read("stuck")
    assert watch.interrupt() == ("", 0)


def test_a_scenario_that_is_not_there_is_not_waited_for(command):
    status, _, errors = command("run", "nothing.toml", "--watch")
    assert (status, errors) == (2, "error: nothing.toml: there is no such file\n")
