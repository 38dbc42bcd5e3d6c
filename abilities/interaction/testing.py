"""What a game's tests need to play a dishonest client, or another behavior. No request runs through here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs

import gas
from abilities.interaction.interactor import parts_of
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.target.interactable import Behavior, Interactable
from gas.scene import Scene

_FORGEABLE = ("serial", "epoch", "pawn", "target", "gesture", "origin", "direction")
_PLENTY = 1e9


@contextmanager
def swap_behavior(kind: type[Interactable], behavior: Behavior | None) -> Iterator[None]:
    """Give a kind of target another behavior, or none, for a block. It holds on every machine of a lab."""
    inherited, before = "behavior" not in vars(kind), kind.behavior
    kind.behavior = behavior
    try:
        yield
    finally:
        if inherited:
            del kind.behavior
        else:
            kind.behavior = before


def bypass_bucket(user: gas.AbilitySystem) -> None:
    """Turn off the owner's rate limit for this user. The server's still applies."""
    _check_local(user)
    parts_of(user).requests.bucket = Bucket(_PLENTY, _PLENTY)


def inject_request(user: gas.AbilitySystem, target: gas.AbilitySystem, option: str, /, **forged: Any) -> bool:
    """Send a request that the owner neither checks nor waits for. False if none can be sent at all.

    Keywords replace its `serial`, `epoch`, `pawn`, `target`, `gesture`, `origin` or `direction`.
    """
    _check_local(user)
    if unknown := [name for name in forged if name not in _FORGEABLE]:
        raise gas.UsageError(f"a request has no {unknown[0]!r}; choose from {', '.join(_FORGEABLE)}")
    requests, pawn = parts_of(user).requests, Scene.of(user).pawn(user)
    if pawn is None:
        return False
    honest = requests.draft(Interactable.of(target).query(user, pawn), option)
    return requests.transmit(attrs.evolve(honest, **forged))


def _check_local(user: gas.AbilitySystem) -> None:
    if not user.is_local:
        raise gas.UsageError(f"{user.name} is played on another machine; in a lab, pass `player.client`")
