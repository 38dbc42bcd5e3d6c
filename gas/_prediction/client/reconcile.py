"""Taking in one message from the server.

A client never undoes anything. It keeps the server's latest state for each actor in a `Mirror`, and what it has
predicted as layers of operations, one for each open key. For each message it:

1. Closes the keys that have verdicts, and drops their layers and any that depended on them.
2. Rebuilds each changed actor in silence: the mirror's state first, and then the remaining layers over it.
3. Stops the abilities whose records are no longer there.
4. Tells listeners the net difference, and plays the server's cues that it has not played itself.

A rejection is only a layer that is dropped with nothing in the new state to take its place. A confirmation drops a
layer whose work the new state already has, so nothing changes and nobody hears of it.

It must keep these true: no game code runs until every actor in the message has been rebuilt, and each cue plays once.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from gas._base.clock import FLICKS
from gas._core.abilities.activation import Activation
from gas._core.abilities.tasks import Delay
from gas._core.actor import Actor, Replication
from gas._core.attributes.slot import Slot
from gas._core.cues.cue import Cue
from gas._core.keys import Label, Origin, Rejection
from gas._core.listeners import Listeners
from gas._core.snapshot import Audience, State
from gas._core.system import AbilitySystem
from gas._definitions.effect import Effect
from gas._prediction import messages
from gas._prediction.client.mirror import Mirror
from gas._prediction.client.predictor import ClientKey, Predictor
from gas._prediction.messages import Notice, Verdict
from gas._state.rebuild import Rebuild

_GRACE = FLICKS // 10
_WINDOWS_REMEMBERED = 64
_MOST_OUT_OF_VIEW = 16_384
"""A client is not told of a despawn out of its view. Past this many, it takes the longest unseen for despawned."""


class Update(NamedTuple):
    """One message from the server. Its state is already in the mirrors."""

    timeline: int
    ran: int
    """How many of this client's commands the server has run."""
    changed: list[Actor]
    gone: list[Actor]
    verdicts: list[Verdict]
    notices: list[Notice]
    left_view: list[Actor]
    entered_view: list[Actor]
    """Those that are back in view."""
    is_whole: bool = False
    """Whether it is the first of its connection, and so has all that there is."""


class Reconciler:
    """The whole message is applied, to every actor, before any callback runs."""

    def __init__(self, predictor: Predictor) -> None:
        self.mirrors: dict[Actor, Mirror] = {}
        self._own: dict[Actor, None] = {}
        self._predictor = predictor
        self._runtime = predictor.runtime
        self._ran = 0
        self._abandoned: set[Activation] = set()
        self._out_of_view: dict[int, Actor] = {}
        self._renewed: list[Actor] = []
        """The known actors that this message has whole."""

    def introduce(
        self,
        id: int,
        name: str,
        replication: Replication,
        audience: Audience,
        update: Update,
        spawned: list[Actor],
    ) -> Actor:
        """The message has an actor whole. It is new, or back in view, or known and now seen otherwise."""
        actors = self._runtime.actors
        actor = actors.get(id) or self._out_of_view.pop(id, None)
        if actor is not None and not actor.in_view and actor.name != name:
            update.gone.append(actor)  # its id has passed to another
            actor = None
        if actor is None:
            actor = actors.create(id, name, replication, self._predictor if audience.owner else None)
            spawned.append(actor)
        elif not actor.in_view:
            update.entered_view.append(actor)
        elif not update.is_whole:
            self._renewed.append(actor)
        actors[id], actor.in_view = actor, True
        mirror = self.mirrors.setdefault(actor, Mirror(audience))
        mirror.audience = audience
        mirror.replace(State.empty())
        self._own.update({actor: None} if audience.owner else {})
        actor.attributes.withhold(audience)
        update.changed.append(actor)
        return actor

    def apply(
        self, update: Update, spawned: list[Actor], on_spawn: Callable[[AbilitySystem], object]
    ) -> None:
        for actor in update.left_view:
            mirror = self.mirrors[actor]
            mirror.replace(mirror.confirmed._replace(effects={}, cues={}))
            update.changed.append(actor)
        decided = self._take_verdicts(update)
        if update.is_whole:
            self._abandon_lost_keys()
        rebuilds = self._rebuild_all(update, decided)
        fresh = self._count_cues(update.notices)
        self._trace_verdicts(decided)
        for actor in spawned:
            self._runtime.call("on_spawn", on_spawn, actor.front)
            actor.runtime.actors.spawned.tell(self._runtime, "on_spawn", actor.front)
        for actor in update.entered_view:
            self._tell_of_view(actor, self._runtime.actors.entered_view)
        self._note_rejected(update, decided)
        finished = self._cancel_bodies(update, decided)
        self._cancel_local_runs(decided)
        undone = self._undone(decided)
        for rebuild in rebuilds:
            rebuild.announce_values("server", undone)
        self._resume_cues([*spawned, *update.entered_view, *self._renewed], update.notices)
        self._renewed = []
        self._follow(update, fresh, decided)
        for rebuild in rebuilds:
            rebuild.announce_ends()
        _disarm_started(update.notices)
        # A copy may be waiting on an actor that is gone, and must hear of that before it is ended.
        for activation in () if update.gone else finished:
            self._finish(activation)
        for notice in fresh:
            if notice.cue.phase != "execute":
                notice.cue.target._actor.cues.sync((notice.cue.tag.key, False))
        for key, verdict in decided.items():
            if verdict.reason is not None and key.actor is not None:
                _tell(key.actor, Rejection(key.ability, verdict.reason, verdict.detail, key.name))
        for actor in update.gone:
            self._despawn(actor)
        for actor in update.left_view:
            self._lose_sight_of(actor)
        for activation in finished if update.gone else ():
            self._finish(activation)
        if update.ran != self._ran:
            self._ran = update.ran
            self._retry_held_input()
        if self._predictor.activations or self._predictor.layers.tallies:
            self._tidy_activations()
            self._tidy_tallies()

    def abandon_all(self) -> None:
        """The connection has ended, so no verdict will come, and no actor is left."""
        for key in self._predictor.open.values():
            key.trace(self._runtime, "key.reject", reason="disconnected")
        self._predictor.open.clear()
        for actor in (*self.mirrors, *self._out_of_view.values()):
            self._despawn(actor)

    def _take_verdicts(self, update: Update) -> dict[ClientKey, Verdict]:
        """Close the keys that are decided, and mark the open ones whose layers fall with them."""
        predictor = self._predictor
        decided = {predictor.open.pop(verdict.key): verdict for verdict in update.verdicts}
        for key, verdict in decided.items():
            key.advance("confirm" if verdict.reason is None else "reject")
        predictor.draws.update(
            (it.ability.name, it.draws) for it in update.notices if isinstance(it, messages.Drew)
        )
        self._drop_overtaken(update)
        self._drop_orphans()
        return decided

    def _abandon_lost_keys(self) -> None:
        """After a lost connection, tell the server not to wait for keys that were lost or never made."""
        self._abandoned.clear()  # the server may not have heard
        for activations in self._predictor.activations.values():
            for each in activations.values():
                if each.body.running and (each.body.windows or not each.mirrored):
                    self._predictor.abandon(each, until=each.body.windows if each.mirrored else 0)

    def _rebuild_all(self, update: Update, decided: dict[ClientKey, Verdict]) -> list[Rebuild]:
        predictor, runtime = self._predictor, self._runtime
        unlayered = predictor.layers.drop(update.ran, update.timeline, predictor.open)
        changed = [actor for actor in dict.fromkeys(update.changed) | unlayered if actor in self.mirrors]
        with runtime.silenced():
            rebuilds = [self._rebuild(actor, decided) for actor in changed]
        for actor in changed:
            actor.runtime.geometry.sync(actor)
        return rebuilds

    def _undone(self, decided: dict[ClientKey, Verdict]) -> set[Slot]:
        """The values whose change is a rejection's doing."""
        fallen = [key for key, verdict in decided.items() if verdict.reason is not None]
        fallen += [key for key in self._predictor.open.values() if key.state == "dropped"] if fallen else ()
        return {slot for key in fallen for slot in key.slots}

    def _retry_held_input(self) -> None:
        """A held input that was refused may start its ability, now that the server has answered."""
        for actor in tuple(self._own):
            if actor.abilities.waiting:
                actor.abilities.retry()

    def _drop_overtaken(self, update: Update) -> None:
        """The state in this message has what these windows did, so their layers would count it twice."""
        for key in self._predictor.open.values():
            if key.reacts_at is not None and key.reacts_at <= update.timeline:
                key.advance("drop")
        for notice in update.notices:
            if isinstance(notice, messages.RanKeyless):
                for key in self._predictor.open.values():
                    if key.actor is notice.actor and key.label == Label(*notice.origin, notice.ordinal):
                        key.advance("drop")

    def _drop_orphans(self) -> None:
        """A key falls with its activation, or with the key that it follows. It still gets a verdict of its own."""
        open_keys = self._predictor.open
        for key in open_keys.values():
            if key.follows is not None and key.follows.state in ("dropped", "rejected"):
                key.advance("drop")
            elif key.parent and key.actor in self.mirrors:
                running = self.mirrors[key.actor].confirmed.running
                standing = (it.key in open_keys and open_keys[it.key].state == "open" for it in key.parent)
                if not (any(standing) or any(origin in running for origin in key.parent)):
                    key.advance("drop")

    def _rebuild(self, actor: Actor, decided: dict[ClientKey, Verdict]) -> Rebuild:
        runtime, mirror = self._runtime, self.mirrors[actor]
        predicted = {origin: active for key in decided for origin, active in key.handles.items()}
        activations = self._predictor.activations.setdefault(actor, {}) if mirror.confirmed.running else {}
        rebuild = mirror.restore(
            actor,
            activations,
            lambda record: predicted.get((actor, record.origin)) if record.origin else None,
        )
        if mirror.audience.owner:
            with runtime.on_clock(rebuild.clock):
                self._predictor.layers.replay(actor, rebuild.clock, runtime.world_clock.now)
        rebuild.finish(actor.changed_effects or ())
        return rebuild

    def _count_cues(self, notices: list[Notice]) -> list[messages.CuePlayed]:
        """The server's cues that this client has not played itself."""
        layers = self._predictor.layers
        return [
            notice
            for notice in notices
            if isinstance(notice, messages.CuePlayed)
            and (notice.label is None or layers.first_to_play(notice.label, notice.cue, here=False))
        ]

    def _trace_verdicts(self, decided: dict[ClientKey, Verdict]) -> None:
        if not self._runtime.observers:
            return
        for key, verdict in decided.items():
            tally = self._predictor.layers.tallies.get(key.label, {})
            unplayed = [
                str(self._runtime.tag(tag))
                for (phase, tag, _), (here, there) in tally.items()
                if phase == "execute"
                for _ in range(here - there)
            ]
            detail: dict[str, object] = {"owner_only": unplayed} if unplayed else {}
            if verdict.reason is None:
                key.trace(self._runtime, "key.confirm", **detail)
            else:
                key.trace(self._runtime, "key.reject", reason=verdict.reason, detail=verdict.detail, **detail)

    def _note_rejected(self, update: Update, decided: dict[ClientKey, Verdict]) -> None:
        """Tell the activations that fall with a rejected key, even those that have ended here already."""
        for key, verdict in decided.items():
            if verdict.reason is not None:
                begun = {it[:2] for it in update.notices if isinstance(it, messages.Started)}
                cancelled = {it[:2] for it in update.notices if isinstance(it, messages.WasCancelled)}
                for each in (*key.started, *filter(None, [key.owner])):
                    runs_on_server = each is key.owner or (each.actor, each.id) in begun
                    if (each.actor, each.id) in cancelled or not runs_on_server:
                        each.body.note_rejected()
                for each in key.local_runs:
                    each.body.note_rejected()

    def _cancel_bodies(self, update: Update, decided: dict[ClientKey, Verdict]) -> list[Activation]:
        """A body whose record has gone is over. Those that ended normally are left to hear the news first."""
        finished = []
        for actor, activations in tuple(self._predictor.activations.items()):
            for each in reversed(tuple(activations.values())):
                if each.body.running and not each.present:
                    why = "despawned" if actor in update.gone else self._why_cancelled(each, update, decided)
                    if why is None:
                        finished.append(each)
                    else:
                        each.end(cancelled=True, reason=why)
        return finished

    def _cancel_local_runs(self, decided: dict[ClientKey, Verdict]) -> None:
        """A local ability falls with the rejected key that set it off, or that gave it a tag which it requires."""
        for key, verdict in decided.items():
            if verdict.reason is not None and key.actor is not None:
                abilities, tags = key.actor.abilities, key.actor.tags
                unfounded = [
                    it for it in abilities.active if it.local and tags.lacking(it.rules.required_tags)
                ]
                abilities.end_all([*key.local_runs, *unfounded], f"rejected: {verdict.reason}")

    def _finish(self, activation: Activation) -> None:
        """The server's copy has ended normally. If the client's wait ends within 100 ms, let the ability finish."""
        task, clock = activation.body.fiber.task if activation.body.fiber else None, self._runtime.clock
        due = task.due if isinstance(task, Delay) else None
        if due is not None and due <= clock.now + _GRACE:
            clock.at(due, activation.end, False)
        else:
            activation.actor.runtime.report_run("cut_off", activation)
            activation.end(cancelled=False)

    def _why_cancelled(
        self, activation: Activation, update: Update, decided: dict[ClientKey, Verdict]
    ) -> str | None:
        started = False
        for notice in update.notices:
            if isinstance(notice, messages.WasCancelled) and _is_about(notice, activation):
                return notice.reason or "cancelled by the server"
            started |= isinstance(notice, messages.Started) and _is_about(notice, activation)
        for key, verdict in decided.items():
            if activation in key.started and not started:
                if verdict.reason is not None:
                    return f"rejected: {verdict.reason}"
                is_start = key.owner is None and not key.parent and key.ability is not None
                asked_for = is_start and key.started[0] is activation
                return None if asked_for else "the server did not start it"
        if activation.id.key in self._predictor.open or not activation.grant.usable:
            return "what it depended on is gone"
        return None

    def _resume_cues(self, spawned: list[Actor], notices: list[Notice]) -> None:
        """What was already running when this client first heard of an actor has no opening burst."""
        for actor in spawned:
            cues = (notice.cue for notice in notices if isinstance(notice, messages.CuePlayed))
            added = {cue.tag.key for cue in cues if cue.target is actor.front and cue.phase == "add"}
            for (key, _), holders in tuple(actor.cues.holders.items()):
                if key not in added:
                    actor.cues.resume(holders[0])

    def _follow(
        self, update: Update, fresh: list[messages.CuePlayed], decided: dict[ClientKey, Verdict]
    ) -> None:
        """Go through the notices in the server's order."""
        predictor, notices = self._predictor, update.notices
        unplayed = {id(notice) for notice in fresh}
        last_add = {_place(notice.cue): notice for notice in fresh if notice.cue.phase == "add"}
        followers = []
        for notice in notices:
            if not self.mirrors:
                return  # a listener has ended the connection
            if isinstance(notice, messages.CuePlayed):
                if id(notice) in unplayed:
                    if last_add.get(_place(notice.cue)) is notice:
                        del last_add[_place(notice.cue)]
                    _play(notice.cue, added_again=_place(notice.cue) in last_add)
            elif isinstance(notice, messages.Started):
                if not any(_is_about(notice, each) for key in decided for each in key.started):
                    followers.append(self._start_copy(notice))
            elif isinstance(notice, messages.Heard):
                news = predictor.layers.first_to_hear(notice.label, notice.origin, notice.event, here=False)
                if news and (each := self._named_by(notice)) is not None and each.body.running:
                    each.hear(notice.event, from_server=True)
            elif isinstance(notice, messages.WasCancelled):
                for each in followers:
                    if each is not None and _is_about(notice, each):
                        each.end(cancelled=True, reason=notice.reason)
            elif isinstance(notice, messages.RanKeyless):
                self._catch_up(notice, update.is_whole)
            elif isinstance(notice, messages.Ahead):
                self._hold_back(notice)
            elif isinstance(notice, messages.Refused):
                _tell(notice.actor, Rejection(notice.ability, notice.reason, notice.detail, None))
        for each in followers:
            if each is not None and not each.present:
                self._finish(each)

    def _catch_up(self, notice: messages.RanKeyless, was_away: bool) -> None:
        """The server ran a window that the client never opened. Count it here too, so that later keys match."""
        each = self._named_by(notice)
        if each is not None and each.body.fiber and (was_away or not isinstance(each.body.fiber.task, Delay)):
            each.body.windows = max(each.body.windows, notice.ordinal)

    def _hold_back(self, notice: messages.Ahead) -> None:
        """Lengthen the copy's next wait. The keys that it makes until then are early too, which is no news."""
        each = self._named_by(notice)
        if each is not None and not each.body.pause and notice.ordinal > each.body.paused_after:
            each.body.pause = notice.flicks

    def _named_by(self, notice: messages.RanKeyless | messages.Ahead | messages.Heard) -> Activation | None:
        return self._predictor.activations.get(notice.actor, {}).get(notice.origin)

    def _start_copy(self, notice: messages.Started) -> Activation | None:
        actor = notice.actor
        activations = self._predictor.activations.setdefault(actor, {})
        activation = activations.get(notice.origin)
        if activation is None:
            # It is over already on the server. The copy still runs up to its first wait.
            grant = actor.abilities.numbered(notice.origin.definition, notice.grant)
            if grant is None:
                return None
            activation = activations[notice.origin] = Activation(grant)
            activation.id = notice.origin
        if not activation.body.running:  # one that outlasted a lost connection goes on
            self._runtime.call(activation.rules.name, activation.follow, notice.event)
        return activation

    def _lose_sight_of(self, actor: Actor) -> None:
        runtime = self._runtime
        if self.mirrors.pop(actor, None) is not None:  # unless a listener has ended the connection
            self._out_of_view[actor.id], actor.in_view = runtime.actors.pop(actor.id), False
            self._tell_of_view(actor, runtime.actors.left_view)
            runtime.geometry.remove(actor)
            if len(self._out_of_view) > _MOST_OUT_OF_VIEW:
                self._despawn(next(iter(self._out_of_view.values())))

    def _tell_of_view(self, actor: Actor, listeners: Listeners) -> None:
        if self._runtime.observers and not actor.is_a_missile:
            self._runtime.emit("view.enter" if actor.in_view else "view.leave", actor, actor.name)
        listeners.tell(self._runtime, "a change of view", actor.front)

    def _despawn(self, actor: Actor) -> None:
        if actor.alive and not actor.in_view:
            self._out_of_view.pop(actor.id, None)
            actor.runtime.actors.despawn(actor)
        elif self.mirrors.pop(actor, None) is not None:
            self._own.pop(actor, None)
            self._abandoned.difference_update(self._predictor.activations.pop(actor, {}).values())
            actor.runtime.actors.despawn(actor)
            self._predictor.layers.forget(actor)

    def _tidy_activations(self) -> None:
        """Forget what can no longer be heard of, and tell the server of copies that are over."""
        predictor = self._predictor
        for actor, activations in predictor.activations.items():
            running = self.mirrors[actor].confirmed.running
            for origin, each in tuple(activations.items()):
                known_to_server = origin in running or origin.key in predictor.open
                if not (each.body.running or each.present or known_to_server):
                    del activations[origin]
                    self._abandoned.discard(each)
                elif each.present and not each.body.running and each.rules.net != "server":
                    if each not in self._abandoned:
                        self._abandoned.add(each)
                        each.actor.runtime.report_run("came_back", each)
                        predictor.abandon(each)

    def _tidy_tallies(self) -> None:
        predictor = self._predictor
        # For each origin that may yet play a cue, the ordinal before which none can be matched any more.
        alive: dict[Origin, int] = {}
        for activations in predictor.activations.values():
            for origin, each in activations.items():
                if each.body.running or origin.key in predictor.open:
                    alive[origin] = each.body.windows - _WINDOWS_REMEMBERED
        has_periods = any(isinstance(label.definition, Effect) for label in predictor.layers.tallies)
        for actor in self._own if has_periods else ():
            origins = [record.origin for record in self.mirrors[actor].confirmed.effects.values()]
            origins += [active.origin for active in actor.effects.active]
            alive.update((origin, 0) for origin in origins if origin)
        open_labels = {key.label for key in predictor.open.values()}
        for label in tuple(predictor.layers.tallies):
            recent = label.origin in alive and (not label.ordinal or label.ordinal >= alive[label.origin])
            if not (recent or label in open_labels or label.key in predictor.open):
                del predictor.layers.tallies[label]


def _is_about(notice: messages.Started | messages.WasCancelled, activation: Activation) -> bool:
    return notice.actor is activation.actor and notice.origin == activation.id


def _disarm_started(notices: list[Notice]) -> None:
    """A passive that the server has started is no longer due, unless it was cancelled too."""
    cancelled = [it[:2] for it in notices if isinstance(it, messages.WasCancelled)]
    for it in notices:
        if isinstance(it, messages.Started) and it[:2] not in cancelled:
            if (grant := it.actor.abilities.numbered(it.origin.definition, it.grant)) is not None:
                grant.armed = False


def _place(cue: Cue) -> tuple[int, str]:
    return (cue.target.id, cue.tag.key)


def _play(cue: Cue, added_again: bool) -> None:
    player, place = cue.target._actor.cues, (cue.tag.key, False)
    if cue.phase == "execute":
        player.play(cue, {})
    elif cue.phase != "remove":
        player.start(cue)
    elif added_again or place not in player.holders:  # otherwise a prediction still holds it
        player.stop(place)


def _tell(actor: Actor, rejection: Rejection) -> None:
    if actor.rejections:
        actor.rejections.tell(actor.runtime, "a rejection", rejection)
