"""How the game looks, and its keys. It reads the game, and never changes it."""

import math
from collections.abc import Callable

import gas
from gas.topdown import Missile, Point, Walker
from gas.topdown.view import Animations, Window, icon
from topdown_game.game import Quest, quest_of
from topdown_game.spells import Nova, Stab, Strike, Vitals

FIRE, ICE, LIFE, BLOOD, SHADOW, GOLD = "#ff9040", "#7fd8ff", "#5fd47a", "#ff5a4f", "#a98bff", "#ffd166"

# What a figure holds or wears: corners round a body of radius 1 that looks along x.
STAFF = [(-0.9, 1), (1.4, 1), (1.75, 0.7), (2.2, 1.12), (1.75, 1.55), (1.4, 1.25), (-0.9, 1.25)]
KNIFE = [(0, 0.8), (1.4, 0.6), (2.3, 0.8), (1.4, 1.15), (0, 1.15)]
HORNS = [(0, -0.9), (1.6, -1.1), (0.6, 0), (1.6, 1.1), (0, 0.9)]
LOOKS = {  # the last is drawn on top
    "Monster.Brute": ("#b8456f", HORNS),
    "Monster.Imp": ("#e5533d", HORNS),
    "Hero.Rogue": ("#3fd0b0", KNIFE),
    "Hero.Mage": ("#4f9dff", STAFF),
}
ICONS = {
    "Firebolt": icon("flame", FIRE),
    "Nova": icon("star", ICE),
    "Mend": icon("cross", LIFE),
    "Stab": icon("blade", BLOOD),
    "Dash": icon("arrows", GOLD),
    "Vanish": icon("eye", SHADOW),
    "Swap": icon("swap", "#8f9bbd"),
    "hidden": icon("eye", SHADOW),
    "resting": icon("cross", LIFE),
}
KEYS = {"mouse1": "attack", "q": "skill", "e": "special", "tab": "swap"}


def draw(me: gas.AbilitySystem) -> None:
    window.draw_map(zones={"camp": LIFE})
    window.draw_fog()
    for tag, (colour, gear) in LOOKS.items():
        for actor in me.world.actors:  # only those that the server lets this player see
            if actor.has_tag(tag):
                draw_figure(actor, colour, gear)
    for bolt in Missile.in_flight(me.world):
        canvas.glow(bolt.position, 1.5, FIRE)
        canvas.shape(bolt.position, [(0, -0.22), (0, 0.22), (-1.1, 0)], FIRE, facing=bolt.direction)
        canvas.circle(bolt.position, bolt.radius, GOLD)
    window.draw_animations()
    draw_hud(me)


def draw_figure(actor: gas.AbilitySystem, colour: str, gear: list[Point]) -> None:
    walker = Walker.of(actor)
    (x, y), size = walker.drawn, walker.radius
    if actor.has_tag("State.Dead"):
        canvas.circle((x, y), size, colour, width=0.1, alpha=0.6)
        return
    if actor.has_tag("State.Striking"):
        canvas.circle((x, y), Strike.area.radius, BLOOD, alpha=0.25)
    if actor.has_tag("State.Mending"):
        canvas.glow((x, y), 2.2, LIFE)
    alpha = 0.35 if actor.has_tag("State.Hidden") else 1
    facing = (actor.aim[0] - x, actor.aim[1] - y) if actor.aim else walker.facing
    canvas.shape((x, y), gear, "white", facing=facing, size=size, alpha=alpha)
    rim = ICE if actor.has_tag("State.Chilled") else None
    canvas.figure((x, y), size, colour, facing=facing, rim=rim, alpha=alpha)
    share = actor[Vitals.health] / actor[Vitals.max_health]
    canvas.bar((x, y - size - 0.45), share, LIFE if actor.has_tag("Hero") else BLOOD, width=2.2 * size)
    if actor.has_tag("Hero") and not actor.is_local:
        canvas.text((x, y - size - 0.9), actor.name)


def draw_hud(me: gas.AbilitySystem) -> None:
    quest = quest_of(me.world)
    hud.goal(f"Wave {quest[Quest.wave]:.0f}: slay every monster", f"{quest[Quest.monsters_left]:.0f} left")
    hud.health(me[Vitals.health], me[Vitals.max_health])
    hud.abilities(me)
    hud.effects(me.effects("Buff"))
    for channel in me.effects("Channel"):
        hud.cast_bar(channel, LIFE)
    hud.hints("WASD or right click: move", "Mouse: aim", "Tab, in the camp: the other hero")
    if me.has_tag("State.Dead"):
        hud.notice("You have fallen", f"Back at the camp in {math.ceil(me.remaining('State.Dead'))}", BLOOD)
    elif quest[Quest.monsters_left] == 0:
        hud.notice("The crypt is clear", "A stronger wave is coming", GOLD)


def show_number(cue: gas.Cue) -> None:
    if cue.phase == "execute":  # a periodic effect's cue also starts and ends
        colour = LIFE if cue.magnitude > 0 else BLOOD if cue.target.has_tag("Hero") else GOLD
        animations.number(cue.target, f"{cue.magnitude:+.0f}", colour)


HANDLERS: dict[str, Callable[[gas.Cue], None]] = {
    "Cue.Damage": show_number,
    "Cue.Heal": show_number,
    "Cue.Death": lambda cue: animations.sparks(cue.target, BLOOD),
    "Cue.Cast": lambda cue: animations.ring(cue.target, 0.9, FIRE),
    "Cue.Impact": lambda cue: animations.sparks(cue.location or cue.target, FIRE),
    "Cue.Nova": lambda cue: animations.ring(cue.target, Nova.area.radius, ICE),
    "Cue.Stab": lambda cue: animations.swing(cue.target, cue.location or cue.target, Stab.area, "white"),
    "Cue.Dash": lambda cue: animations.trail(cue.target, 1, "white"),
    "Cue.Vanish": lambda cue: animations.ring(cue.target, 1.5, SHADOW),
    "Cue.Strike": lambda cue: animations.ring(cue.target, Strike.area.radius, BLOOD),
}
cues = gas.CueHandlers(HANDLERS)
window = Window("topdown_game", draw, keys=KEYS, icons=ICONS, cues=cues)
canvas, hud = window.canvas, window.hud
animations: Animations = window.animations
