"""What the server tells each client of, and which one-shot cues it therefore owed that client.

The trace cannot say this. The server decides at the end of each tick, and a client hears of it a trip later.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gas._base.trace import TraceEvent
from gas._core.actor import Actor
from gas._core.listeners import Subscription
from gas._core.snapshot import Audience
from gas._definitions.effect import Effect
from gas._definitions.visibility import Secrets, View
from gas.lab.links import LabLink
from gas.net import Server
from gas.net.replica import audience_of
from gas.net.secrets import is_secret


def is_one_shot(event: TraceEvent) -> bool:
    return event.kind == "cue.execute" and not event.detail.get("local")


class Told(NamedTuple):
    """How much of one actor a client is told."""

    audience: Audience
    secrets: Secrets

    def of_tags(self, *tags: str) -> bool:
        return not any(is_secret(tag, self.secrets) for tag in tags)

    def of_effect(self, effect: Effect) -> bool:
        """Whether it is sent whole."""
        return (
            self.audience.effects
            and effect.name not in self.secrets.effects
            and self.of_tags(*effect.tags, *effect.granted_tags)
            and self.secrets.members.isdisjoint(each.attribute for each in effect.modifiers)
        )


class _Cue(NamedTuple):
    tag: str
    views: dict[LabLink, View | Actor | Literal["unknown"] | None]
    """Each link's view of its actor, at the end of the tick.

    One that has despawned in that tick is there itself, since the server has forgotten who saw it. Of one that has just
    hidden it is unknown, since the cue is sent only if it came first.
    """


class Sightings:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._events: Sequence[TraceEvent] = ()
        runtime, rules = server.world._runtime, server.game.visibility
        self.secrets = {
            view: Secrets() if rules is None else rules._secrets_from(view, runtime.key_of) for view in View
        }
        self._cues: dict[int, _Cue] = {}
        """By their positions in the trace."""
        self._read = 0
        self._despawned: dict[int, Actor] = {}
        """In this tick, by id."""

    def watch(self, events: Sequence[TraceEvent]) -> None:
        """Keep account of the cues in this trace. Call it before the server has any actor."""
        self._events, runtime = events, self._server.world._runtime
        Subscription(runtime, runtime.actors.despawned, lambda it: self._despawned.update({it.id: it._actor}))

    def told(self, actor: Actor, link: LabLink) -> Told | None:
        """None if the rules keep the actor out of that client's view."""
        if self._server.game.visibility is None:
            view: View | None = _without_teams(actor, link)
        else:
            view = self._view(actor, link) if actor.alive else _view_at_despawn(actor, link)
        if view is None:
            return None
        secrets = self.secrets[view]
        return Told(audience_of(actor.replication, view)._replace(secrets=secrets.members), secrets)

    def end_tick(self, links: list[LabLink]) -> None:
        """The server has just sent this tick's messages."""
        events = self._events
        if len(events) != self._read:
            for position, event in enumerate(events[self._read :], self._read):
                if event.kind == "cue.execute" and event.machine == "server" and is_one_shot(event):
                    id = event.actor_id
                    if actor := self._server.world._runtime.actors.get(id) or self._despawned.get(id):
                        views = {link: self._view_of_cue(actor, link) for link in links}
                        self._cues[position] = _Cue(event.name, views)
            self._read = len(events)
        if self._despawned:
            self._despawned.clear()

    def owed(self, position: int, link: LabLink) -> bool | None:
        """Whether the server's one-shot cue at this position of the trace was for that client. None is unknown."""
        if (cue := self._cues.get(position)) is None or (view := cue.views.get(link, "unknown")) == "unknown":
            return None
        if not isinstance(view, Actor):
            return view is not None and not is_secret(cue.tag, self.secrets[view])
        # The client may yet hear of the despawn, or have been on its team.
        told = self.told(view, link)
        return True if told is not None and told.of_tags(cue.tag) and view.id in link.seen else None

    def _view_of_cue(self, actor: Actor, link: LabLink) -> View | Actor | Literal["unknown"] | None:
        view = self._view(actor, link) if actor.alive else actor
        timeline, now = link.timeline, actor.runtime.clock.now
        has_just_left = view is None and timeline is not None and timeline.was_shown(actor, now - 1)
        return "unknown" if has_just_left and self._server._replicator._sight.is_hidden(actor) else view

    def _view(self, actor: Actor, link: LabLink) -> View | None:
        viewer = self._server._replicator.viewers.get(link.timeline)  # type: ignore[arg-type]
        replica = None if viewer is None else viewer.known.get(actor)
        return None if replica is None else replica.view


def _without_teams(actor: Actor, link: LabLink) -> View:
    return View.OWNER if actor.peer is not None and actor.peer is link.timeline else View.OTHER


def _view_at_despawn(actor: Actor, link: LabLink) -> View | None:
    """A client is told of a despawn only if it saw the actor then."""
    copy = link.seen.get(actor.id)
    return _without_teams(actor, link) if copy is not None and copy.in_view and not copy.alive else None
