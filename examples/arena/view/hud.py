"""The heads-up display."""

from __future__ import annotations

import math
from collections.abc import Mapping

import cues
import gas
from abilities.classes import class_of
from abilities.death import respawn_in
from abilities.interaction import Interactor
from abilities.inventory import Inventory
from abilities.tools import Tools
from abilities.weapons import Loadout
from attributes import Tags, VitalsView, VitalsViewModel
from gas.scene import Scene
from gas.scene.vectors import UP, step

from ..blows import Blows, origin_of, weapon_behind
from ..controls import HELP, name_of_key
from ..hiding import is_in_the_open
from ..match import Match
from .display import Display
from .meshes import Node
from .palette import AMBER, CYAN, GLASS, GREEN, INK, RED, WHITE, Colour, faded
from .scoreboard import Scoreboard, goal_of
from .stage import Stage
from .widgets import Bar, Label, Panel, short, show
from .wounds import Wounds

_MARGIN = 24
_GOAL_LASTS = 5.0
_HOW = {"hold": "Hold E", "mash": "Tap E again and again", "hover": "Keep looking", "automatic": "Wait"}


class Hud:
    def __init__(
        self, display: Display, stage: Stage, me: gas.AbilitySystem, own_keys: Mapping[str, str]
    ) -> None:
        self.shows_keys = True
        self.reconnecting = False
        self._display, self._stage, self._me, self._scene = display, stage, me, Scene.of(me)
        self._own_keys = own_keys
        self._hit = self._notice_left = 0.0
        self._goal_left = _GOAL_LASTS
        self._last_blow = ("", "")
        """The attacker's name and the weapon, where they are known."""
        canvas = display.canvas
        self.wounds = Wounds(canvas)
        self.names: list[Label] = []
        self._name_plates = canvas.attach_new_node("names")
        self._left, self._right = canvas.attach_new_node("left"), canvas.attach_new_node("right")
        self._crosshair = _Crosshair(canvas)
        self.prompt = _Prompt(canvas)

        self._health = Bar(self._left, 0, -316, 240, 14, GREEN)
        self._stamina = Bar(self._left, 0, -334, 240, 6, AMBER)
        self.health = Label(self._left, 0, -292, 40)
        self.armor = Label(self._left, 235, -292, 19, "right", CYAN).backed()
        self.rounds = Label(self._right, 0, -330, 40, "right")
        self.weapon = Label(self._right, 0, -292, 19, "right", AMBER).backed()
        self.modes = Label(self._right, 0, 0, 17, "right", CYAN).backed()
        self.items = Label(self._right, 0, 0, 16, "right").backed()

        self._keys = self._left.attach_new_node("keys")
        backing = Panel(self._keys, GLASS)
        keys, meanings = Label(self._keys, 2, 322, 14, colour=AMBER), Label(self._keys, 76, 322, 14)
        listed = [*HELP, *((key.capitalize(), it.replace("_", " ")) for key, it in own_keys.items())]
        keys.write(*(key for key, _ in listed))
        meanings.write(*(meaning for _, meaning in listed))
        backing.cover(-8, 326 - keys.height, 248, keys.height + 18)

        self.board = Scoreboard(self._right)
        self.notice = Label(canvas, 0, -205, 24, "centre").backed()  # clear of the overlay and the prompt
        VitalsViewModel(me, self._show_vitals)

    def notify(self, text: str) -> None:
        self.notice.write(text)
        self._notice_left = 4.0

    def show(self, frame: cues.Frame, seconds: float, *, keys: bool) -> None:
        edge, alive = 360 * self._display.aspect - _MARGIN, not self._me.has_tag(Tags.DEAD)
        self._left.set_x(-edge)
        self._right.set_x(edge)
        show(self._keys, keys and self.shows_keys)
        self._show_blows(frame, seconds)
        self._show_weapon(alive)
        self.items.write(_carried(self._me) if alive else "")
        self.modes.node.set_z(-280 + self.modes.height)
        self.items.node.set_z(-262 + self.modes.height)
        self._show_names(frame)
        match = Match.within(self._me.world)
        self.board.show(match, self._me.name)
        self._show_notice(match, alive, seconds)
        self.prompt.show(self._me, self._stage, alive)

    def _show_vitals(self, vitals: VitalsView) -> None:
        self._health.fill(vitals.health_fraction)
        self._stamina.fill(vitals.stamina_fraction)
        self.health.write(str(math.ceil(vitals.health or 0)))
        self.armor.write(f"armor {vitals.armor:.0f}" if vitals.armor else "")

    def _show_blows(self, frame: cues.Frame, seconds: float) -> None:
        self._hit = max(0.0, self._hit - seconds)
        blows = self._scene.part(Blows)
        while blows:
            blow = blows.popleft()
            attacker = blow.context.instigator if blow.context else None
            if blow.target is self._me:
                weapon = weapon_behind(blow.context)
                self._last_blow = (attacker.name if attacker and attacker is not self._me else "", weapon)
                self.wounds.add(blow.magnitude, weapon, origin_of(blow, frame.impacts))
            elif attacker is self._me:
                self._hit = 0.2
        if self._me.has_tag(Tags.DEAD):
            self.wounds.clear()
        self.wounds.show(frame.camera, self._display.aspect, seconds)

    def _show_weapon(self, alive: bool) -> None:
        loadout = self._me.attributes(Loadout) if alive else None
        weapon = loadout.weapon if loadout else None
        role = f"{name}: " if (name := class_of(self._me)) else ""
        doing = ", reloading" if self._me.has_tag(Tags.RELOADING) else ""
        self.weapon.write(f"{role}{weapon.name if weapon else 'unarmed'}{doing}" if alive else "")
        modes = [it for it in weapon.abilities if it.input] if weapon else []
        self.modes.write(*map(self._describe_mode, modes))
        self.rounds.write(
            f"{loadout.rounds} / {loadout.reserve}" if loadout and weapon and weapon.ammunition else ""
        )
        show(self._crosshair.node, alive)
        spread = self._stage.canvas_span(loadout.spread if loadout else 0)
        self._crosshair.show(spread, self._hit > 0, self._me.has_tag(Tags.NO_FIRING))

    def _describe_mode(self, ability: type[gas.Ability]) -> str:
        """An ability that the weapon brings: its key, its name, and its cooldown."""
        wait = self._me.cooldown(ability)
        return f"{name_of_key(ability.input, self._own_keys)}: {ability.name}" + (
            f" in {math.ceil(wait)}" if wait else ""
        )

    def _show_names(self, frame: cues.Frame) -> None:
        plates, tools = [], self._me.attributes(Tools)
        for figure in frame.figures:
            if frame.camera and figure.player and not (figure.is_local or figure.ragdoll):
                head = figure.bones[cues.BONES.index("head")].position
                at = self._stage.on_canvas(step(head, UP, 42))
                if at is None or (self._stage.is_dark(head) and not (tools and tools.night_vision)):
                    continue
                if is_in_the_open(figure, frame.camera, self._me, self._stage.smoke):
                    plates.append((short(figure.player.name), at))
        self.names += [
            Label(self._name_plates, 0, 0, 14, "centre").backed() for _ in plates[len(self.names) :]
        ]
        for label, (name, (x, y)) in zip(self.names, plates, strict=False):
            label.write(name)
            label.node.set_pos(x, 0, y)
        for label in self.names[len(plates) :]:
            label.write()

    def _show_notice(self, match: Match | None, alive: bool, seconds: float) -> None:
        self._notice_left -= seconds
        self._goal_left = _GOAL_LASTS if match and match.winner else self._goal_left - seconds
        if self.reconnecting:
            self.notice.write("Connection lost. Reconnecting...")
            self._notice_left = 0.0
        elif self._notice_left > 0:
            return
        elif not self._display.has_mouse:
            self.notice.write("Click to play, or press Esc to quit")
        elif match and match.winner:
            self.notice.write(
                f"{short(match.winner)} wins", *["The next round starts soon"] * match.has_rounds
            )
        elif not alive:
            wait = respawn_in(self._me)
            countdown = [f"Respawning in {max(1, math.ceil(wait))}"] if math.isfinite(wait) else []
            self.notice.write(self._fate(match), *countdown)
        elif match and self._goal_left > 0:
            self.notice.write(f"Everyone is an enemy. {goal_of(match)}.")
        else:
            self.notice.write()

    def _fate(self, match: Match | None) -> str:
        """A match names even a killer who is out of view."""
        told = [
            (by, weapon) for _, by, of, weapon in (match.obituaries if match else ()) if of == self._me.name
        ]
        killer, weapon = told[-1] if told else self._last_blow
        return (f"Killed by {short(killer)}" if killer else "You died") + (f" ({weapon})" if weapon else "")


def _carried(me: gas.AbilitySystem) -> str:
    """What the player has besides weapons and their ammunition, such as a key."""
    arsenal = {item for it in Loadout.of(me).weapons for item in (it.name, it.ammo_item, it.spent_item)}
    items = Inventory.of(me).items.items()
    return ",  ".join(
        f"{item} x{count}" if count > 1 else item for item, count in items if item not in arsenal
    )


class _Crosshair:
    """Its arms start at the edge of the cone in which the next shot will go."""

    def __init__(self, canvas: Node) -> None:
        self.node = canvas.attach_new_node("crosshair")
        Panel(self.node, GLASS).cover(-2, -2, 4, 4)
        Panel(self.node, WHITE).cover(-1, -1, 2, 2)
        self._arms = [self._spoke(self.node, 90 * index, 0, WHITE) for index in range(4)]
        self._marker = self.node.attach_new_node("hit")
        for index in range(4):
            self._spoke(self._marker, 45 + 90 * index, 10, RED)

    def show(self, spread: float, hit: bool, blocked: bool) -> None:
        for arm in self._arms:
            arm.set_x(max(3.0, spread))
        show(self._marker, hit)
        self.node.set_alpha_scale(0.3 if blocked else 1.0)

    @staticmethod
    def _spoke(parent: Node, degrees: float, start: float, colour: Colour) -> Node:
        turned = parent.attach_new_node("spoke")
        turned.set_r(degrees)
        arm = turned.attach_new_node("arm")
        Panel(arm, GLASS).cover(start - 1, -2, 11, 4)
        Panel(arm, colour).cover(start, -1, 9, 2)
        return arm


class _Prompt:
    """It draws the one packet that the interactor gives, and never asks the target."""

    def __init__(self, canvas: Node) -> None:
        self._marker = canvas.attach_new_node("marker")
        self._marker.set_r(45)
        Panel(self._marker, GLASS).cover(-6, -6, 12, 12)
        Panel(self._marker, AMBER).cover(-4, -4, 8, 8)
        self.node = canvas.attach_new_node("prompt")
        Panel(self.node, faded(INK, 0.8)).cover(-170, -132, 340, 72)
        self.text = Label(self.node, 0, -87, 22, "centre")
        self.hint = Label(self.node, 0, -110, 16, "centre", AMBER)
        self.gauge = Bar(self.node, -155, -124, 310, 6, CYAN)

    def show(self, me: gas.AbilitySystem, stage: Stage, alive: bool) -> None:
        if (interactor := me.attributes(Interactor)) is None:
            show(self.node, False)
            show(self._marker, False)
            return
        prompt = interactor.prompt
        at = (
            stage.on_canvas(prompt.anchor)
            if alive and prompt.anchor and prompt.widget == "attention"
            else None
        )
        show(self._marker, at)
        if at is not None:
            self._marker.set_pos(at[0], 0, at[1])
        show(self.node, alive and (prompt.widget == "interaction" or prompt.gauge))
        how = _HOW.get(prompt.trigger, "E") + (", or Tab for another" if len(prompt.actions) > 1 else "")
        self.text.write(prompt.text)
        self.hint.write(prompt.blocked.message if prompt.blocked else how)
        show(self.gauge.node, prompt.gauge or prompt.progress)
        self.gauge.fill(prompt.progress)
