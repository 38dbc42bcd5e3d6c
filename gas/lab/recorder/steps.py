"""What the frames of a recording hold, and the limits on a recording's size.

The first frame names the kind of run, its code and its settings. Each step is then one frame, followed by
frames of the events that it caused. Only the settings and the calls depend on the kind of run. A scenario's
report comes last.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from types import NoneType
from typing import Any, NamedTuple, get_args

import attrs
import msgpack

from gas._base.errors import DataError, FileError
from gas._base.trace import KINDS, TraceEvent
from gas._state.codec import MALFORMED, expect, pack, unpack
from gas.lab.interception import Fate
from gas.lab.recorder.frames import Frame, FrameReader

END = pack(("end",))
_EVENTS_PER_FRAME = 256
_RECORDED_FIELDS = TraceEvent._fields.index("actor_id")
"""An id is left out, since one more spawn in the game would change every later event."""
_MAX_TEXT = 100_000
"""A report's texts are cut to this many characters, so that each fits in a frame."""

LIMITS = {
    "ticks": 1_000_000,
    "ticks of all machines together": 20_000_000,
    "events": 1_000_000,
    "actions": 1_000_000,
    "actors on all machines together": 100_000,
}
"""What any file may hold. It may hold as much again for each `_BYTES_PER_ALLOWANCE` of its size.

A real run takes more room than that, however long it is. So these only stop a small file from claiming much work.
"""
_BYTES_PER_ALLOWANCE = 10_000
MAX_CODE_ENTRIES = 256


def _named(*names: str, **renamed: str) -> Mapping[str, str]:
    return {name: name for name in names} | renamed


_ON_ACTORS = (
    "on_change",
    "watch",
    "on_effect",
    "on_tag",
    "on_event",
    "on_ability",
    "on_reject",
    "on_drop",
    "on_grant",
)
_ON_WORLDS, _ON_SCENES = (
    ("after", "on_spawn", "on_attributes", "on_despawning", "on_despawn", "on_leave_view", "on_enter_view"),
    ("on_tick", "on_level"),
)
LISTENING = frozenset(_ON_ACTORS + _ON_WORLDS + _ON_SCENES)
SETTERS = ("aim", "velocity", "weightless")
"""These are assigned to, and the rest are called."""
_PIPE = _named("send", "forge", "outage", release="_send_held", conditions="_change", clear="_clear")
METHODS: Mapping[str, Mapping[str, str]] = {
    "lab": _named(
        "restart_clock",
        "allow_events",
        "disconnect",
        "drop",
        "crash",
        "resume",
        join="add_player",
        begin="begin_level",
    ),
    "server": _named("arrive"),
    "world": _named("spawn", "give_all", "revoke_all", *_ON_WORLDS),
    "scene": _named("spawn", "restart", "replace_pawn", "possess", "travel", "part", *_ON_SCENES),
    "thing": _named(
        *("set_blocks", "place", "follow", "push", "swing", "lock", "velocity", "weightless"),
        *("launch", "jump", "follow_path", "teleport"),
        travel="_travel",
    ),
    "walker": _named("move", "go_to", "teleport", travel="_travel"),
    "mover": _named("withdraw"),
    "map": _named("launch"),
    "random": _named("random", "getrandbits", "seed"),
    "connection": _named("spawn", "receive", "lose_link", "disconnect"),
    "up": _PIPE,
    "down": _PIPE,
    "actor": _named(
        *("set_base", "add_base", "set", "add_attributes", "remove_attributes"),
        *("apply", "remove", "adjust", "add_tag", "remove_tag", "give", "give_set", "revoke"),
        *("activate", "can_activate", "cancel", "shorten_cooldown", "reset_cooldown"),
        *("press", "release", "send_event", "load", "despawn", "aim", "steer", "cue", "disconnect"),
        *_ON_ACTORS,
    ),
}
"""All that a recording can call: for each kind of target, the names in the file and those in Python."""


class Opening(NamedTuple):
    run: str
    files_and_modules: tuple[tuple[str, str], ...]
    settings: Mapping[str, Any]


class Call(NamedTuple):
    """One action from outside the game. Its arguments are encoded."""

    target: str
    machine: int
    actor: int
    method: str
    arguments: Any
    keywords: Any


class Step(NamedTuple):
    """A call or a count of ticks, with what the test's own code did meanwhile, and what came of it."""

    action: Call | int
    fates: list[tuple[int, str, int, Fate]]
    """The machine, the direction, the message's number, and what a rule chose for it."""
    reactions: list[tuple[int, int, Call]]
    """A listener's number, how often it had been called, and a call that it then made."""
    error: str | None
    event_total: int
    events: list[TraceEvent]
    """Fewer than `event_total` if the file is cut among them."""

    def frames(self) -> list[bytes]:
        kind = "ticks" if isinstance(self.action, int) else "call"
        events = [it[:_RECORDED_FIELDS] for it in self.events]
        starts = range(0, len(events), _EVENTS_PER_FRAME)
        batches = (("events", *events[start : start + _EVENTS_PER_FRAME]) for start in starts)
        return [_pack_leniently(frame) for frame in ((kind, *self[:-1]), *batches)]


@attrs.define
class Report:
    """What a scenario said of its run."""

    notes: list[tuple[float, str]] = attrs.Factory(list)
    failures: list[tuple[float, str, str, int]] = attrs.Factory(list)
    findings: list[TraceEvent] = attrs.Factory(list)
    fair_play: bool = False

    def frames(self) -> list[bytes]:
        frames = [
            *(("note", time, text[:_MAX_TEXT]) for time, text in self.notes),
            *(("failure", time, text[:_MAX_TEXT], *place) for time, text, *place in self.failures),
            *(("finding", *_finding_fields(it)) for it in self.findings),
            *[("fair_play",)] * self.fair_play,
        ]
        return [_pack_leniently(frame) for frame in frames]

    def read(self, kind: str, fields: list[Any]) -> None:
        if kind == "note":
            time, text = fields
            self.notes.append((_time(time), expect(text, str)))
        elif kind == "failure":
            self.failures.append(_placed(*fields))
        elif kind == "finding":
            time, message, file, line = _placed(*fields[:4])
            name, machine, actor = (expect(it, str) for it in fields[4:])
            detail = {"message": message, "file": file, "line": line, "at": time}
            self.findings.append(TraceEvent(time, machine, "finding", actor, name, None, False, detail))
        elif kind == "fair_play":
            self.fair_play = True
        else:
            raise DataError("a frame is of no kind that can come here")


def _finding_fields(event: TraceEvent) -> tuple[object, ...]:
    time, message, file, line = (event.detail[part] for part in ("at", "message", "file", "line"))
    return time, message[:_MAX_TEXT], file, line, event.name, event.machine, event.actor


def _placed(time: float, message: str, file: str, line: int) -> tuple[float, str, str, int]:
    return _time(time), expect(message, str), expect(file, str), _count(line)


def _time(value: object) -> float:
    time: float = expect(value, float, int)
    if not math.isfinite(time):
        raise DataError(f"a time cannot be {time}")
    return time


def is_recorded_as(event: TraceEvent, recorded: TraceEvent) -> bool:
    """Whether an event would come back from a file as that one."""
    fields, wanted = event[:_RECORDED_FIELDS], recorded[:_RECORDED_FIELDS]
    return fields == wanted or bool(unpack(_pack_leniently(fields)) == wanted)


def _pack_leniently(value: object) -> bytes:
    """Whatever a game puts in an event's detail is recorded, as text if need be."""
    return msgpack.packb(value, default=repr, unicode_errors="backslashreplace") or b""


class Budget:
    """Counts a recording against `LIMITS`. The recorder and the reader both use it, so what is written can be read."""

    def __init__(self) -> None:
        self._used = dict.fromkeys(LIMITS, 0)
        self._machines, self._actors = 1, 0

    @property
    def ticks(self) -> int:
        return self._used["ticks"]

    def spend(self, step: Step, size: int) -> None:
        """`size` is the file's, in bytes."""
        _check_event_total(step.event_total)
        used, action = self._used, step.action
        calls = [call for _, _, call in step.reactions]
        if isinstance(action, int):
            used["ticks"] += action
            used["ticks of all machines together"] += action * self._machines
        else:
            calls.append(action)
        for call in calls:
            self._machines += call.method == "join"
            self._actors += call.method in ("join", "spawn")
        used["actors on all machines together"] = self._machines * self._actors
        used["actions"] += len(calls) + len(step.fates)
        used["events"] += step.event_total
        for what, limit in LIMITS.items():
            allowed = limit * (1 + size // _BYTES_PER_ALLOWANCE)
            if used[what] > allowed:
                raise DataError(f"a recording of this size holds at most {allowed:,} {what}")


def _check_event_total(total: int) -> None:
    if total > LIMITS["events"]:
        raise DataError(f"a step holds at most {LIMITS['events']:,} events")


class Recording:
    """A file that has been checked from end to end, before any of it runs and any code is loaded."""

    def __init__(self, reader: FrameReader) -> None:
        self.reader = reader
        self.opening: Opening | None = None
        """None if the file is cut before it."""
        self.complete = False
        self.report = Report()
        """Empty unless the run was a scenario's."""
        self.names_actors = False
        """Whether it has any call that could name an actor. What a server reads from its links cannot."""
        budget = Budget()
        for offset, step in self._read(self.report):
            action = step.action
            self.names_actors |= bool(step.reactions) or not (
                isinstance(action, int) or action.target == "server"
            )
            try:
                budget.spend(step, reader.size)
            except DataError as error:
                raise FileError(reader.path, f"too long at byte {offset}: {error}") from None
        self.ticks = budget.ticks

    def __iter__(self) -> Iterator[Step]:
        return (step for _, step in self._read(Report()))

    def _read(self, report: Report) -> Iterator[tuple[int, Step]]:
        step, offset = None, 0
        for index, frame in enumerate(self.reader):
            try:
                if index == 0:
                    self.opening = _opening(frame.value)
                elif step is None:
                    step, offset = self._step(frame, report), frame.offset
                else:
                    _add_events(step, *expect(frame.value, tuple))
            except MALFORMED as error:
                cause = str(error) if isinstance(error, DataError) else "a frame has the wrong shape"
                raise self.reader.damaged(frame.offset, cause) from None
            if step is not None and len(step.events) == step.event_total:
                yield offset, step
                step = None
        if step is not None:
            yield offset, step

    def _step(self, frame: Frame, report: Report) -> Step | None:
        kind, *fields = expect(frame.value, tuple)
        if kind == "end":
            if not frame.is_last:
                raise DataError("there is more after the end of the run")
            self.complete = True
            return None
        if kind not in ("ticks", "call"):
            report.read(kind, fields)
            return None
        action, fates, reactions, error, total = fields
        _check_event_total(_count(total))
        return Step(
            _count(action) if kind == "ticks" else _call(*action),
            [_fate(*fate) for fate in fates],
            [(_count(listener), _count(turn), _call(*call)) for listener, turn, call in reactions],
            expect(error, str, NoneType),
            total,
            [],
        )


def _opening(value: object) -> Opening:
    run, code, settings = expect(value, tuple)
    if len(expect(code, tuple)) > MAX_CODE_ENTRIES:
        raise DataError(f"a recording lists at most {MAX_CODE_ENTRIES} files and modules")
    for kind, name in code:
        if kind not in ("file", "module") or not expect(name, str) or "\0" in name:
            raise DataError("its list of code holds what is neither a file nor a module")
    return Opening(expect(run, str), code, expect(settings, dict))


def _count(value: object) -> int:
    count: int = expect(value, int)
    if count < 0:
        raise DataError(f"a count cannot be {count}")
    return count


def _call(target: str, machine: int, actor: int, method: str, arguments: Any, keywords: Any) -> Call:
    if expect(method, str) not in METHODS.get(expect(target, str), ()):
        raise DataError(f"{target[:40]!r} has no action {method[:40]!r}")
    for name in expect(keywords, dict):
        expect(name, str)
    return Call(target, _count(machine), _count(actor), method, expect(arguments, tuple), keywords)


def _fate(machine: int, direction: str, number: int, fate: Fate) -> tuple[int, str, int, Fate]:
    if direction not in ("up", "down") or fate not in get_args(Fate):
        raise DataError("a message has an unknown fate")
    return _count(machine), direction, _count(number), fate


def _add_events(step: Step, kind: str, *events: Any) -> None:
    if kind != "events" or len(step.events) + len(events) > step.event_total:
        raise DataError("a step is not followed by as many events as it says")
    # A detail is printed as JSON if it differs.
    json.dumps([event[-1] for event in events])
    for fields in events:
        event = TraceEvent(*fields, actor_id=0)  # type: ignore[misc]
        expect(event.time, float)
        expect(event.key, str, NoneType)
        expect(event.predicted, bool)
        expect(event.detail, dict)
        if event.kind not in KINDS or not type(event.machine) is type(event.actor) is type(event.name) is str:
            raise DataError("an event is malformed")
        step.events.append(event)
