import os
import subprocess
from pathlib import Path

import pytest

from gas.lab.golden import UPDATE_FLAG


@pytest.fixture
def accepting(request):
    """Whether this run may add to the public names and the samples. It never changes what is there."""
    return request.config.getoption(UPDATE_FLAG)


@pytest.fixture
def shell(tmp_path):
    """Run a program in a folder of the test's own, check its status, and give all that it printed."""

    def shell(*command, cwd=tmp_path, status=0, **environment):
        inherited = {name: it for name, it in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}
        done = subprocess.run(
            [*map(str, command)],
            cwd=Path(cwd),
            env=inherited | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=300,
            check=False,
        )
        printed = done.stdout.decode(errors="replace")
        assert done.returncode == status, printed
        return printed

    return shell
