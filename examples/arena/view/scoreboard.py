"""The goal, the scores and the latest deaths. A game with no `Match` shows none of them."""

from __future__ import annotations

from ..match import Match
from .meshes import Node
from .palette import AMBER, GLASS, SILVER, WHITE, faded
from .widgets import Label, Panel, short, show

_NEWS_LASTS = 6.0
_LEFT, _WIDTH, _SIZE = -260, 268, 15
_HEADINGS = {"Player": _LEFT + 10, "Kills": -62, "Deaths": -2}
"""Each with the edge that its column is aligned to."""


def goal_of(match: Match) -> str:
    return "The first kill wins" if match.goal == 1 else f"First to {match.goal} kills wins"


class Scoreboard:
    def __init__(self, corner: Node) -> None:
        self.node = node = corner.attach_new_node("scoreboard")
        self._backing, self._own_row = Panel(node, GLASS), Panel(node, faded(WHITE, 0.18))
        self.goal = Label(node, _LEFT + 10, 322, 17, colour=AMBER)
        self.headings, self.columns = [], []
        for index, (heading, x) in enumerate(_HEADINGS.items()):
            self.headings.append(Label(node, x, 300, 14, "right" if index else "left", SILVER))
            self.headings[-1].write(heading)
            self.columns.append(Label(node, x, 281, _SIZE, "right" if index else "left"))
        self.news = Label(node, 0, 0, 16, "right").backed()

    def show(self, match: Match | None, own_name: str) -> None:
        show(self.node, match)
        if match is None:
            return
        self.goal.write(goal_of(match))
        for index, column in enumerate(self.columns):
            column.write(*(short(str(row[index])) for row in match.table))
        height, names = self.columns[0].height, [name for name, _, _ in match.table]
        self._backing.cover(_LEFT, 285 - height, _WIDTH, height + 59)
        if own_name in names:
            row = height / len(names)
            self._own_row.cover(_LEFT, 277 - row * names.index(own_name), _WIDTH, row)

        now = match.owner.world.time
        self.news.write(*(_obituary(*death) for at, *death in match.obituaries if now - at < _NEWS_LASTS))
        self.news.node.set_z(259 - height)


def _obituary(killer: str, victim: str, weapon: str) -> str:
    what = f"{short(killer)} killed {short(victim)}" if killer else f"{short(victim)} died"
    return f"{what} ({weapon})" if weapon else what
