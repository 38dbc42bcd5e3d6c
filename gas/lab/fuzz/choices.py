"""The steps that random play can choose from, read from a game's definitions. They have no time yet."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

import attrs

from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._definitions.effect import Effect, GrantedAbility
from gas._world import World
from gas.lab.scenario.actions import subject_of
from gas.lab.scenario.game import Game
from gas.lab.scenario.model import Step
from gas.lab.scenario.roster import Loadout

_MOST_SPAWNS = 3
"""To how many spawn points a pawn may be teleported. More would crowd out the server's other choices."""


class Choice(NamedTuple):
    """A step, and the step that undoes it, if there is one."""

    do: Step
    undo: Step | None = None


class AbilityChoices(NamedTuple):
    """The choices that start, stop, block or enable one ability."""

    starts: list[Choice]
    stops: list[Choice]
    """Its owner's cancel."""
    obstacles: list[Choice]
    """What the server can do to make a start fail, or to cut it short."""
    needs: list[Choice]
    """Adding the tags that it requires."""


class ActorChoices(NamedTuple):
    """What can be done by or to one actor."""

    abilities: list[AbilityChoices]
    inputs: list[Choice]
    """The rest of what its owner can do."""
    server_actions: list[Choice]
    """The rest of what the server can do."""
    pawn: Step | None = None
    """If it has a pawn: a step that names only the actor, from which steps that move it are made."""


def find_choices(game: Game, loadouts: dict[str, Loadout]) -> dict[str, ActorChoices]:
    """An actor that a level places gets only the file's own steps, since nothing else is known of it."""
    choices = {name: _ChoiceFinder(game, name, loadout).find() for name, loadout in loadouts.items()}
    for step in game.scenario.step:
        if step.actor is not None and step.actor in game.placed:
            choices.setdefault(step.actor, ActorChoices([], [], [])).server_actions.append(_repeating(step))
    levels = [level.name for level in game.levels or ()]
    if len(levels) > 1:
        first = next(iter(choices.values()))
        first.server_actions.extend(Choice(Step(at=0, travel=name)) for name in levels)
    return choices


class _ChoiceFinder:
    def __init__(self, game: Game, name: str, loadout: Loadout) -> None:
        self._game, self._name, self._loadout = game, name, loadout
        self._is_player = name in game.scenario.players
        effects = (game.catalog.find("effect", it) for it in game.catalog.names("effect"))
        self._effects = {effect: choice for effect in effects if (choice := self._applying(effect))}

    def find(self) -> ActorChoices:
        abilities = [(it, it.input) for it in self._loadout.abilities]
        granted = [grant for giver in (*self._loadout.sets, *self._effects) for grant in _grants_of(giver)]
        abilities += [(it.ability, it.input or it.ability.input) for it in granted]
        for_abilities = [self._for_ability(*it) for it in dict.fromkeys(abilities)]
        actor = ActorChoices(for_abilities, [], [*self._effects.values()])
        if any(_mentions(it, "wait_confirm", "wait_target") for it, _ in abilities):
            actor.inputs.extend(map(self._pressing, ("confirm", "cancel")))
        if self._is_player:
            bare_events = [tag for tag, payload in self._game.catalog._sendable.items() if payload is None]
            actor.inputs.extend(Choice(self._step(event=tag)) for tag in bare_events)
        # The file's own steps know what cannot be guessed: payloads, aims, and numbers set by the caller.
        for step in self._game.scenario.step:
            if self._name in (step.player, step.actor):
                choice = self._pressing(step.press) if step.press else _repeating(step)
                if subject_of(step) == "input" and step.machine is None:
                    actor.inputs.append(choice)
                elif subject_of(step) != "link":
                    actor.server_actions.append(choice)
        if self._game.levels is None or not self._game.has_pawn(self._name):
            return actor
        spawns = next(iter(self._game.levels)).spawns[:_MOST_SPAWNS]
        actor.server_actions.extend(Choice(self._step(teleport=it.at)) for it in spawns)
        return actor._replace(pawn=self._step())

    def _for_ability(self, ability: type[Ability], input: str | None) -> AbilityChoices:
        rules, name = ability._rules, ability.name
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
            elif not _mentions(ability, "event", "payload_as"):  # a made-up event has nothing in it to read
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
        return found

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


def _mentions(ability: type[Ability], *names: str) -> bool:
    """Whether the game's own methods of an ability use any of these attributes."""
    own = (vars(it).values() for it in ability.__mro__ if it not in Ability.__mro__)
    methods = (it for values in own for it in values if inspect.isfunction(it))
    return any(name in names for method in methods for name in _names(inspect.unwrap(method).__code__))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
