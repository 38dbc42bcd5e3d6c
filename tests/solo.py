"""The attributes that the tests of a single world share."""

import gas


class Vitals(gas.AttributeSet):
    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)
    armor = gas.Attribute(0)
