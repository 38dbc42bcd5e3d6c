import os
import subprocess
import sys

import pytest

import gas
from abilities.inventory import load_items, save_items


def test_any_name_comes_back_as_it_was_saved(tmp_path):
    items = {
        "5.56 ammo": 90,
        'the "key"': 1,
        "back\\slash": 2,
        "épée 🗡": 3,
        "007": 4,
        "version": 5,
        "[a]#": 6,
    }
    save_items(items, tmp_path / "bag.toml")
    assert list(load_items(tmp_path / "bag.toml").items()) == list(items.items())


def test_an_empty_inventory_can_be_saved(tmp_path):
    save_items({}, tmp_path / "bag.toml")
    assert load_items(tmp_path / "bag.toml") == {}


def test_a_file_from_notepad_is_read(tmp_path):
    (tmp_path / "bag.toml").write_bytes("[items]\r\nkey = 1\r\n".encode("utf-16"))
    assert load_items(tmp_path / "bag.toml") == {"key": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[items]\nkey = 1\ncoin = -3\n", r"bag.toml:3: items.coin: a count is a whole number from 0"),
        ("[items]\ncoin = 1.5\n", r"bag.toml:2: items.coin: expected a whole number, not 1.5"),
        ('[items]\ncoin = "3"\n', r"bag.toml:2: items.coin: expected a whole number"),
        ('[items]\n"" = 1\n', r'bag.toml:2: items."": an item\'s name is 1 to 64'),
        ("[itmes]\n", r"bag.toml:1: itmes: unknown key; did you mean 'items'"),
        ("version = 2\n[items]\n", r"bag.toml:1: version: this gas reads version 1, not 2"),
        ("", r"bag.toml: the key 'items' is missing"),
        ("[items]\nkey = ", r"bag.toml:2: "),
        ("[items]\n" + "".join(f"a{it} = 1\n" for it in range(1001)), r"bag.toml:1: items: .* 1,000 kinds"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_gets_its_place_and_cause(tmp_path, text, message):
    (tmp_path / "bag.toml").write_text(text)
    with pytest.raises(gas.FileError, match=message):
        load_items(tmp_path / "bag.toml")


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_crash_while_saving_leaves_the_old_save_whole(tmp_path, step):
    path = tmp_path / "bag.toml"
    save_items({"key": 1}, path)
    code = (
        "import os, sys; from abilities.inventory import save_items;"
        f"os.{step} = lambda *_: os._exit(9); save_items({{'gem': 2}}, sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 9
    assert load_items(path) == {"key": 1}
    save_items({"gem": 2}, path)
    assert load_items(path) == {"gem": 2}


def test_a_full_disk_is_reported_and_leaves_only_the_old_save(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "bag.toml"
    save_items({"key": 1}, path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(gas.FileError, match=r"bag\.toml: the file cannot be written: No space left"):
        save_items({"gem": 2}, path)
    assert list(tmp_path.iterdir()) == [path]
    assert load_items(path) == {"key": 1}
