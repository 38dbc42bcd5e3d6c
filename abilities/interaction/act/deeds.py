"""The ability that an option runs, and the payload of the event that starts it."""

from __future__ import annotations

import attrs

import gas
from abilities.interaction.tags import InteractionTags
from attributes import Tags

GRANT_SOURCE = "interaction"
"""The source of the grants that interaction makes, which keeps them apart from a game's own."""


@attrs.frozen
class Use:
    """The payload of the event that starts a deed. A target's `extend` can put a subclass in its place."""

    option: str
    """The name of the option that was used."""
    gesture: str = ""
    """For a `Gestures` trigger: `tap`, `hold` or `double tap`. Otherwise it is empty."""


class Deed(gas.Ability):
    """The ability that an interactable's option runs. Subclass it, and override `act`.

    Its cost, cooldown and tag fields decide whether its option can be used. Only a request starts it. After an
    instant request the owning client predicts `activate`, but never `act`.
    """

    tags = InteractionTags.DEED
    blocked_tags = Tags.DEAD
    security = "server_only"
    instancing = "per_activation"

    async def activate(self) -> None:
        """Commit, and then on the server call `act`."""
        self.commit()
        if self.is_authority:
            self.act()

    def act(self) -> None:
        """Override this with what the use does to the user or the target. It runs only on the server."""

    @property
    def use(self) -> Use:
        """Which option was asked for, and with which gesture."""
        return self.payload_as(Use)

    @property
    def user(self) -> gas.AbilitySystem:
        """The actor that asked for the use. It is the `owner`, unless the option runs on its target."""
        return self._require_actor(self.event and self.event.source)

    @property
    def target(self) -> gas.AbilitySystem:
        """The actor that is being used."""
        return self._require_actor(self.event and self.event.target)

    def _require_actor(self, actor: object) -> gas.AbilitySystem:
        if not isinstance(actor, gas.AbilitySystem):
            raise gas.UsageError(
                f"{self.name} was not started by an interaction, so it has no user or target"
            )
        return actor
