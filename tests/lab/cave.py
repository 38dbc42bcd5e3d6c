"""A small top-down game, for the tests of the lab's tools."""

import gas
from gas.topdown import Missile, Walker, placeable


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)


burn = gas.Effect("burn", modifiers=[gas.Modifier(Vitals.health, "add", -10)])
mud = gas.Effect("mud", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])
bolt = Missile("bolt", burn, speed=20, range=15, cue="Cue.Impact")


class Bolt(gas.Ability):
    blocked_tags = "State.Silenced"

    async def activate(self):
        bolt.launch(self, await self.wait_target(gas.Line(range=15)))


class Roll(gas.Ability):
    blocked_tags = "State.Silenced"

    async def activate(self):
        await Walker.of(self.owner).dash((0, 3), seconds=0.3)


@placeable("imp")
def imp(world, placed):
    world.spawn(placed.name, [Vitals, Walker(placed.position)])


TMX = """<map orientation="orthogonal" width="16" height="16" tilewidth="16" tileheight="16">
 <objectgroup name="Things">
  <object id="1" name="door" type="spawn" x="16" y="16"><point/></object>
  <object id="2" type="wall" x="64" y="64" width="32" height="32"/>
  <object id="3" name="bog" type="zone" x="0" y="128" width="48" height="48">
   <properties><property name="effect" value="mud"/></properties>
  </object>
  <object id="4" name="imp" type="imp" x="144" y="16"><point/></object>
 </objectgroup>
</map>
"""


def write_into(folder):
    (folder / "maps").mkdir(parents=True)
    (folder / "maps" / "cave.tmx").write_text(TMX, encoding="utf-8")
    with open(__file__, encoding="utf-8") as source:
        (folder / "cave.py").write_text(source.read(), encoding="utf-8")
    return folder
