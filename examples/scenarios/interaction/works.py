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


def gauge_is_half_full(lab: gas.Lab) -> None:
    """Hers, though she pressed a second ago on what she took for a hold of one second."""
    interactor = Interactor.of(lab.players["alice"].client)
    assert abs(interactor.prompt.progress - 0.5) < 0.02
    assert interactor.statistics.hold_mismatches == 1


def bob_sees_the_progress(lab: gas.Lab) -> None:
    """As it was on the server when his latest news left it."""
    valve, bob = lab.actor("long valve"), lab.players["bob"]
    actual, seen = Interactable.of(valve.server).progress, Interactor.of(bob.client).prompt.progress
    assert 0.4 < seen <= actual < seen + 0.04
