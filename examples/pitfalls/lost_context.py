"""A custom context field is lost on the wire. Here a context's fields travel with their types."""

import attrs

import gas


@attrs.frozen(kw_only=True)
class ShotContext(gas.Context):
    bone: str


wound = gas.Effect("wound", cues=["Cue.Wound"])
cues = gas.CueHandlers()


class Snipe(gas.Ability):
    async def activate(self) -> None:
        self.owner.world.actors[-1].apply(wound, context=ShotContext(bone="head"))


@cues.on("Cue.Wound")
def bleed(cue: gas.Cue) -> None:
    """A game would show blood at the bone. A tag on this machine alone lets the scenario see it."""
    if isinstance(cue.context, ShotContext):
        cue.target.add_tag(f"Bleeding.{cue.context.bone}", replicate=False)
