"""Running a lab until news has reached its machines."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from gas._base.clock import to_flicks
from gas._base.errors import GasError, UsageError

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas.lab.actors import LabLink, LabPlayer
    from gas.lab.lab import Lab

_ARRIVAL_TIMEOUT = 60


class LabTimeout(GasError, TimeoutError):
    """The lab did not settle. The message names what is still open."""


def ticks_in(seconds: float, tick_rate: int) -> int:
    """Rounded up, but not for a float's last digits."""
    return math.ceil(seconds * tick_rate - 1e-6)


def settle(lab: Lab, timeout: float) -> None:
    """Each stage waits for a count or a moment that is fixed when it begins, so nothing later can keep it running."""
    deadline = _Deadline(lab, timeout, f"the lab did not settle within {timeout:g} s")
    made = {link: link.commands_made for link in lab._linked}
    deadline.run_until(lambda: not any(link.up._forged or link.down._forged for link in made))
    deadline.run_until(lambda: all(link.server_has_run(made[link]) for link in made))
    if _has_news_to_send(lab):
        lab.step()
    sent = {link: link.down._count for link in lab._linked}
    unshown = _awaited_motion(lab)
    deadline.run_until(
        lambda: all(link.client_has_heard(sent[link]) for link in sent) and not unshown(), unshown
    )


def is_quiet(lab: Lab, link: LabLink) -> bool:
    """Poses in passing do not count, or a level with a rolling ball would never be compared."""
    return not (_has_news_to_send(lab) or link.client._inbox or any(link.outstanding()))


def await_player(lab: Lab, player: LabPlayer) -> None:
    """Until the server has let her in, and every machine knows of her."""
    client = player._client
    _arrival(lab, player.name).run_until(
        lambda: client is None or client._acknowledged > 0 or player.left is not None
    )
    if player.left is not None:
        raise UsageError(f"{player.name} could not join: {player.left}")
    await_news(lab, player.server)


def await_news(lab: Lab, system: AbilitySystem) -> None:
    """Until every machine knows of an actor, or it is gone: one who joins after that never hears of it."""
    remote = [player for player in lab.players.values() if player._link is not None]
    _arrival(lab, system.name).run_until(
        lambda: not system.alive or all(it.left is not None or system.id in it._seen for it in remote)
    )


class _Deadline:
    def __init__(self, lab: Lab, seconds: float, failure: str) -> None:
        self._lab, self._failure = lab, failure
        self._end = lab._clock.now + to_flicks(seconds)

    def run_until(self, done: Callable[[], bool], also_awaited: Callable[[], list[str]] = list) -> None:
        lab = self._lab
        while not done():
            if lab._clock.now >= self._end:
                outstanding = (it for link in lab._linked for it in link.outstanding())
                causes = "; ".join([*outstanding, *also_awaited()])
                raise LabTimeout(f"{self._failure}: {causes}" if causes else self._failure)
            lab.step()


def _arrival(lab: Lab, name: str) -> _Deadline:
    return _Deadline(lab, _ARRIVAL_TIMEOUT, f"{name} did not reach every machine within {_ARRIVAL_TIMEOUT} s")


def _has_news_to_send(lab: Lab) -> bool:
    return bool(lab.server._replicator.touched or lab.server._replicator.notices)


def _awaited_motion(lab: Lab) -> Callable[[], list[str]]:
    if lab.server.world._runtime.geometry.scene is None:
        return list
    from gas.lab.motion import awaited_motion

    waits = {link.client.name: awaited_motion(lab, link) for link in lab._linked}
    return lambda: [f"{who} has not seen {it} move" for who, unshown in waits.items() for it in unshown()]
