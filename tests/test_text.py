import os
import random
import subprocess
import sys

import pytest

from gas._base.errors import FileError
from gas.files.text import read_text

TEXT = "name = 'Éowyn'\n# 一刀両断、最大の一撃 🗡\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.txt"


def refusal(path, max_bytes=1000):
    with pytest.raises(FileError) as caught:
        read_text(path, max_bytes=max_bytes)
    assert caught.value.path == str(path)
    return caught.value


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_every_way_of_saving_gives_the_same_text(path, encoding, mark, newline):
    path.write_bytes((mark + TEXT.replace("\n", newline)).encode(encoding))
    assert read_text(path, max_bytes=1000) == TEXT


def test_utf_32_is_not_taken_for_utf_16(path):
    path.write_bytes(("\ufeff" + TEXT).encode("utf-32-le"))
    assert "save the file as UTF-8" in refusal(path).cause


def test_valid_utf_8_is_never_misread(path):
    chance = random.Random(0)
    blocks = [0x20, 0xA0, 0x100, 0x300, 0x390, 0x410, 0x5D0, 0x620, 0xE00, 0x2000, 0x3040, 0x4E00, 0xAC00]
    blocks += [0xE000, 0x1F600]
    frames = ["{}", "---,1,5\n{},10,20\n", 'name = "{}"', "# coding: cp1252\n{}\n", "x = 1\n" * 600 + "{}"]
    for _ in range(3000):
        mixed = chance.sample(blocks, chance.randint(1, 3))
        letters = [
            chr(chance.choice(mixed) + chance.randrange(96)) for _ in range(chance.choice([1, 2, 5, 30]))
        ]
        text = chance.choice(frames).format("".join(letters))
        path.write_bytes(text.encode(chance.choice(["utf-8", "utf-8", "utf-8-sig"])))
        assert read_text(path, max_bytes=10_000) == text


def test_importing_gas_does_not_load_the_decoder():
    code = "import sys, gas; sys.exit('charset_normalizer' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_empty_file_is_empty_text(path):
    path.touch()
    assert read_text(path, max_bytes=1000) == ""


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("word", ["Résistance", "Größe", "Daño", "Épée", "Poção", "5 €", "“big”", "ÄÖÜ", "é"])
def test_windows_1252_is_read(path, word, end):
    text = f"---,1,5\n{word},10,20{end}"
    path.write_bytes(text.encode("cp1252"))
    assert read_text(path, max_bytes=1000) == text


@pytest.mark.parametrize("end", ["", "\n"])
def test_bytes_of_no_known_encoding_are_refused(path, end):
    path.write_bytes(f"name = '一刀両断、最大の一撃'{end}".encode("shift_jis"))
    assert "not UTF-8, UTF-16 or Windows-1252" in refusal(path).cause


def test_utf_16_that_is_cut_short_is_refused(path):
    path.write_bytes("one\ntwo".encode("utf-16")[:-1])
    assert "save the file as UTF-8" in refusal(path).cause


def test_a_stray_zero_byte_does_not_turn_a_file_into_utf_16(path):
    path.write_bytes(b"one\ntw\0\n")
    assert "damaged" in refusal(path).cause


def test_a_file_may_reach_the_limit_but_not_pass_it(path):
    path.write_bytes(b"x" * 1000)
    assert len(read_text(path, max_bytes=1000)) == 1000
    assert "limit of 999 bytes" in refusal(path, max_bytes=999).cause


def test_a_missing_file_a_folder_and_a_bad_path_are_told_apart(path):
    assert "no such file" in refusal(path).cause
    assert "folder" in refusal(path.parent).cause
    assert "not a valid path" in refusal("a\0b").cause


def test_an_unreadable_file_gives_the_systems_reason(path, monkeypatch):
    def deny(*arguments):
        raise PermissionError(13, "Permission denied")

    path.touch()
    monkeypatch.setattr("gas.files.text.open", deny, raising=False)
    assert "Permission denied" in refusal(path).cause


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_pipe_is_refused_without_waiting_for_a_writer(path):
    os.mkfifo(path)
    assert "pipe" in refusal(path).cause
