"""Running a lab until what has happened has reached its machines."""

from __future__ import annotations

import math
from collections.abc import Callable

from gas._base.clock import to_flicks
from gas._base.errors import GasError, UsageError
from gas._core.system import AbilitySystem
from gas.lab.actors import LabPlayer
from gas.lab.links import LabLink
from gas.lab.motion import awaited_motion
from gas.lab.simulation import Simulation

_ARRIVAL_TIMEOUT = 60

Step = Callable[[], None]
"""Runs one tick. It is the `Lab`'s own, so that the ticks of a wait are recorded like any others."""


class LabTimeout(GasError, TimeoutError):
    """The lab did not settle, or an actor did not arrive, in the time allowed. The message names what is still open."""


def ticks_in(seconds: float, tick_rate: int) -> int:
    """Rounded up. A float's rounding error does not add a tick."""
    return math.ceil(seconds * tick_rate - 1e-6)


def settle(sim: Simulation, step: Step, timeout: float) -> None:
    """Wait for the clients' commands to reach the server, and then for the server's messages to reach them.

    Each wait is for a count that is fixed when it begins, so a game that keeps sending still settles.
    """
    deadline = _Deadline(sim, step, timeout, f"the lab did not settle within {timeout:g} s")
    made = {link: link.commands_made for link in sim.open_links}
    deadline.run_until(lambda: not any(link.has_undelivered_forgery for link in made))
    deadline.run_until(lambda: all(link.server_has_run(made[link]) for link in made))
    if sim.has_unsent_changes:
        step()
    sent = {link: link.messages_sent_down for link in sim.open_links}
    unshown = _awaited_motion(sim)
    deadline.run_until(
        lambda: all(link.client_has_received(sent[link]) for link in sent) and not unshown(), unshown
    )


def await_player(sim: Simulation, step: Step, player: LabPlayer) -> None:
    """Run until the server has accepted the player, and every machine has the player's actor."""
    if player.machine != "server":
        await_link(sim, step, sim.link_of(player.name))
    for actor in [player.server] if player.machine == "server" else player.on_server.actors[:1]:
        await_actor(sim, step, actor)


def await_link(sim: Simulation, step: Step, link: LabLink) -> None:
    def refusal() -> str | None:
        return link.end._first_session.closed or link.client.left

    _arrival(sim, step, link.client.name).run_until(lambda: link.has_been_answered or refusal() is not None)
    if (reason := refusal()) is not None:
        raise UsageError(f"{link.client.name} could not join: {reason}")


def await_actor(sim: Simulation, step: Step, actor: AbilitySystem) -> None:
    """Run until every client that may see an actor has it, or it has despawned."""
    remote = {it: sim.link_of(it.name) for it in sim.players.values() if it.machine != "server"}
    remote = {player: link for player, link in remote.items() if not link.is_cut}
    _arrival(sim, step, actor.name).run_until(
        lambda: (
            not actor.alive
            or all(
                it.left is not None or actor.id in link.seen or not sim.is_shown(actor, link)
                for it, link in remote.items()
            )
        )
    )


class _Deadline:
    def __init__(self, sim: Simulation, step: Step, seconds: float, failure: str) -> None:
        self._sim, self._step, self._failure = sim, step, failure
        self._end = sim.clock.now + to_flicks(seconds)

    def run_until(self, done: Callable[[], bool], also_awaited: Callable[[], list[str]] = list) -> None:
        while not done():
            if self._sim.clock.now >= self._end:
                outstanding = (it for link in self._sim.open_links for it in link.outstanding())
                causes = "; ".join([*outstanding, *also_awaited()])
                raise LabTimeout(f"{self._failure}: {causes}" if causes else self._failure)
            self._step()


def _arrival(sim: Simulation, step: Step, name: str) -> _Deadline:
    failure = f"{name} did not reach every machine within {_ARRIVAL_TIMEOUT} s"
    return _Deadline(sim, step, _ARRIVAL_TIMEOUT, failure)


def _awaited_motion(sim: Simulation) -> Callable[[], list[str]]:
    """A function that names the things moving now whose motion a client has yet to show."""
    if not sim.has_levels:
        return list
    waits = {link.client.name: awaited_motion(sim, link) for link in sim.open_links if not link.is_cut}
    return lambda: [f"{who} has not seen {it} move" for who, unshown in waits.items() for it in unshown()]
