import os
import subprocess
import sys

import pytest

from gas.cli import main


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `gas` in this process, and give its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["gas", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return command


@pytest.fixture
def process(tmp_path):
    def process(*arguments, stdout=subprocess.PIPE, **environment):
        return subprocess.run(
            [sys.executable, "-m", "gas", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            stdout=stdout,
            stderr=subprocess.PIPE,
            check=False,
        )

    return process
