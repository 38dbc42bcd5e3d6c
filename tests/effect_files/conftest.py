import shutil
from pathlib import Path

import pytest

import gas
from tests.effect_files import game


@pytest.fixture
def load(tmp_path):
    """Load some text as `effects.toml`, with a curve table beside it."""
    shutil.copy(Path(__file__).with_name("damage.csv"), tmp_path)

    def load(text, *definitions):
        (tmp_path / "effects.toml").write_text(text, encoding="utf-8")
        return gas.load_effects(tmp_path / "effects.toml", *definitions or [game])

    return load
