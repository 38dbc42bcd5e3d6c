"""What the core and the network ask of a space with a life of its own, as `gas.scene` and `gas.topdown` have."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, runtime_checkable

from gas._core.actor import Actor
from gas._core.cues.cue import Vector
from gas._core.peers import Peer
from gas._core.results import Result
from gas._core.snapshot import State
from gas._core.space import Space
from gas._core.system import AbilitySystem
from gas._definitions.attributes import AttributeSet, Member

if TYPE_CHECKING:
    from gas._world import World


class SpaceLoad(Protocol):
    """A space's part in the load of a world, in the order of the calls. The first two change nothing in the world."""

    def keeps(self, system: AbilitySystem) -> bool:
        """Whether a present actor can stand for the saved one that has its id and name."""

    def complete(self, states: Mapping[AbilitySystem, State], now: int) -> None:
        """Put the space's transient fields into the saved states. It is the last chance to refuse the save."""

    def build(self) -> None:
        """The actors and the clock are the save's, and no listener has heard of that yet."""

    def finish(self) -> None:
        """Listeners have heard, and passives have started again."""


class Poses(NamedTuple):
    moves: Mapping[Peer, Sequence[object]]
    """For each player, the reports of the moves that its client predicts."""
    others: Sequence[tuple[Actor, Peer | None, bytes]]
    """Each thing that moves, the player who predicts it and so needs no pose, and its pose."""


class LiveSpace(Space, Protocol):
    """One machine's. All that lasts is in replicated fields, and only poses in passing go by datagram."""

    precision: float
    """How far from the server's a client may draw a thing, at the same moment."""

    def begin(self) -> None:
        """On the authority, spawn what the first level holds."""

    def sync(self, system: AbilitySystem) -> None:
        """The actor's attribute sets or fields may have changed. No listener has heard of that yet."""

    def leave(self, system: AbilitySystem) -> None:
        """The actor has despawned."""

    def principal(self, system: AbilitySystem) -> AbilitySystem:
        """The actor whose team and tags decide who sees this one: for a pawn its controller, and otherwise itself."""

    def body_of(self, system: AbilitySystem) -> Any:
        """The front that moves it, if it has one now: a thing, a pawn or a walker."""

    def possessed_by(self, system: AbilitySystem) -> AbilitySystem | None:
        """The other actor, if any, of which this one is the principal."""

    def moved(self) -> Iterable[tuple[AbilitySystem, Vector]]:
        """On the server, each actor that may have moved in this tick with no change of state, and its place."""

    def gaze(self, actor: AbilitySystem, reach: float) -> Vector | None:
        """What the actor looks at, for targeting when the game has set no aim."""

    def shown_time(self) -> int:
        """On a client, the server's time as of the poses that are drawn now."""

    def rewinding(self, viewer: AbilitySystem, time: int) -> AbstractContextManager[None]:
        """On the server, answer targeting with all but the viewer's own pawn where it was at that time."""

    def definitions(self) -> Iterable[object]:
        """Its own, which a save may hold though the game's catalog does not."""

    def omit(self, system: AbilitySystem, state: State) -> None:
        """Take out of a save the tags and effects that come from where the actor is."""

    def place_of(self, system: AbilitySystem) -> object:
        """For an actor's save, where it is: immutable data that msgpack can pack, or None."""

    def read_place(self, data: Any) -> object:
        """Check such data, and change nothing. With None, give the place for a save that is too old to have one."""

    def loaded(self, system: AbilitySystem, place: object) -> None:
        """An actor's save has replaced its state, which lacks what `omit` took. With no place, it stays where it is."""

    def save(self, encode: Callable[[object], object]) -> object:
        """For a world's save, all that its actors' saved fields do not hold, as data that msgpack can pack."""

    def read(self, data: Any, ids: Container[int], decode: Callable[[object], Any]) -> SpaceLoad:
        """Check such data, and change nothing. `ids` are the saved actors, which `decode` knows from `complete` on."""

    def steer(self, system: AbilitySystem, changes: Mapping[str, float]) -> Result:
        """Its player has moved a stick or the mouse, on this machine."""

    def obey(self, system: AbilitySystem, steering: int) -> None:
        """Likewise on the server, from a remote player."""

    def release(self, system: AbilitySystem) -> None:
        """Its player has lost the connection or come back. Centre the stick, and have both sides agree on the view."""

    def end_tick(self) -> None:
        """On the server, before the tick's state is sent. It may change state, as when a body comes to rest."""

    def poses(self) -> Poses | None:
        """After that state: what to send unreliably in this tick, if anything."""

    def present(self, system: AbilitySystem) -> Mapping[Member[Any], object]:
        """Fields that have been overtaken by datagrams, as they should be now for a client that meets the actor."""

    def introduced(self, system: AbilitySystem, viewer: Peer) -> None:
        """That player has just been sent the actor whole, so its client has no earlier poses to draw."""

    def hear(self, datagram: Sequence[Any]) -> None:
        """On a client: the tick, the reports of its own moves, and then an actor's id and a pose for each thing."""


class Figure(NamedTuple):
    """A circle on a plan."""

    key: object
    """The same from tick to tick."""
    name: str
    kind: Literal["own", "other", "missile"]
    """`own` is a body that this client predicts."""
    position: Vector
    radius: float
    id: int = 0
    """A body's actor's."""


@runtime_checkable
class Flat(Protocol):
    """A `LiveSpace` that can be drawn from above."""

    def walls(self) -> Iterable[tuple[Vector, Vector]]: ...

    def solids(self) -> Iterable[Sequence[Vector]]:
        """Their outlines."""

    def zones(self) -> Iterable[tuple[str, Sequence[Vector]]]:
        """Each name, with its outline."""

    def figures(self) -> list[Figure]:
        """All that this machine would draw now."""


class Scenery:
    """The base of `gas.scene.Levels` and `gas.topdown.Map`: a `space` from which each world builds its own geometry."""

    _noun: ClassVar[Literal["level", "map"]]
    _dimensions: ClassVar[int]
    _body: ClassVar[type[AttributeSet]]
    """The set that gives an actor a body to steer."""
    _body_noun: ClassVar[str]

    def _open(self, world: World, tick_rate: int | None) -> LiveSpace:
        raise NotImplementedError

    def _definitions(self) -> Iterable[object]:
        """What it adds to a game's catalog."""
        raise NotImplementedError

    def _contents(self) -> dict[str, bytes]:
        """Digests of what must be the same on every machine, for the handshake."""
        raise NotImplementedError

    def _destinations(self) -> Sequence[str]:
        """The names of the levels to which a match can travel."""
        return ()

    def _placed_names(self) -> Iterable[str]:
        """Of the actors that it spawns."""
        raise NotImplementedError

    def _spawn_names(self) -> Iterable[str]:
        raise NotImplementedError

    def _spawn_points(self) -> Sequence[Vector]:
        """Where play starts."""
        raise NotImplementedError

    def _landmarks(self) -> Sequence[Vector]:
        """Places that are worth walking to, if its bodies find their own way."""
        return ()
