"""A trace drawn as text, with a lane for each machine."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from gas._base.trace import Trace, TraceEvent
from gas.lab.blame import blame
from gas.lab.lives import notes_in
from gas.lab.namesakes import Labels
from gas.lab.unseen import Unseen, unseen_in
from gas.lab.wording import Role, as_typed, describe, family, with_roles

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult

    from gas.lab.lab import Lab

Look: TypeAlias = Role | Literal["frame", "heading", "note", "out of view"]
Piece: TypeAlias = tuple[str, Look]

MIN_WIDTH, MAX_WIDTH = 40, 160
_MIN_LANE = 20
_MAX_NAMED = 3
"""How many machines a shared lane names, or actors a line, before it only counts them."""

# Each role has a mark or capitals of its own, so that a log without colour loses nothing.
_MARKS: dict[Look, str] = {
    "predicted": "? ",
    "confirmed": "= ",
    "rejected": "X ",
    "undone": "< ",
    "refused": "! ",
    "corrected": "~ ",
    "finding": "! ",
    "out of view": "/ ",
}
_STYLES: dict[Look, str] = {
    "predicted": "yellow",
    "confirmed": "bold green",
    "rejected": "bold reverse red",
    "undone": "bold magenta",
    "refused": "red",
    "corrected": "bold red",
    "finding": "bold red",
    "frame": "dim",
    "heading": "bold",
    "note": "cyan",
    "out of view": "dim italic",
}


class Note(NamedTuple):
    """A remark that runs across the lanes, ahead of the events of its moment."""

    time: float
    text: str


class Failure(NamedTuple):
    """Something that fails a run. `file` is "" and `line` is 0 if they are unknown."""

    time: float
    message: str
    file: str = ""
    line: int = 0


def failure_of(error: BaseException, time: float) -> Failure:
    """An exception, at the line of the game's code that raised it."""
    blamed = blame(error, "")
    message = "\n".join([blamed.cause, *getattr(error, "__notes__", ())])
    return Failure(time, message, blamed.path, blamed.line or 0)


def draw_timeline(run: Lab | Iterable[TraceEvent], *, width: int = 100, ascii_only: bool = False) -> str:
    """Return the timeline of a lab, a trace or some events as plain text, with a column for each machine."""
    return Timeline(run if isinstance(run, Iterable) else run.trace).text(width, ascii_only=ascii_only)


def in_lane_order(known: Iterable[str], events: Sequence[TraceEvent]) -> list[str]:
    """The known machines and those in the events: those that predict, then the server, then the rest."""
    predicting = {event.machine for event in events if event.predicted}
    return sorted(
        dict.fromkeys([*known, *(event.machine for event in events)]),
        key=lambda machine: 0 if machine in predicting else 1 if machine == "server" else 2,
    )


class Timeline:
    """A Rich renderable. `machines` get a lane even if nothing happened on them.

    When there are more machines than fit, the last lane is shared, and those that saw the same are merged.
    """

    def __init__(
        self,
        events: Iterable[TraceEvent],
        *,
        machines: Sequence[str] = (),
        notes: Iterable[Note] = (),
        unseen: Sequence[Unseen] | None = None,
    ) -> None:
        """`unseen` is for events that are only a part of their trace."""
        notes = [*notes, *map(Note._make, notes_in(events))]
        events = events if isinstance(events, Trace) else list(events)
        labels, unseen = Labels(events), unseen_in(events) if unseen is None else unseen
        unseen = [it._replace(actor=labels.of(it.actor, it.id)) for it in unseen]
        events = list(map(labels.on, events))
        named = {event.actor for event in events}
        unseen = [it for it in unseen if it.actor in named]
        self._machines = in_lane_order([*machines, *(it.machine for it in unseen if not it.was_seen)], events)
        self._only_actor = next(iter(named)) if len(named) == 1 else None
        self._notes = sorted(notes, key=lambda note: note.time)
        self._moments: dict[float, dict[str, list[Piece]]] = {}
        self._roles: set[Look] = set()
        missiles = {event.name for event in events if family(event.kind) == "missile"}
        volleys: dict[tuple[float, str], Counter[Piece]] = {}
        for event, role in with_roles(events):
            # The reason why a rejected ability is cancelled would only repeat the verdict above it.
            brief = role == "undone" and event.kind == "ability.cancel"
            words = describe(event._replace(detail={}) if brief else event)
            whose = "" if self._only_actor or event.actor == event.machine else f"{event.actor}: "
            text = _MARKS.get(role, "  ") + ("UNDO: " if role == "undone" else "") + whose + words
            self._roles.add(role)
            if family(event.kind) == "missile" or event.actor in missiles:
                volley = volleys.setdefault((event.time, event.machine), Counter())
                volley[text, role] += 1
                if volley[text, role] > 1:
                    continue
            self._moments.setdefault(event.time, {}).setdefault(event.machine, []).append((text, role))
        for (time, machine), volley in volleys.items():  # like missiles of one moment share a line
            cell = self._moments[time][machine]
            cell[:] = [(f"{it[0]} ({volley[it]} times)", it[1]) if volley[it] > 1 else it for it in cell]
        self._mark_unseen(unseen, events)

    def _mark_unseen(self, spans: list[Unseen], events: list[TraceEvent]) -> None:
        """A client's lane says that an actor is out of its view once, at the first of its events that it misses."""
        times: dict[str, list[float]] = {}
        for event in sorted(events, key=lambda it: it.time) if spans else ():
            if family(event.kind) != "view":
                times.setdefault(event.actor, []).append(event.time)
        groups: dict[tuple[float, str, bool], dict[str, None]] = {}
        for span in spans:
            busy = times.get(span.actor, [])
            # At the moment that an actor leaves the view, an event says so.
            first = (bisect_right if span.was_seen else bisect_left)(busy, span.start)
            if first < len(busy) and busy[first] < span.end:
                groups.setdefault((busy[first], span.machine, span.was_seen), {})[span.actor] = None
        for (time, machine, was_seen), actors in groups.items():
            words = f"{_some(list(actors))} {'out of view' if was_seen else 'not yet in view'}"
            self._moments[time].setdefault(machine, []).append((_MARKS["out of view"] + words, "out of view"))
            self._roles.add("out of view")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        from rich.segment import Segment

        styles = {look: console.get_style(style) for look, style in _STYLES.items()}
        for line in self.lines(options.max_width, options.ascii_only):
            yield from (Segment(text, styles.get(look)) for text, look in line)
            yield Segment.line()

    def text(self, width: int = 100, *, ascii_only: bool = False) -> str:
        return "\n".join("".join(text for text, _ in line) for line in self.lines(width, ascii_only))

    def lines(self, width: int, ascii_only: bool = False) -> Iterator[list[Piece]]:
        """Each line as pieces of text, with how each should look."""
        layout = _Layout(max(MIN_WIDTH, min(MAX_WIDTH, width)), ascii_only, [*self._moments, 0.0])
        notes = deque(self._notes)
        if not self._moments:
            yield from (line for note in notes for line in layout.note(note))
            yield [("(no events)", "frame")]
            return
        lanes = self._lanes(layout.room // (_MIN_LANE + 2))
        rows = {time: [_cells(lane, seen) for lane in lanes] for time, seen in sorted(self._moments.items())}
        headings: list[list[Piece]] = [[(f"  {_heading(lane)}", "heading")] for lane in lanes]
        layout.fit([headings, *rows.values()])
        yield from layout.row("time", headings)
        for time, cells in rows.items():
            yield layout.rule()
            label = f"{time:.3f}"
            while notes and notes[0].time <= time:
                note = notes.popleft()
                yield from layout.note(note)
                label = "" if note.time == time else label
            yield from layout.row(label, cells)
        yield layout.rule()
        yield from (line for note in notes for line in layout.note(note))
        yield from layout.legend([it for it in _MARKS if it in self._roles - {"finding"}], self._only_actor)

    def _lanes(self, most: int) -> list[list[str]]:
        machines = self._machines
        if len(machines) <= most:
            return [[machine] for machine in machines]
        alone = sorted(machines, key=lambda machine: machine != "server")[: most - 1]
        return [*([it] for it in machines if it in alone), [it for it in machines if it not in alone]]


class _Layout:
    """Widths, wrapping and rules."""

    def __init__(self, width: int, ascii_only: bool, times: list[float]) -> None:
        self._ascii_only = ascii_only
        self._bar, self._dash, self._cross = "|-+" if ascii_only else "│─┼"
        self._margin = len(f"{max(times):.3f}")
        self._widths: list[int] = []
        self.room = width - self._margin

    def fit(self, rows: list[list[list[Piece]]]) -> None:
        """Give each lane what its longest text needs, and take from the widest until all fit."""
        self._widths = widths = [
            min(self.room, max(_length(self._clean(text)) for cell in lane for text, _ in cell))
            for lane in zip(*rows, strict=True)
        ]
        while sum(widths) + 2 * len(widths) > self.room:
            widths[len(widths) - 1 - widths[::-1].index(max(widths))] -= 1

    def rule(self) -> list[Piece]:
        spans = [self._margin + 1, *(width + 1 for width in self._widths)]
        return [(self._cross.join(self._dash * span for span in spans)[:-1], "frame")]

    def row(self, label: str, cells: list[list[Piece]]) -> Iterator[list[Piece]]:
        columns = [
            [(line, look) for text, look in cell for line in _wrap(self._clean(text), width, 4)]
            for cell, width in zip(cells, self._widths, strict=True)
        ]
        blank: Piece = ("", "plain")
        for pieces in zip_longest(*columns, fillvalue=blank):
            line: list[Piece] = [(label.rjust(self._margin), "heading")]
            gap = 0
            for (text, look), width in zip(pieces, self._widths, strict=True):
                line += [(" " * (gap + 1) + self._bar, "frame"), (text, look)]
                gap = width - _length(text)
            yield line
            label = ""

    def note(self, note: Note) -> Iterator[list[Piece]]:
        label = f"{note.time:.3f}"
        for text in _wrap(self._clean(" ".join(note.text.split())), self.room - 4, 0):
            yield [(label.rjust(self._margin), "heading"), (f" # {text}", "note")]
            label = ""

    def legend(self, roles: list[Look], actor: str | None) -> Iterator[list[Piece]]:
        pieces: list[Piece] = [(_MARKS[role] + role, role) for role in roles]
        if actor is not None:
            remark = self._clean(f"(every lane shows {actor})")
            pieces += [(it, "frame") for it in _wrap(remark, self.room, 0)]
        line: list[Piece] = []
        for piece in pieces:
            if line and sum(_length(text) for text, _ in [*line, piece]) + 3 > self.room + self._margin:
                yield line
                line = []
            line += [("   ", "plain"), piece] if line else [piece]
        if line:
            yield line

    def _clean(self, text: str) -> str:
        text = as_typed(text)
        return text.encode("ascii", "backslashreplace").decode() if self._ascii_only else text


def _heading(lane: list[str]) -> str:
    if len(lane) > 1:
        return f"{len(lane)} machines"
    return lane[0] if lane[0] in ("server", "world") else f"{lane[0]}'s client"


def _cells(lane: list[str], seen: dict[str, list[Piece]]) -> list[Piece]:
    if len(lane) == 1:
        return seen.get(lane[0], [])
    alike: dict[tuple[Piece, ...], list[str]] = {}
    for machine in lane:
        if machine in seen:
            alike.setdefault(tuple(seen[machine]), []).append(machine)
    cells: list[Piece] = []
    for pieces, machines in alike.items():
        cells += [(f" on {_some(machines)}:", "heading"), *pieces]
    return cells


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more


def _length(text: str) -> int:
    """In terminal cells, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrap(text: str, width: int, indent: int) -> Iterator[str]:
    """Break at a space, or else after a dot in a tag, or else anywhere."""
    while _length(text) > width:
        end = min(width, len(text))
        while _length(text[:end]) > width:
            end -= 1
        cut = text.rfind(" ", indent + 1, end + 1)
        if cut < 0 or _length(text[cut + 1 :].partition(" ")[0]) > width - indent:
            cut = text.rfind(".", max(cut, indent) + 1, end) + 1 or (cut if cut > 0 else end)
        yield text[:cut]
        text = " " * indent + text[cut:].lstrip(" ")
    yield text
