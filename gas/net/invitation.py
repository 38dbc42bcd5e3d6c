"""All that a player needs in order to join."""

from __future__ import annotations

import re

import attrs

from gas._base.errors import UsageError

_FORM = re.compile(
    r"gas://(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<host>[a-z0-9._-]+)):(?P<port>[0-9]{1,5})"
    r"/(?P<fingerprint>[0-9a-f]{64})(?:/(?P<token>[a-z0-9_-]{0,128}))?",
    re.IGNORECASE | re.ASCII,
)


def check_token(token: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{0,128}", token):
        raise UsageError("a token is up to 128 letters, digits, '-' and '_'")
    return token


@attrs.frozen
class Invitation:
    """All that a player needs to join a server, written `gas://HOST:PORT/FINGERPRINT/TOKEN`. Treat it as a password."""

    host: str
    port: int
    fingerprint: str
    """The SHA-256 of the server's certificate, in hexadecimal."""
    token: str = attrs.field(default="", repr=False)
    """The join token. It is empty if the server lets anyone in."""

    @classmethod
    def parse(cls, text: str) -> Invitation:
        """Read an invitation from its text. Raise `UsageError` if it is not a whole one."""
        match = _FORM.fullmatch(text.strip().strip("\"'<>"))
        if match is None or not 0 < int(match["port"]) < 2**16:
            raise UsageError("this is not a whole invitation, which reads gas://HOST:PORT/FINGERPRINT/TOKEN")
        host = match["six"] or match["host"]
        return cls(host, int(match["port"]), match["fingerprint"].lower(), match["token"] or "")

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"gas://{host}:{self.port}/{self.fingerprint}" + (f"/{self.token}" if self.token else "")
