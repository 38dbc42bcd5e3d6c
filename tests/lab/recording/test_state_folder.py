"""Where the marks of named code are kept. A later release must find those of an earlier one."""

import sys

import pytest

from gas.lab.recording import trust


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has a folder of its own")
@pytest.mark.parametrize("platform", ["linux", "darwin"])
@pytest.mark.parametrize(
    ("variable", "folder"), [("", ".local/state"), ("relative", ".local/state"), ("{home}/xdg", "xdg")]
)
def test_marks_are_kept_in_the_users_state_folder(monkeypatch, tmp_path, platform, variable, folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GAS_STATE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", variable.format(home=tmp_path))
    monkeypatch.setattr(sys, "platform", platform)
    assert trust.unnamed(["json"]) == ["json"]
    trust.remember(["json"])
    assert trust.unnamed(["json"]) == []
    assert list((tmp_path / folder / "gas" / "named-code").iterdir())
