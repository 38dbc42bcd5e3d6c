"""The people on the firing range: one set for each weapon, and a body that can be shot."""

import gas
from abilities import locomotion, weapons
from abilities.ballistics import fly_tracers
from abilities.weapons import WEAPONS, WeaponTags, armed
from attributes import Vitals

catalog = gas.Catalog(locomotion.catalog, weapons.catalog)

runner = locomotion.runner
mortal = gas.AbilitySet(attributes=[Vitals])

pistol = armed(WEAPONS["pistol"].issue)
rifle = armed(WEAPONS["rifle"].issue)
shotgun = armed(WEAPONS["shotgun"].issue)
rocket_launcher = armed(WEAPONS["rocket launcher"].issue)
flamethrower = armed(WEAPONS["flamethrower"].issue)
grenade = armed(WEAPONS["grenade"].issue)
melee = armed(WEAPONS["melee"].issue)
all_seven = weapons.ARMED

cues = gas.CueHandlers()
cues.on(WeaponTags.FIRE_CUE)(fly_tracers)
