"""Items that lie in the world."""

import gas


class Loose(gas.AttributeSet):
    """The attribute set that marks an actor whose `Inventory` is there for the taking, such as a dropped weapon."""

    label = gas.Replicated("")
    """The item that it looks like. Everyone is told this, and nobody what else it holds."""
