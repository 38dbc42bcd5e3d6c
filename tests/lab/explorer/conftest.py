import shutil
from pathlib import Path

import pytest

STUN = '[[step]]\nat = { from = 0, to = 0.5 }\nplayer = "alice"\napply = "stun"\n'
CAST = '[[step]]\nat = 0.3\nplayer = "alice"\nactivate = "Fireball"\n'
CAST_OF = 'load = ["mage.py"]\nduration = 1\nplayers.alice = { attributes = ["Vitals"], abilities = ["Fireball"] }\n'


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a scenario about the mage. By default a stun races a cast."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("mage.py"), tmp_path)

    def write(more="", steps=STUN + CAST, top="network.rtt = 0.2\n"):
        Path("race.toml").write_text(CAST_OF + top + steps + more, "utf-8")
        return "race.toml"

    return write
