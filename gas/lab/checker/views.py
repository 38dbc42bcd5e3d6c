"""Whether each client is told of just the actors that it may know.

The server works that out step by step. This reads the rules afresh, for every pair of actors.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping

from gas._core.actor import Actor
from gas._core.peers import Peer
from gas._definitions.visibility import SightRule, Team, View, Visibility


def wrong_views(
    rules: Visibility | None, player: Peer, actors: list[Actor], told: Mapping[Actor, View]
) -> Iterator[tuple[Actor, str]]:
    sides = {_side(actor) for actor in actors if actor.peer is player}
    team = [actor for actor in actors if rules is not None and _side(actor) in sides]
    for actor in actors:
        allowed = _allowed(rules, player, team, actor)
        if rules is not None and View.OTHER in allowed and _is_covered(rules, actor):
            allowed.add(None)  # the game's rule may read what has changed since the last tick
        if (view := told.get(actor)) not in allowed:
            yield (
                actor,
                "not told of"
                if view is None
                else "told of"
                if allowed == {None}
                else "told the wrong view of",
            )


def _is_covered(rules: Visibility, actor: Actor) -> bool:
    return rules.rule.covers(actor.front) if isinstance(rules.rule, SightRule) else rules.rule is not None


def _allowed(rules: Visibility | None, player: Peer, team: list[Actor], actor: Actor) -> set[View | None]:
    """In the margin, either will do."""
    if actor.peer is player:
        return {View.OWNER}
    if rules is None or actor in team:
        return {View.OTHER if rules is None else View.TEAM}
    has_tag, position = _principal(actor).front.has_tag, actor.runtime.geometry.space.position
    if any(map(has_tag, rules.hidden_by)) and not any(map(has_tag, rules.revealed_by)):
        return {None}
    place = None if rules.radius is None else position(actor.front)
    if place is None or rules.radius is None:
        return {View.OTHER}
    eyes = [at for eye in team if (at := position(eye.front)) is not None and len(at) == len(place)]
    nearest = min((math.dist(at, place) for at in eyes), default=math.inf)
    return (
        {None} if nearest > rules._reach else {View.OTHER} if nearest <= rules.radius else {View.OTHER, None}
    )


def _principal(actor: Actor) -> Actor:
    scene = actor.runtime.geometry.scene
    return actor if scene is None else scene.principal(actor.front)._actor


def _side(actor: Actor) -> Hashable:
    actor = _principal(actor)
    return (actor.front.has_attributes(Team) and actor.front[Team.side]) or actor.peer
