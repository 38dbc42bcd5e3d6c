"""A scene as the core and the network see it: what it hears of actors, and the poses that it sends."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gas._base.clock import FLICKS
from gas._base.errors import DataError, UsageError
from gas._core.peers import Peer
from gas._core.results import DONE, Result
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas.scene.avatar import Avatar
from gas.scene.datagrams import Report, into_datagrams
from gas.scene.level_space import LevelSpace
from gas.scene.mover import Mover
from gas.scene.venue import begin


class Bridge(LevelSpace):
    """A datagram is [tick, the owner's words, then an actor's id and a pose for each thing]."""

    # Actors

    def begin(self) -> None:
        begin(self.scene)

    def sync(self, system: AbilitySystem) -> None:
        self.scene._sync(system)

    def leave(self, system: AbilitySystem) -> None:
        self.scene._leave(system)

    def definitions(self) -> Iterable[object]:
        return self.scene._levels._definitions()

    def omit(self, system: AbilitySystem, state: State) -> None:
        if system in self.scene._movers:
            self.scene._movers[system].consequences.omit(state)

    def loaded(self, system: AbilitySystem) -> None:
        if system in self.scene._movers:
            self.scene._movers[system].consequences.forget()
        self.scene._sync(system)

    def steer(self, system: AbilitySystem, changes: Mapping[str, float]) -> Result:
        if system not in self.scene._movers:
            raise UsageError(f"{system.name} has no pawn to steer; give it a gas.scene.Avatar set")
        self.scene._movers[system].steer(changes)
        return DONE

    def obey(self, system: AbilitySystem, steering: int) -> None:
        if system in self.scene._movers:
            self.scene._movers[system].obey(steering)

    # The network

    def datagrams(self, players: Sequence[Peer], room: int) -> Iterator[tuple[Peer, Sequence[object]]]:
        scene = self.scene
        things, now = scene._record(), scene.world._clock.now
        if now % scene._interval:
            return
        poses = [(thing._target._actor.peer, Report.of(thing.actor.id, thing._packed())) for thing in things]
        words: dict[Peer | None, list[object]] = {}
        for system, mover in scene._movers.items() if not now % scene._delay else ():
            if system._actor.peer is not None and mover.pawn is not None and (word := _word_due(mover)):
                words.setdefault(system._actor.peer, []).append((system.id, *word))
        tick, turn = now // scene._tick, now // scene._interval
        for player in players:
            others = [pose for owner, pose in poses if owner is not player]
            for datagram in into_datagrams(tick, words.get(player, ()), others, room, turn):
                yield player, datagram

    def hear(self, datagram: Sequence[Any]) -> None:
        scene, (tick, words, *poses) = self.scene, datagram
        if int(tick) * scene._tick > scene.world._clock.now + 60 * FLICKS:
            raise DataError("its poses are of the far future")
        for actor, *word in words:
            if (system := scene.world._runtime.actors.front(actor)) in scene._movers:
                scene._movers[system].hear(word)
        for actor, pose in zip(poses[::2], poses[1::2], strict=True):
            if (thing := scene._things.get(actor)) is not None:
                thing._hear(int(tick) * scene._tick, pose, held=False)
                if thing not in scene._watched:
                    scene._watch(thing)


def _word_due(mover: Mover) -> tuple[object, ...] | None:
    """While she is active her motion goes by datagram. The last one goes reliably, and then nothing does."""
    mover.notice_commands()
    mover.quiet += 1
    if mover.quiet == 3:
        mover.system.set(Avatar._last_word, mover.word())
    return mover.word() if mover.quiet < 3 else None
