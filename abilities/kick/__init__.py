"""The kick, and a cage that it dents."""

import gas
from abilities.kick.denting import Cage, Dent, cage, lattice
from abilities.kick.kicking import KICKED, Kick, KickSettings

__all__ = ["KICKED", "Cage", "Kick", "KickSettings", "cage", "catalog", "lattice"]

catalog = gas.Catalog(Kick, Cage, Dent)
"""What the kick and the cage add to a game's catalog."""
