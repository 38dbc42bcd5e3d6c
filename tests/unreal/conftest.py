import pytest

from gas._base.errors import FileError


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def refused():
    def refused(load, argument, cause, line):
        with pytest.raises(FileError) as caught:
            load(argument)
        assert cause in caught.value.cause
        assert caught.value.line == line
        return caught.value

    return refused
