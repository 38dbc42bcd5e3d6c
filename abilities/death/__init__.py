"""Death, the corpse that it leaves, and the next life."""

import gas
from abilities.death import dying, respawning
from abilities.death.dying import Death, DeathSettings
from abilities.death.respawning import respawn_in, restart

__all__ = ["Death", "DeathSettings", "catalog", "respawn_in", "restart"]

catalog = gas.Catalog(dying, respawning)
"""What death adds to a game's catalog."""
