"""Running a lab on after its story, so that the checker can judge all that the story did.

A prediction is judged only once it has a verdict, and machines are compared only when nothing is on its way. A story
may end before that, hold messages back, or have a game that never stops sending. On perfect links a message arrives
in the tick that sent it, so even such a game is quiet between ticks.
"""

from __future__ import annotations

from gas.lab.lab import Lab, simulation_of
from gas.lab.links import LabLink
from gas.lab.simulation import Simulation

_LONGEST_WAIT = 200
"""Seconds, for what was already on its way over the slowest link that there can be."""
_WAIT_FOR_QUIET = 1


def is_finished(lab: Lab) -> bool:
    sim = simulation_of(lab)
    return all(map(sim.is_quiet, _connected(sim)))


def finish(lab: Lab) -> None:
    """It takes no more actions of `lab.sometime`. An exception in the game's code is raised."""
    sim = simulation_of(lab)
    step, links = (lab._recorder or sim).step, _connected(sim)
    awaited = [(it, it.commands_made, it.messages_sent_down, set(it.client.open_keys)) for it in links]
    for link in links:
        link.make_perfect()
    for _ in range(_LONGEST_WAIT * lab.tick_rate):
        if all(link.has_caught_up(*rest) for link, *rest in awaited):  # type: ignore[arg-type]
            break
        step()
    for _ in range(_WAIT_FOR_QUIET * lab.tick_rate):
        if is_finished(lab):
            break
        step()


def _connected(sim: Simulation) -> list[LabLink]:
    return [it for it in sim.open_links if not it.is_cut and it.client.left is None]
