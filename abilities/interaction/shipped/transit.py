"""An elevator and a monorail: a car on a track, a call button at each stop, and a panel that rides along."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

import gas
from abilities.interaction.act.deeds import Deed
from abilities.interaction.settings import FAR, HOUR, TargetSettings
from abilities.interaction.target.interactable import Interactable, Option, Query
from abilities.interaction.target.placing import place
from gas.files import FieldError, number
from gas.scene import Box, Placed, Route, Scene, Thing, placeable
from gas.scene.vectors import ZERO, Vec3, add, rotate, rotation


@attrs.frozen(kw_only=True)
class TransitStop:
    name: str = ""
    """With none, it is only a bend in the track."""
    at: Vec3 = number(ZERO, -FAR, FAR)
    """Of the car, from where the level places it."""
    button: Vec3 | None = number(None, -FAR, FAR)
    """From the car at this stop, if not where the other stops have theirs."""


@attrs.frozen(kw_only=True)
class ElevatorSettings:
    """Offsets turn with the entry's yaw. The car starts at the first stop."""

    stops: tuple[TransitStop, ...] = (TransitStop(name="ground"), TransitStop(name="top", at=(0, 0, 400)))
    size: Vec3 = number((250, 250, 20), 1, 5000)
    speed: float = number(200, 0, 10_000, above=True)
    dwell: float = number(1, 0, HOUR)
    """The least that it stays at a stop."""
    button: Vec3 = number((-160, 110, 140), -FAR, FAR)
    panel: Vec3 = number((110, 0, 140), -FAR, FAR)
    button_size: Vec3 = number((20, 20, 30), 1, 2000)
    buttons: TargetSettings = TargetSettings()

    def __attrs_post_init__(self) -> None:
        names = [stop.name for stop in self.stops if stop.name]
        if not 2 <= len(set(names)) == len(names) <= len(self.stops) <= 64 or not self.stops[0].name:
            raise FieldError(
                "stops", "this takes 2 to 64, with two or more different names, and one on the first"
            )

    def check_level(self, entry: Placed, entries: Sequence[Placed]) -> None:
        try:
            self.buttons.check_level(entry, entries)
        except FieldError as error:
            raise FieldError("buttons", f"{error.field}: {error.cause}") from None


@attrs.frozen(kw_only=True)
class MonorailSettings(ElevatorSettings):
    stops: tuple[TransitStop, ...] = (TransitStop(name="home"), TransitStop(name="away", at=(2000, 0, 0)))
    size: Vec3 = number((400, 200, 20), 1, 5000)
    speed: float = number(500, 0, 10_000, above=True)
    button: Vec3 = number((0, 150, 140), -FAR, FAR)


@attrs.frozen
class _Line:
    """What only the server knows of a car."""

    settings: ElevatorSettings
    track: tuple[tuple[str, Vec3], ...]
    panel: Thing

    def way(self, start: str, end: str) -> list[Vec3]:
        names = [name for name, _ in self.track]
        first, last = names.index(start), names.index(end)
        points = [point for _, point in self.track[min(first, last) : max(first, last) + 1]]
        return points if first < last else points[::-1]


class Car(gas.AttributeSet):
    """The attribute set of the car of an elevator or a monorail, which carries players between stops."""

    stop = gas.Replicated("")
    """The name of the stop at which it stands. It is empty while the car is under way."""
    calls: gas.Replicated[tuple[str, ...]] = gas.Replicated(())
    """The stops that it has yet to reach, in the order in which they were asked for."""

    _last_stop = gas.Replicated("")
    _line: _Line

    def call(self, stop: str) -> None:
        """On the server, send it to the stop of that name, after those that it has been called to."""
        if not self.owner.is_authority:
            raise gas.UsageError(f"only the server can call {self.owner.name}; a player uses its button")
        if stop not in (stops := [name for name, _ in self._line.track if name]):
            raise gas.UsageError(f"{self.owner.name} has no stop {stop!r}; choose from {', '.join(stops)}")
        if stop != self.stop and stop not in self.calls:
            self.owner.set(Car.calls, (*self.calls, stop))


dwelling = gas.Effect("dwelling", duration=gas.SetByCaller("seconds"))
"""The least time for which a car has yet to stay at its stop."""


class RunCar(gas.Ability):
    """Serves the calls in order."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        with self.uncancellable():
            await self.wait(0)  # after a load, nothing can be changed before this
            car = Car.of(self.owner)
            if car.stop and self._body.route is not None:
                await self._go(car._line.way(car.stop, car.stop))  # its own save does not move it
            if left := self.owner.remaining(dwelling):
                await self.wait(left)
            while True:
                if not self.owner[Car.calls]:
                    await self.wait_change(Car.calls)
                await self._serve(self.owner[Car.calls][0])

    @property
    def _body(self) -> Thing:
        body = Scene.of(self.owner).thing(self.owner)
        assert body is not None
        return body

    async def _serve(self, stop: str) -> None:
        owner, car = self.owner, Car.of(self.owner)
        owner.set(Car.stop, "")
        await self._go(car._line.way(car._last_stop, stop))
        owner.set(Car._last_stop, stop)
        owner.set(Car.stop, stop)
        owner.set(Car.calls, car.calls[1:])
        if dwell := car._line.settings.dwell:
            owner.apply(dwelling, set_by_caller={"seconds": dwell})
        await self.wait(dwell)

    async def _go(self, way: list[Vec3]) -> None:
        """After a load it may be on that way already, or at the end of it."""
        body, line = self._body, Car.of(self.owner)._line
        if body.route is None or body.route.points[-1] != way[-1]:
            speed, offset = line.settings.speed, rotate(line.settings.panel, body.rotation)
            body.follow(Route(way, speed))
            line.panel.follow(Route([add(point, offset) for point in way], speed))
        if body.arrival:
            await self.wait(body.arrival)


class CallCar(Deed):
    def act(self) -> None:
        if (car := CallButton.of(self.target)._car) is not None:
            car.call(self.use.option)


class CallButton(Interactable):
    """A button that calls the car of an elevator or a monorail, at a stop or on board."""

    car: gas.Replicated[gas.AbilitySystem | None] = gas.Replicated(None)
    """The actor of the car that it calls. It may be None on a client that does not see the car."""
    stops: gas.Replicated[tuple[str, ...]] = gas.Replicated(())
    """The names of the stops to which it can send the car."""

    _car_status: gas.Replicated[tuple[str, tuple[str, ...]] | None] = gas.Replicated(None, transient=True)
    """The car's `stop` and `calls`, for a client that sees the button and not the car."""

    @property
    def _car(self) -> Car | None:
        return self.car.attributes(Car) if self.car and self.car.in_view else None

    @property
    def _stop_and_calls(self) -> tuple[str, tuple[str, ...]] | None:
        return self._car_status if self._car is None else (self._car.stop, self._car.calls)

    @property
    def lit(self) -> bool:
        """Whether the car has been called to one of its stops."""
        known = self._stop_and_calls
        return known is not None and any(stop in known[1] for stop in self.stops)

    def options_for(self, query: Query) -> list[Option]:
        """Offer each of its stops, unless the car is there or has been called there."""
        known = self._stop_and_calls
        wanted = [it for it in self.stops if known and it != known[0] and it not in known[1]]
        return [Option("Call" if len(self.stops) == 1 else f"Go to {it}", CallCar, name=it) for it in wanted]


def _build(scene: Scene, placed: Placed, settings: ElevatorSettings) -> None:
    def beside(point: Vec3, offset: Vec3) -> Vec3:
        return add(point, rotate(offset, rotation(placed.yaw)))

    def button(name: str, at: Vec3, *stops: str, route: Route | None = None) -> Thing:
        target = CallButton(settings=settings.buttons, car=body.actor, stops=stops)
        entry = attrs.evolve(placed, name=f"{placed.name} {name}", at=at)
        return place(scene, entry, target, settings.button_size, blocks=("sight",), route=route, placed=None)

    track = tuple((it.name, beside(placed.at, it.at)) for it in settings.stops)
    first, start = track[0]
    parked = Route([start], settings.speed)
    body = scene.spawn(
        placed.name, start, Box(settings.size), yaw=placed.yaw, surface="metal", route=parked, placed=placed
    )
    places = zip(settings.stops, track, strict=True)
    buttons = [
        button(name, beside(at, it.button or settings.button), name) for it, (name, at) in places if name
    ]
    on_board = beside(start, settings.panel)
    stops = (name for name, _ in track if name)
    panel = button("panel", on_board, *stops, route=Route([on_board], settings.speed))
    car = Car(stop=first, _last_stop=first)
    car._line = _Line(settings, track, panel)
    body.actor.add_attributes(car)
    _report_to(body.actor, [it.actor for it in (*buttons, panel)])
    body.actor.give(RunCar)


def _report_to(car: gas.AbilitySystem, buttons: list[gas.AbilitySystem]) -> None:
    def report(*_: object) -> None:
        for button in buttons:
            if button.has_attributes(CallButton):
                button.set(CallButton._car_status, (car[Car.stop], car[Car.calls]))

    if car.has_attributes(Car):  # at a load, it may have despawned before the save
        report()
        car.on_change(Car.stop, report)
        car.on_change(Car.calls, report)


elevator = placeable("elevator", ElevatorSettings)(_build)
monorail = placeable("monorail", MonorailSettings)(_build)
