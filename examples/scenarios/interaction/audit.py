"""What must hold on every network, asserted on every tick so that `gas fuzz` can look for a breach."""

from collections import Counter

import gas
from abilities.interaction import OUTCOMES, Interactable, InteractionTags, Interactor, Step
from abilities.inventory import Inventory
from attributes import Vitals
from gas.scene import Scene

GEMS = 7
"""All that the level holds."""
LONGEST = 4.0
"""Seconds that a request can stay unresolved with no progress to wait for: the timeout, and then as long again."""

smite = gas.Effect("smite", modifiers=[gas.Modifier(Vitals.damage, "add", 1000)])


class AuditRequests(gas.Ability):
    """Each request resolves once, for a legal reason, and no gauge outlasts it."""

    passive = True
    net = "local"

    async def activate(self) -> None:
        interactor, world = Interactor.of(self.owner), self.owner.world
        steps: list[Step] = []
        told: Counter[tuple[str, int]] = Counter()
        unresolved: dict[int, float] = {}

        def audit() -> None:
            while steps:
                step = steps.pop(0)
                told[step.kind, step.serial] += 1
                assert told[step.kind, step.serial] == 1, f"twice: {step}"
                if step.kind == "predicted start":
                    unresolved[step.serial] = world.time
                elif step.kind == "resolved":
                    assert step.outcome in OUTCOMES[step.reason or "none"], f"illegal: {step}"
                    sent = unresolved.pop(step.serial, None) is not None
                    assert told["predicted end", step.serial] == sent, f"a gauge is left showing: {step}"
            open_serial = interactor.statistics.pending_serial
            if open_serial is not None and self.owner.is_active(InteractionTags.INTERACT):
                unresolved[open_serial] = world.time
            assert all(world.time - since < LONGEST for since in unresolved.values()), "never resolved"
            assert open_serial is not None or not interactor.prompt.gauge, "a gauge is left showing"

        interactor.on_step(steps.append)
        Scene.of(world).on_tick(audit)
        await self.wait(gas.INFINITE)


class AuditTargets(gas.Ability):
    """No slot is held without a running request, and no item is copied."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        Scene.of(self.owner).part(_TargetAudit)  # once for the server, and it outlives her


class _TargetAudit:
    def __init__(self, scene: Scene) -> None:
        self.world = scene.world
        scene.on_tick(self.audit)

    def audit(self) -> None:
        actors = self.world.actors
        bags = filter(None, (actor.attributes(Inventory) for actor in actors))
        assert sum(bag.count("gem") for bag in bags) <= GEMS, "an item was copied"
        for target in filter(None, (actor.attributes(Interactable) for actor in actors)):
            assert target.slots or target.state != "active", f"{target.owner.name} is active with no user"
            for slot in target.slots:
                assert slot.user is not None
                assert slot.user.alive, f"one who has left holds {target.owner.name}"
                assert slot.user.is_active(InteractionTags.INTERACT), (
                    f"{slot.user.name} holds {target.owner.name} with no request"
                )


audited = gas.AbilitySet(abilities=[AuditRequests, AuditTargets])
