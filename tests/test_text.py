import os
import sys

import pytest

from gas.errors import FileError
from gas.text import read_text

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
    assert read_text(path, max_bytes=1000) == TEXT


def test_an_empty_file_is_empty_text(path):
    path.touch()
    assert read_text(path, max_bytes=1000) == ""


def test_a_legacy_code_page_is_refused_at_its_first_odd_line(path):
    path.write_bytes("one\r\ntwo\r\ncafé\r\n".encode("cp1252"))
    error = refusal(path)
    assert error.line == 3
    assert "not UTF-8 text (byte 0xE9)" in error.cause


def test_utf_16_that_is_cut_short_is_refused(path):
    path.write_bytes("one\ntwo".encode("utf-16")[:-1])
    assert refusal(path).line == 2


def test_a_stray_zero_byte_does_not_turn_a_file_into_utf_16(path):
    path.write_bytes(b"one\ntw\0\n")
    error = refusal(path)
    assert error.line == 2
    assert "zero byte" in error.cause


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
    monkeypatch.setattr("gas.text.open", deny, raising=False)
    assert "Permission denied" in refusal(path).cause


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_pipe_is_refused_without_waiting_for_a_writer(path):
    os.mkfifo(path)
    assert "pipe" in refusal(path).cause
