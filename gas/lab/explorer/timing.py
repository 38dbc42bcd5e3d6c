"""All that tells one run of an exploration from another."""

from __future__ import annotations

import re

import attrs

from gas._base.errors import UsageError
from gas.lab.choices import FATES

_PART = re.compile(r"rtt=(?P<rtt>[\d.]+(?:e-\d+)?)|(?P<host>host)|(?P<key>[a-z]+\d+(?:@\d+)?)=(?P<value>\w+)")
_PLAINEST = "default"


@attrs.frozen
class Timing:
    """As text, such as `rtt=0.2,at1=12`, it is what `only=` takes."""

    rtt: float | None = None
    """None if the network is as the lab's options or the scenario give it."""
    listen_host: bool = False
    choices: tuple[tuple[str, int], ...] = ()
    """Each choice that is not its first option, in the order in which the run came to them."""

    @classmethod
    def parse(cls, text: str) -> Timing:
        rtt, host, choices = None, False, []
        for part in () if text == _PLAINEST else str(text).split(","):
            try:
                found = _PART.fullmatch(part.strip()) or {}  # type: ignore[var-annotated]
                if found["key"]:
                    value = found["value"]
                    choices.append((found["key"], FATES.index(value) if "@" in found["key"] else int(value)))
                rtt, host = float(found["rtt"]) if found["rtt"] else rtt, host or bool(found["host"])
            except (KeyError, ValueError):
                cause = "give one as a failure's report does, such as rtt=0.2,at1=12"
                raise UsageError(f"{part!r} is no part of a timing; {cause}") from None
        return cls(rtt, host, tuple(it for it in choices if it[1]))

    def __str__(self) -> str:
        parts = [f"rtt={self.rtt!r}"] * (self.rtt is not None) + ["host"] * self.listen_host
        parts += [f"{key}={FATES[value] if '@' in key else value}" for key, value in self.choices]
        return ",".join(parts) or _PLAINEST

    @property
    def faults(self) -> int:
        """How many messages are lost or delayed."""
        return sum("@" in key for key, _ in self.choices)

    def _choosing(self, key: str, value: int) -> Timing:
        return Timing(self.rtt, self.listen_host, (*self.choices, (key, value)))

    def _complexity(self) -> tuple[object, ...]:
        """Least for the timing that is easiest to understand: no faults, no host, nothing reordered, and early."""
        ticks = [value for key, value in self.choices if key.startswith("at")]
        return (
            self.faults,
            self.listen_host,
            len(self.choices) - len(ticks),
            self.rtt or 0,
            sum(ticks),
            self.choices,
        )
