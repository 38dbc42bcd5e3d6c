"""Items with counts, which the server keeps and only their owner sees."""

from abilities.inventory.inventory import Inventory, Pocket
from abilities.inventory.items import Items, load_items, save_items
from abilities.inventory.lives import LoseItemsAtDeath
from abilities.inventory.loose import Loose

__all__ = ["Inventory", "Items", "Loose", "LoseItemsAtDeath", "Pocket", "load_items", "save_items"]
