"""Death, the corpse that it leaves, and the next life."""

import gas
from abilities.death import dying, respawning
from abilities.death.dying import Death, DeathSettings
from abilities.death.respawning import restart

__all__ = ["Death", "DeathSettings", "catalog", "restart"]

catalog = gas.Catalog(dying, respawning)
"""What death adds to a game's catalog."""
