"""The steps that random play can choose from, read from a game's definitions. They have no time yet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import attrs

from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.cues.cue import Vector
from gas._core.scenery import Scenery
from gas._definitions.effect import Effect, GrantedAbility
from gas._definitions.tag import Tag
from gas._world import World
from gas.lab.fuzz.ability_code import AbilityCode
from gas.lab.fuzz.aims import make_up_aims, reads_aim, starting_positions
from gas.lab.fuzz.payloads import FLOATS, make_up_payloads
from gas.lab.fuzz.rehearsal import rehearsed_loadouts
from gas.lab.fuzz.walks import PUSH_SECONDS, STICKS, make_up_walks
from gas.lab.scenario.actions import subject_of
from gas.lab.scenario.game import Game
from gas.lab.scenario.model import Step
from gas.lab.scenario.roster import Loadout

_MOST_SPAWNS = 3
"""To how many spawn points a body may be teleported. More would crowd out the server's other choices."""


class Choice(NamedTuple):
    """A step, and the step that undoes it, if there is one."""

    do: Step
    undo: Step | None = None
    varied: dict[str, Sequence[Any]] | None = None
    """Keys of `do`, each with the values from which it is drawn every time."""


class AbilityChoices(NamedTuple):
    """The choices that start, stop, block or enable one ability."""

    starts: list[Choice]
    stops: list[Choice]
    """Its owner's cancel."""
    obstacles: list[Choice]
    """What the server can do to make a start fail, or to cut it short."""
    needs: list[Choice]
    """Adding the tags that it requires."""
    aims: Sequence[Choice] = ()
    confirms: Sequence[Choice] = ()
    """The press that its targeting may wait for."""


class ActorChoices(NamedTuple):
    """What can be done by or to one actor."""

    abilities: list[AbilityChoices]
    inputs: list[Choice]
    """The rest of what its owner can do."""
    server_actions: list[Choice]
    """The rest of what the server can do."""
    pawn: Step | None = None
    """If it has a pawn: a step that names only the actor, from which steps that move it are made."""
    aims: Sequence[Choice] = ()
    """Those of all its abilities."""
    walks: Sequence[Choice] = ()
    """If it has a walker: its sticks and clicks."""
    pushes: Sequence[Choice] = ()


def find_choices(game: Game, loadouts: dict[str, Loadout]) -> dict[str, ActorChoices]:
    """An actor that a level places gets only the file's own steps, since nothing else is known of it."""
    shared, loadouts = _Shared(game), loadouts | rehearsed_loadouts(game)
    choices = {name: _ChoiceFinder(game, shared, name, it).find() for name, it in loadouts.items()}
    for step in game.scenario.step:
        if step.actor is not None and step.actor in game.placed and not (step.save or step.load):
            choices.setdefault(step.actor, ActorChoices([], [], [])).server_actions.append(_repeating(step))
    levels = game.scenery._destinations() if game.scenery else ()
    if len(levels) > 1:
        first = next(iter(choices.values()))
        first.server_actions.extend(Choice(Step(at=0, travel=name)) for name in levels)
    return choices


class _Shared:
    """What is the same for every actor, worked out once and only if it is needed."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.code: Callable[[Any], AbilityCode] = cache(AbilityCode)
        self.payloads = cache(partial(make_up_payloads, game))

    @cached_property
    def positions(self) -> dict[str, Vector]:
        return starting_positions(self._game)


class _ChoiceFinder:
    def __init__(self, game: Game, shared: _Shared, name: str, loadout: Loadout) -> None:
        self._game, self._shared, self._name, self._loadout = game, shared, name, loadout
        self._is_player = name in game.scenario.players
        effects = (game.catalog.find("effect", it) for it in game.catalog.names("effect"))
        self._effects = {effect: choice for effect in effects if (choice := self._applying(effect))}
        self._events = {Tag(tag): choice for tag in game.catalog._sendable if (choice := self._sending(tag))}

    def find(self) -> ActorChoices:
        abilities = [(it, it.input) for it in self._loadout.abilities]
        granted = [grant for giver in (*self._loadout.sets, *self._effects) for grant in _grants_of(giver)]
        abilities += [(it.ability, it.input or it.ability.input) for it in granted]
        for_abilities = [self._for_ability(*it) for it in dict.fromkeys(abilities)]
        aims = [aim for it in for_abilities for aim in it.aims]
        actor = ActorChoices(for_abilities, [], [*self._effects.values()], aims=aims)
        if any(self._shared.code(it).mentions("wait_confirm", "wait_target") for it, _ in abilities):
            actor.inputs.extend(map(self._pressing, ("confirm", "cancel")))
        if (rules := self._game.visibility) is not None:
            actor.server_actions.extend(map(self._tagging, (*rules.hidden_by, *rules.revealed_by)))
        if self._is_player:
            actor.inputs.extend(self._events.values())
        # The file's own steps know what cannot be guessed, such as numbers set by the caller.
        for step in self._game.scenario.step:
            if self._name in (step.player, step.actor) and not (step.save or step.load):
                choice = self._pressing(step.press) if step.press else _repeating(step)
                if subject_of(step) == "input" and step.machine is None:
                    actor.inputs.append(choice)
                elif subject_of(step) != "link":
                    actor.server_actions.append(choice)
        scenery = self._game.scenery
        kinds = (it if isinstance(it, type) else type(it) for it in self._loadout.attributes)
        if scenery is None or not any(issubclass(kind, scenery._body) for kind in kinds):
            return actor
        spawns = scenery._spawn_points()[:_MOST_SPAWNS]
        actor.server_actions.extend(Choice(self._step(teleport=it)) for it in spawns)
        return self._walking(actor, scenery) if scenery._noun == "map" else actor._replace(pawn=self._step())

    def _walking(self, actor: ActorChoices, map: Scenery) -> ActorChoices:
        goals, offsets = make_up_walks(map._landmarks(), [*self._shared.positions.values()])
        stick = Choice(self._step(), self._step(move=(0, 0)), {"move": STICKS})
        clicks = [Choice(self._step(), varied={"go_to": it}) for it in goals]
        push = Choice(self._step(), varied={"push": offsets, "seconds": PUSH_SECONDS})
        pushes = [push] * 3
        if (start := self._shared.positions.get(self._name)) is not None:  # anywhere else may be in a solid
            pushes.append(Choice(self._step(teleport=start)))
        return actor._replace(walks=[*[stick] * len(clicks), *clicks], pushes=pushes)

    def _for_ability(self, ability: type[Ability], input: str | None) -> AbilityChoices:
        rules, name, code = ability._rules, ability.name, self._shared.code(ability)
        found = AbilityChoices([], [], [], [self._tagging(tag) for tag in rules.required_tags])
        on_server = "server" if self._is_player else None
        if input is not None:
            found.starts.append(self._pressing(input))
        elif not (rules.triggers or rules.passive):
            machine = None if rules.client_starts else on_server
            found.starts.append(Choice(self._step(activate=name, machine=machine)))
        for trigger in rules.triggers:
            if trigger.when != "event":
                found.starts.append(self._tagging(trigger.tag))
                continue
            found.starts.extend(choice for tag, choice in self._events.items() if tag.matches(trigger.tag))
            has_payload = self._game.catalog._sendable.get(trigger.tag.key) is not None
            if not (has_payload or code.mentions("event", "payload_as")):  # a bare event has nothing to read
                found.starts.append(Choice(self._step(event=str(trigger.tag), machine=on_server)))
        if rules.client_cancels:
            found.stops.append(Choice(self._step(cancel=name)))
        if rules.net != "local":
            found.obstacles.append(Choice(self._step(cancel=name, machine=on_server)))
        found.obstacles.extend(map(self._tagging, rules.blocked_tags))
        for effect, choice in self._effects.items():
            blocks = any(tag.matches(other) for tag in effect.granted_tags for other in rules.blocked_tags)
            if blocks or effect in (*rules.cost_effects, rules.cooldown):
                found.obstacles.append(choice)
        confirms = [self._pressing("confirm")] if code.mentions("wait_target") else []
        return found._replace(aims=self._aiming(code), confirms=confirms)

    def _aiming(self, code: AbilityCode) -> list[Choice]:
        if not reads_aim(code):
            return []
        groups = make_up_aims(self._game, self._shared.positions, self._name, code)
        steps = self._game.scenario.step
        given = [it.aim for it in steps if it.aim and self._name in (it.player, it.actor)]
        return [Choice(self._step(), varied={"aim": it}) for it in (*groups, given, given) if it]

    def _sending(self, tag: str) -> Choice | None:
        """A sendable event. It is left out if no payload can be made up for it."""
        others = [name for name in self._game.scenario.all_actors if name != self._name]
        varied: dict[str, Sequence[Any]] = {
            "magnitude": [None] * len(FLOATS) + [*FLOATS],
            "target": [None] * max(1, len(others)) + others,
        }
        if (kind := self._game.catalog._sendable[tag]) is not None:
            varied["payload"] = self._shared.payloads(kind)
        return Choice(self._step(event=tag), varied=varied) if all(varied.values()) else None

    def _step(self, **keys: Any) -> Step:
        return Step(at=0, **{"player" if self._is_player else "actor": self._name}, **keys)  # type: ignore[arg-type]

    def _pressing(self, input: str) -> Choice:
        return Choice(self._step(press=input), self._step(release=input))

    def _tagging(self, tag: str) -> Choice:
        return Choice(self._step(add_tag=str(tag)), self._step(remove_tag=str(tag)))

    def _applying(self, effect: Effect) -> Choice | None:
        """An effect that needs more than a source, or attributes that this actor lacks, is left out."""
        game = self._game
        for with_source in (False, True):
            try:
                world = World(tags=game.tags, space=game.space)
                system = world.spawn(self._name, self._loadout.attributes)
                system.apply(effect, system if with_source else None)
                world.advance(min(system.remaining(effect), 1))
            except Exception:
                continue
            undo = None if effect.duration is None else self._step(remove=effect.name)
            return Choice(self._step(apply=effect.name, source=self._name if with_source else None), undo)
        return None


def _repeating(step: Step) -> Choice:
    return Choice(attrs.evolve(step, at=0, note=None))


def _grants_of(giver: AbilitySet | Effect) -> tuple[GrantedAbility, ...]:
    return giver.abilities if isinstance(giver, AbilitySet) else giver.granted_abilities
