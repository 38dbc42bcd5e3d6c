"""How bad a link is."""

from __future__ import annotations

from typing import Literal, TypeAlias

import attrs

from gas.errors import UsageError, finite, suggest

Preset: TypeAlias = Literal["perfect", "average", "bad"]

MAX_SECONDS = 60.0
MAX_WAIT = 1e9
"""The longest run, timeout or outage, in seconds."""


@attrs.frozen(kw_only=True)
class Conditions:
    """One direction of a link. Each message takes `latency` seconds, give or take up to `jitter`.

    The rest are chances for each message, from 0 to 1. One that is reordered is overtaken by those that
    follow within 50 ms; otherwise messages keep their order.
    """

    latency: float = 0.0
    jitter: float = 0.0
    loss: float = 0.0
    duplication: float = 0.0
    reordering: float = 0.0

    def __attrs_post_init__(self) -> None:
        for name, value in attrs.asdict(self).items():
            most = MAX_SECONDS if name in ("latency", "jitter") else 1
            if not 0 <= finite(name, value) <= most:
                unit = "a chance" if most == 1 else "in seconds,"
                raise UsageError(f"{name} is {unit} from 0 to {most:g}, and cannot be {value:g}")
            object.__setattr__(self, name, float(value))


@attrs.frozen
class Network:
    """Both directions of a link: `up` to the server, and `down` to the client."""

    up: Conditions = Conditions()
    down: Conditions = Conditions()

    def __attrs_post_init__(self) -> None:
        for direction in (self.up, self.down):
            if not isinstance(direction, Conditions):
                raise UsageError(f"each direction of a network takes Conditions, not {direction!r}")

    @classmethod
    def named(cls, preset: str) -> Network:
        if not isinstance(preset, str) or preset not in PRESETS:
            raise UsageError(f"no network is called {preset!r}{suggest(str(preset), PRESETS)}")
        return PRESETS[preset]

    def changed(self, *, rtt: float | None = None, **conditions: float | None) -> Network:
        """The same, with some conditions set in both directions. `rtt` is the two latencies together."""
        given = {name: value for name, value in conditions.items() if value is not None}
        if rtt is not None:
            if not 0 <= finite("rtt", rtt) <= MAX_SECONDS:
                raise UsageError(f"rtt is in seconds, from 0 to {MAX_SECONDS:g}, and cannot be {rtt:g}")
            given["latency"] = rtt / 2
        return Network(attrs.evolve(self.up, **given), attrs.evolve(self.down, **given))


def as_network(network: Network | str) -> Network:
    return network if isinstance(network, Network) else Network.named(network)


def _both_ways(**conditions: float) -> Network:
    return Network(Conditions(**conditions), Conditions(**conditions))


PRESETS: dict[str, Network] = {
    "perfect": Network(),
    # The figures of Unreal's two profiles of the same names: 30-60 ms and 1%, 100-200 ms and 5%, each way.
    "average": _both_ways(latency=0.045, jitter=0.015, loss=0.01),
    "bad": _both_ways(latency=0.15, jitter=0.05, loss=0.05),
}
