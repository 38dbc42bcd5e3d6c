"""The heads-up display."""

from __future__ import annotations

import math

import cues
import gas
from abilities.classes import class_of
from abilities.interaction import Interactor
from abilities.inventory import Inventory
from abilities.tools import Tools
from abilities.weapons import WEAPONS, Loadout
from attributes import Tags, VitalsView, VitalsViewModel
from gas.scene import Scene
from gas.scene.vectors import UP, direction, scale, step

from ..blows import Blows
from ..controls import HELP
from ..match import Match, standings
from .meshes import Mesh, Node
from .palette import AMBER, CYAN, GREEN, INK, RED, WHITE, Colour, faded
from .stage import Stage
from .widgets import Bar, Label, Panel, short, show
from .window import Window

_MARGIN = 24
_NEWS_LASTS = 6.0
_HOW = {"hold": "Hold E", "mash": "Tap E again and again", "hover": "Keep looking", "automatic": "Wait"}
_ARSENAL = {
    item for weapon in WEAPONS.values() for item in (weapon.name, weapon.ammo_item, weapon.spent_item)
}
_GLASS = faded(INK, 0.55)


class Hud:
    def __init__(self, window: Window, stage: Stage, me: gas.AbilitySystem) -> None:
        self.shows_keys = True
        self.reconnecting = False
        self._window, self._stage, self._me, self._scene = window, stage, me, Scene.of(me)
        self._hurt = self._hit = self._notice_left = 0.0
        canvas = window.canvas
        self._wound = _vignette().node(canvas)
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
        self.items = Label(self._right, 0, -262, 16, "right").backed()

        self._keys = self._left.attach_new_node("keys")
        backing = Panel(self._keys, _GLASS)
        keys, meanings = Label(self._keys, 2, 322, 14, colour=AMBER), Label(self._keys, 76, 322, 14)
        keys.write(*(key for key, _ in HELP))
        meanings.write(*(meaning for _, meaning in HELP))
        backing.cover(-8, 326 - keys.height, 248, keys.height + 18)

        self._table = Panel(self._right, _GLASS)
        self.players, self.scores = (
            Label(self._right, -190, 322, 15),
            Label(self._right, -2, 322, 15, "right"),
        )
        self.news = Label(self._right, 0, 0, 16, "right").backed()
        self.notice = Label(canvas, 0, -190, 24, "centre").backed()  # clear of the overlay and the prompt
        VitalsViewModel(me, self._show_vitals)

    def notify(self, text: str) -> None:
        self.notice.write(text)
        self._notice_left = 4.0

    def show(self, frame: cues.Frame, seconds: float, *, keys: bool) -> None:
        edge, alive = 360 * self._window.aspect - _MARGIN, not self._me.has_tag(Tags.DEAD)
        self._left.set_x(-edge)
        self._right.set_x(edge)
        show(self._keys, keys and self.shows_keys)
        self._show_blows(seconds)
        self._show_weapon(alive)
        self.items.write(_carried(self._me) if alive else "")
        self._show_names(frame)
        self._show_match(alive, seconds)
        self.prompt.show(self._me, self._stage, alive)

    def _show_vitals(self, vitals: VitalsView) -> None:
        self._health.fill(vitals.health_fraction)
        self._stamina.fill(vitals.stamina_fraction)
        self.health.write(str(math.ceil(vitals.health or 0)))
        self.armor.write(f"armor {vitals.armor or 0:.0f}")

    def _show_blows(self, seconds: float) -> None:
        self._hurt, self._hit = max(0.0, self._hurt - 1.2 * seconds), max(0.0, self._hit - seconds)
        blows = self._scene.part(Blows)
        while blows:
            blow = blows.popleft()
            if blow.target is self._me:
                self._hurt = min(0.8, self._hurt + 0.3 + blow.magnitude / 100)
            elif blow.context is not None and blow.context.instigator is self._me:
                self._hit = 0.2
        show(self._wound, self._hurt)
        self._wound.set_alpha_scale(self._hurt)
        self._wound.set_scale(360 * self._window.aspect, 1, 360)

    def _show_weapon(self, alive: bool) -> None:
        loadout = self._me.attributes(Loadout) if alive else None
        weapon = loadout.weapon if loadout else None
        doing = ", reloading" if self._me.has_tag(Tags.RELOADING) else ""
        self.weapon.write(
            f"{class_of(self._me)}: {weapon.name if weapon else 'unarmed'}{doing}" if alive else ""
        )
        self.rounds.write(
            f"{loadout.rounds} / {loadout.reserve}" if loadout and weapon and weapon.ammunition else ""
        )
        show(self._crosshair.node, alive)
        spread = self._stage.canvas_span(loadout.spread if loadout else 0)
        self._crosshair.show(spread, self._hit > 0, self._me.has_tag(Tags.NO_FIRING))

    def _show_names(self, frame: cues.Frame) -> None:
        plates = []
        for figure in frame.figures:
            if frame.camera and figure.player and not (figure.is_local or figure.ragdoll):
                head = figure.bones[cues.BONES.index("head")].position
                at = self._stage.on_canvas(step(head, UP, 42))
                pawns = [self._me, figure.player]
                if at is None or (self._stage.is_dark(head) and not self._me[Tools.night_vision]):
                    continue
                if not self._scene.trace(frame.camera.position, head, "sight", ignore=pawns):
                    plates.append((short(figure.player.name), at))
        self.names += [
            Label(self._name_plates, 0, 0, 14, "centre").backed() for _ in plates[len(self.names) :]
        ]
        for label, (name, (x, y)) in zip(self.names, plates, strict=False):
            label.write(name)
            label.node.set_pos(x, 0, y)
        for label in self.names[len(plates) :]:
            label.write()

    def _show_match(self, alive: bool, seconds: float) -> None:
        world = self._me.world
        rows, match = standings(world), Match.within(world)
        self.players.write(*(short(name) for name, _, _ in rows))
        self.scores.write(*(f"{kills} / {deaths}" for _, kills, deaths in rows))
        self._table.cover(-200, 326 - self.players.height, 208, self.players.height + 18)
        deaths = [
            (by, of) for at, by, of in (match.obituaries if match else ()) if world.time - at < _NEWS_LASTS
        ]
        self.news.write(
            *(f"{short(by)} killed {short(of)}" if by else f"{short(of)} died" for by, of in deaths)
        )
        self.news.node.set_z(300 - self.players.height)

        self._notice_left -= seconds
        if self.reconnecting:
            self.notice.write("Connection lost. Reconnecting...")
            self._notice_left = 0.0
        elif self._notice_left <= 0:
            killer = next((by for by, of in reversed(deaths) if of == self._me.name), "")
            fate = "" if alive else f"Killed by {short(killer)}" if killer else "You died"
            if match is not None and match.winner:
                fate = f"{short(match.winner)} wins"
            self.notice.write(fate if self._window.has_mouse else "Click to play, or press Esc to quit")


def _carried(me: gas.AbilitySystem) -> str:
    """What she has besides weapons and their ammunition, such as a key."""
    items = Inventory.of(me).items.items()
    return ",  ".join(
        f"{item} x{count}" if count > 1 else item for item, count in items if item not in _ARSENAL
    )


def _vignette() -> Mesh:
    """Red at the window's edges, and clear where she aims."""
    mesh, clear = Mesh(), faded(RED, 0)
    for first in range(0, 360, 15):
        corners = ((first, 0.6), (first, 1.5), (first + 15, 1.5), (first + 15, 0.6))
        mesh.polygon([scale(direction(0, angle), far) for angle, far in corners], [clear, RED, RED, clear])
    return mesh


class _Crosshair:
    """Its arms start at the edge of the cone in which the next shot will go."""

    def __init__(self, canvas: Node) -> None:
        self.node = canvas.attach_new_node("crosshair")
        Panel(self.node, _GLASS).cover(-2, -2, 4, 4)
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
        Panel(arm, _GLASS).cover(start - 1, -2, 11, 4)
        Panel(arm, colour).cover(start, -1, 9, 2)
        return arm


class _Prompt:
    """It draws the one packet that the interactor gives, and never asks the target."""

    def __init__(self, canvas: Node) -> None:
        self._marker = canvas.attach_new_node("marker")
        self._marker.set_r(45)
        Panel(self._marker, _GLASS).cover(-6, -6, 12, 12)
        Panel(self._marker, AMBER).cover(-4, -4, 8, 8)
        self.node = canvas.attach_new_node("prompt")
        Panel(self.node, faded(INK, 0.8)).cover(-170, -132, 340, 72)
        self.text = Label(self.node, 0, -87, 22, "centre")
        self.hint = Label(self.node, 0, -110, 16, "centre", AMBER)
        self.gauge = Bar(self.node, -155, -124, 310, 6, CYAN)

    def show(self, me: gas.AbilitySystem, stage: Stage, alive: bool) -> None:
        prompt = Interactor.of(me).prompt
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
