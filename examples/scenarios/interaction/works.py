"""What the interaction scenarios need beside the kit: their players, and a valve that fools its user."""

import gas
from abilities import death
from abilities.classes import Classes, PlayerClass, TakeClass
from abilities.interaction import (
    INTERACTION_ABILITIES,
    PLACEABLES,
    Hold,
    HoldBehavior,
    Interactable,
    Interactor,
    InteractorSettings,
    Option,
    Query,
    Step,
    TargetSettings,
    catalog,
    place,
)
from abilities.inventory import Inventory
from abilities.locomotion import Character
from attributes import Mobility, Vitals
from gas.scene import Placed, Scene, placeable

__all__ = ["PLACEABLES", "catalog"]


class Logbook(gas.AttributeSet):
    """Plain fields for a scenario's expectations to read."""

    ended = gas.Replicated("")
    """How the server ended her last request."""
    carrying = gas.Replicated("")
    gauge = gas.Replicated(0.0)
    mismatches = gas.Replicated(0)


class KeepLogbook(gas.Ability):
    passive = True
    net = "server"

    async def activate(self) -> None:
        def note(step: Step) -> None:
            if step.kind in ("ended", "rejected"):
                items = Inventory.of(self.owner).items.items()
                self.owner.set(Logbook.ended, f"{step.outcome}, {step.reason}")
                self.owner.set(Logbook.carrying, ", ".join(f"{count} {item}" for item, count in items))

        Interactor.of(self.owner).on_step(note)


class Rust(HoldBehavior):
    """Only the server knows that the valve takes twice as long as it says."""

    def hold_time(self, query: Query, option: Option) -> float:
        return option.trigger.hold_time * (2 if query.target.is_authority else 1)


class RustyValve(Interactable):
    options = (Option("Turn", trigger=Hold(1)),)
    behavior = Rust()


@placeable("rusty valve", TargetSettings)
def rusty_valve(scene: Scene, placed: Placed, settings: TargetSettings) -> None:
    place(scene, placed, RustyValve(settings=settings), (20, 40, 40))


def _worker(settings: InteractorSettings) -> gas.AbilitySet:
    return gas.AbilitySet(
        attributes=[
            Mobility,
            Character,
            Vitals,
            Inventory({"scrap": 2}),
            Logbook,
            Interactor(settings=settings),
        ],
        abilities=[*INTERACTION_ABILITIES, KeepLogbook, death.Death],
    )


worker = _worker(InteractorSettings())
rummager = _worker(InteractorSettings(mode="volume"))
recruit = gas.AbilitySet(
    attributes=[Classes(PlayerClass("scout", gas.AbilitySet()), PlayerClass("heavy", gas.AbilitySet()))],
    abilities=[TakeClass],
)


def read_gauges(lab: gas.Lab) -> None:
    """Write what each player's own screen shows into her logbook. Whether it is right depends on the network."""
    for player in lab.players.values():
        for actor in player.world.actors:
            if actor.is_local and (interactor := actor.attributes(Interactor)) and interactor.prompt:
                player.server.set(Logbook.gauge, interactor.prompt.progress)
                player.server.set(Logbook.mismatches, interactor.statistics.hold_mismatches)
