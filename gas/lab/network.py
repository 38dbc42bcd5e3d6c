"""How bad a link is."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import attrs

from gas._base.errors import UsageError, finite, suggest

Preset: TypeAlias = Literal["perfect", "average", "bad"]

DEFAULT_RTT = 0.2
"""That of a test or an exploration that names no network."""
MAX_SECONDS = 60.0
MAX_WAIT = 1e9
"""The longest run, timeout or outage, in seconds."""
_LEAST_BANDWIDTH = 1000
"""Less is a figure in kilobits or megabits, given by mistake."""


@attrs.frozen(kw_only=True)
class Conditions:
    """The quality of one direction of a link. Each message takes `latency` seconds, give or take up to `jitter`.

    `loss`, `duplication` and `reordering` are chances for each packet, from 0 to 1. One that is reordered is
    overtaken by those that follow within 50 ms; otherwise packets keep their order.

    `bandwidth` is in bits a second, and `packet_size` is the most bytes of a message that one packet carries.
    For either, 0 means no limit.
    """

    latency: float = 0.0
    jitter: float = 0.0
    loss: float = 0.0
    duplication: float = 0.0
    reordering: float = 0.0
    bandwidth: float = 0.0
    packet_size: int = 0

    def __attrs_post_init__(self) -> None:
        for name in ("latency", "jitter", "loss", "duplication", "reordering"):
            value, most = getattr(self, name), MAX_SECONDS if name in ("latency", "jitter") else 1
            if not 0 <= finite(name, value) <= most:
                unit = "a chance" if most == 1 else "in seconds,"
                raise UsageError(f"{name} is {unit} from 0 to {most:g}, and cannot be {value:g}")
            object.__setattr__(self, name, float(value))
        if finite("bandwidth", self.bandwidth) != 0 and self.bandwidth < _LEAST_BANDWIDTH:
            raise UsageError(
                f"bandwidth is in bits a second, from {_LEAST_BANDWIDTH} or 0 for no limit, "
                f"and cannot be {self.bandwidth:g}"
            )
        object.__setattr__(self, "bandwidth", float(self.bandwidth))
        if type(self.packet_size) is not int or self.packet_size < 0:
            raise UsageError(
                f"packet_size is a whole number of bytes, or 0 for no limit, and cannot be {self.packet_size!r}"
            )


@attrs.frozen
class Network:
    """The conditions in both directions of a link: `up` to the server, and `down` to the client."""

    up: Conditions = Conditions()
    down: Conditions = Conditions()

    def __attrs_post_init__(self) -> None:
        for direction in (self.up, self.down):
            if not isinstance(direction, Conditions):
                raise UsageError(f"each direction of a network takes Conditions, not {direction!r}")

    @classmethod
    def named(cls, preset: str) -> Network:
        """Return a preset: `perfect`, `average` (30 to 60 ms each way, 1% loss) or `bad` (100 to 200 ms, 5% loss)."""
        if not isinstance(preset, str) or preset not in PRESETS:
            raise UsageError(f"no network is called {preset!r}{suggest(str(preset), PRESETS)}")
        return PRESETS[preset]

    def changed(self, *, rtt: float | None = None, **conditions: float | None) -> Network:
        """Return a copy with some `Conditions` set in both directions.

        `rtt` is the two latencies together, in seconds.
        """
        given: dict[str, Any] = {name: value for name, value in conditions.items() if value is not None}
        if rtt is not None:
            if not 0 <= finite("rtt", rtt) <= MAX_SECONDS:
                raise UsageError(f"rtt is in seconds, from 0 to {MAX_SECONDS:g}, and cannot be {rtt:g}")
            given["latency"] = rtt / 2
        return Network(attrs.evolve(self.up, **given), attrs.evolve(self.down, **given)) if given else self


def as_network(network: Network | str) -> Network:
    return network if isinstance(network, Network) else Network.named(network)


PRESETS: dict[str, Network] = {
    "perfect": Network(),
    # The figures of Unreal's two profiles of the same names: 30-60 ms and 1%, 100-200 ms and 5%, each way.
    "average": Network().changed(latency=0.045, jitter=0.015, loss=0.01),
    "bad": Network().changed(latency=0.15, jitter=0.05, loss=0.05),
}
