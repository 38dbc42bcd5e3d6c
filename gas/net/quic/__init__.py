"""The real transport: QUIC, from qh3. It is the only part of the package that touches a socket."""

import importlib.util

from gas._base.errors import UsageError

if not all(map(importlib.util.find_spec, ("qh3", "cryptography"))):
    raise UsageError(
        "playing over a network needs the extra `net`: in the folder that gas came from, run "
        'pip install ".[net]"'
    )
