"""The effects of `everything.toml`, in Python."""

import gas
from gas import Curve, FromAttribute, Modifier
from tests.effect_files import game
from tests.effect_files.game import Vitals

smoke = gas.Effect(
    "smoke",
    duration=gas.INFINITE,
    modifiers=[
        Modifier(Vitals.armor, "multiply", Curve({1: 0.5, 3: 1}, "cubic")),
        Modifier(game.Hero.power, "override", game.half_power),
        Modifier(Vitals.armor, "add", game.by_level),
        Modifier(Vitals.armor, "add", gas.calculation(FromAttribute(Vitals.power))(game.by_level)),
    ],
)
ash = gas.Effect(
    "ash",
    duration=gas.INFINITE,
    modifiers=[
        Modifier(
            Vitals.armor,
            "add_final",
            FromAttribute(Vitals.power, "target", True, 2, 1, -3, "bonus", effects=["Buff"]),
        )
    ],
)
blast = gas.Effect(
    "fire blast",
    executions=[
        game.damage,
        gas.execution(FromAttribute(Vitals.power), predictable=True)(game.heal),
        game.damage.adjusted(game.ARMOR, "multiply", 0.5),
        game.damage.adjusted(game.POWER, "add", 5),
    ],
)
burn = gas.Effect(
    "burn",
    duration=3,
    period=gas.SetByCaller("period", 0.5),
    execute_on_apply=False,
    modifiers=[
        Modifier(
            Vitals.health,
            "add",
            -Curve({1: 10, 5: 30}, "stepped"),
            source_tags=["Class.Mage"],
            target_tags=gas.none_of("State.Shielded"),
        )
    ],
    tags=["Debuff.Fire"],
    granted_tags=["State.Burning", "State.Lit"],
    granted_abilities=[game.Scream, gas.GrantedAbility(game.Roll, 2, "roll", "finish")],
    cues=["Cue.Burn"],
    stacking=gas.Stacking("source", 3, False, False, "one", [blast], True, True),
    apply_if=gas.all_of("State.Alive", "State.Dry"),
    active_if=gas.none_of("State.Frozen", exact=True),
    remove_if=gas.any_of("State.Wet", "State.Dead"),
    removes=gas.any_of("Buff.Ice", gas.all_of("Buff.Water", "Buff.Small")),
    immune_to=gas.all_of(gas.all_of("Debuff"), gas.none_of("Debuff.Curse")),
    chance=Curve({1: 0.5, 5: 1}),
    check=game.is_flammable,
    on_resume="restart",
    on_apply=[smoke],
    on_expire=[smoke, ash],
    on_remove=[game.stun],
    predictable=True,
    moves=True,
    blocks=["Ability.Sleep"],
    cancels=["Ability.Sleep", "Ability.Hide"],
    immune_to_source=["Creature.Imp"],
    on_immune=[smoke],
    components=[game.Icon("flame.png", 32)],
)

EFFECTS = {it.name: it for it in (burn, smoke, ash, blast)}
