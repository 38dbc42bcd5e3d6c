"""Maps, predicted walking and missiles, for games seen from above. It needs the extra `topdown`."""

from gas._movement.travel import Travel
from gas.topdown.areas import Area
from gas.topdown.flights import Flight
from gas.topdown.layout import Placed, Spawn, Zone
from gas.topdown.map import Map, Placeable, placeable
from gas.topdown.missile import Missile
from gas.topdown.space import line_of_sight
from gas.topdown.tiled import load_map
from gas.topdown.walker import Walker
from gas.topdown.walls import Point

__all__ = [
    "Area",
    "Flight",
    "Map",
    "Missile",
    "Placeable",
    "Placed",
    "Point",
    "Spawn",
    "Travel",
    "Walker",
    "Zone",
    "line_of_sight",
    "load_map",
    "placeable",
]
