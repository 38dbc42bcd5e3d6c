"""Random effects, played by the real system and by a naive model that computes everything afresh.

The model keeps bases, loose tags and a list of instances. It has no cache, no counts, no graph and no heap,
and it shares only the definitions and the documented order of events with the real thing.
"""

import itertools
import math
from dataclasses import dataclass
from random import Random

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import gas

FRAMES = 60
"""The model's time is a whole count of frames, of which a second has this many."""


class Stats(gas.AttributeSet):
    strength = gas.Attribute(10, min=0, max=50)
    max_health = gas.Attribute(100, min=1, max=400)
    health = gas.Attribute(80, min=0, max=max_health)
    armor = gas.Attribute(5, min=-999, max=999)


ATTRIBUTES = [Stats.strength, Stats.max_health, Stats.health, Stats.armor]
TAGS = ["A", "A.X", "B", "B.X", "C.X"]
"""An effect grants only tags of a later letter than the one that inhibits it, so inhibition settles."""
EFFECTS = 5


def invent_modifier(random):
    attribute = random.choice(ATTRIBUTES)
    op = random.choice(["add", "add", "add", "multiply", "divide", "compound", "add_final", "override"])
    if op in ("multiply", "divide", "compound"):
        magnitudes = [0.5, 1.5, 2]
    else:
        magnitudes = [-20, -3, 4, 30, gas.SetByCaller("amount")]
        if attribute is not Stats.strength:
            magnitudes += [gas.FromAttribute(Stats.strength, snapshot=each) for each in (True, False, False)]
    needs = random.choice([None, *TAGS]) if attribute is Stats.armor else None
    return gas.Modifier(attribute, op, random.choice(magnitudes), target_tags=needs)


def invent_effect(random, earlier):
    def sometimes(*choices):
        return random.choice(choices) if choices and random.random() < 0.2 else None

    def query(tags):
        return sometimes(*(mode(tag) for mode in (gas.all_of, gas.none_of) for tag in tags))

    fields = {
        "modifiers": [invent_modifier(random) for _ in range(random.randrange(4))],
        "tags": random.choice(["Kind.Good", "Kind.Bad"]),
        "apply_if": query(TAGS),
        "removes": sometimes("Kind.Bad", "B"),
        "on_apply": sometimes(*earlier),
    }
    if random.random() < 0.85:
        inhibitors = random.choice([2, 4])
        fields |= {
            "duration": random.choice([0.5, 1, 2, 3, 7, gas.INFINITE]),
            "period": random.choice([None, None, None, 0.25, 0.7, 1]),
            "execute_on_apply": random.random() < 0.5,
            "on_resume": random.choice(["keep_phase", "restart", "execute"]),
            "active_if": query(TAGS[:inhibitors]) or query(TAGS[:inhibitors]),
            "remove_if": sometimes(*TAGS),
            "immune_to": sometimes("Kind.Bad", "C"),
            "on_expire": sometimes(*earlier),
            "on_remove": sometimes(*earlier),
        }
        grantable = TAGS[inhibitors:] if fields["active_if"] else TAGS
        fields["granted_tags"] = random.sample(grantable, random.randint(0, min(2, len(grantable))))
        if random.random() < 0.6:
            fields["stacking"] = gas.Stacking(
                by=random.choice(["target", "source"]),
                limit=random.randint(1, 3),
                refresh=random.random() < 0.5,
                reset_period=random.random() < 0.5,
                expiry=random.choice(["clear", "one", "refresh"]),
                overflow=sometimes(*earlier) or (),
                deny_overflow=random.random() < 0.3,
                clear_on_overflow=random.random() < 0.3,
            )
    return gas.Effect(f"effect {len(earlier)}", **{name: it for name, it in fields.items() if it is not None})


def count(held, tag):
    return sum(f"{each}.".startswith(f"{tag}.") for each in held)


def holds(query, held):
    if query is None:
        return True
    found = [count(held, tag) > 0 for tag in query.terms]
    return {"all_of": all(found), "any_of": any(found), "none_of": not any(found)}[query.mode]


def described_by(query, effect):
    return query is not None and holds(query, effect.tags + effect.granted_tags)


@dataclass(eq=False)
class Instance:
    effect: gas.Effect
    source: str
    amount: float
    snapshot: float
    stacks: int = 1
    gone: bool = False
    inhibited: bool = False
    modifying: bool = False
    tagging: bool = False
    last_strength: float = 0
    end: tuple[int, int] | None = None
    """A timer is its due frame and its order of creation."""
    tick: tuple[int, int] | None = None

    @property
    def on(self):
        return not self.gone and not self.inhibited


class Model:
    def __init__(self):
        self.now = 0
        self.order = itertools.count()
        self.bases = {attribute: attribute.default for attribute in ATTRIBUTES}
        self.witch_strength = Stats.strength.default
        self.loose = []
        self.instances = []
        self.trap = None
        """A listener that acts once: what it waits for, the value that it last saw, and what it does."""

    @property
    def present(self):
        return [each for each in self.instances if not each.gone]

    @property
    def held(self):
        return self.loose + [
            tag for each in self.instances if each.tagging for tag in each.effect.granted_tags
        ]

    def strength_of(self, source):
        return self.value(Stats.strength) if source == "hero" else self.witch_strength

    def terms(self, instance, attribute=None):
        for modifier in instance.effect.modifiers:
            if attribute not in (None, modifier.attribute) or not holds(modifier.target_tags, self.held):
                continue
            amount, op, n = modifier.magnitude, modifier.op, instance.stacks
            if isinstance(amount, gas.SetByCaller):
                amount = instance.amount
            elif isinstance(amount, gas.FromAttribute) and amount.snapshot:
                amount = instance.snapshot
            elif isinstance(amount, gas.FromAttribute):
                amount = instance.last_strength if instance.gone else self.strength_of(instance.source)
            stacked = {"multiply": 1 + n * (amount - 1), "compound": amount**n, "override": amount}
            yield modifier.attribute, op, stacked.get("multiply" if op == "divide" else op, n * amount)

    def clamp(self, attribute, value):
        ceiling = self.value(Stats.max_health) if attribute is Stats.health else attribute.max
        return max(attribute.min, min(ceiling, value))

    def value(self, attribute):
        lasting = [each for each in self.instances if each.modifying and each.effect.period is None]
        terms = [term for each in lasting for term in self.terms(each, attribute)]

        def amounts(wanted):
            return [amount for _, op, amount in terms if op == wanted]

        value = self.bases[attribute] + sum(amounts("add"))
        value *= 1 + sum(each - 1 for each in amounts("multiply"))
        value /= 1 + sum(each - 1 for each in amounts("divide")) or 1
        value = value * math.prod(amounts("compound")) + sum(amounts("add_final"))
        return self.clamp(attribute, [value, *amounts("override")][-1])

    def look(self, subject):
        if isinstance(subject, gas.Attribute):
            return self.value(subject)
        return count(self.held, subject) if subject in TAGS else None

    def tell(self, subject):
        if (
            self.trap
            and self.trap[0] == subject
            and (self.trap[1] is None or self.trap[1] != self.look(subject))
        ):
            (name, *arguments), self.trap = self.trap[2], None
            getattr(self, name)(*arguments)

    def values_changed(self):
        for attribute in ATTRIBUTES:
            self.bases[attribute] = self.clamp(attribute, self.bases[attribute])
        for attribute in ATTRIBUTES:
            self.tell(attribute)

    def tags_changed(self, changed):
        for instance in self.present:
            effect = instance.effect
            queries = [effect.active_if, effect.remove_if, *(each.target_tags for each in effect.modifiers)]
            if any(count(changed, tag) for query in queries if query for tag in query.terms):
                self.reconsider(instance)
        for tag in TAGS:
            if count(changed, tag):
                self.tell(tag)

    def reconsider(self, instance):
        effect = instance.effect
        if effect.remove_if and holds(effect.remove_if, self.held):
            self.drop(instance)
        elif not instance.gone and instance.inhibited == holds(effect.active_if, self.held):
            instance.inhibited = not instance.inhibited
            resumed = not instance.inhibited
            if resumed and effect.on_resume != "keep_phase":
                instance.tick = self.timer(effect.period)
            self.switch(instance)
            if resumed and effect.on_resume == "execute":
                self.run_period(instance)

    def switch(self, instance):
        """Modifiers come before tags, and go after them."""
        if instance.on and not instance.modifying:
            instance.modifying = True
            self.values_changed()
        if instance.on != instance.tagging:
            instance.tagging = instance.on
            self.tags_changed(instance.effect.granted_tags)
        if not instance.on and instance.modifying:
            instance.modifying = False
            self.values_changed()

    def timer(self, seconds):
        return (
            None
            if seconds in (None, gas.INFINITE)
            else (self.now + round(seconds * FRAMES), next(self.order))
        )

    def execute(self, instance):
        for attribute, op, amount in list(self.terms(instance)):
            base = self.bases[attribute]
            results = {"add": base + amount, "divide": base / (amount or 1), "override": amount}
            self.bases[attribute] = results.get(op.removesuffix("_final"), base * amount)
        self.values_changed()
        self.tell("execute")

    def run_period(self, instance):
        if instance.on and instance.effect.period:
            self.execute(instance)

    def apply(self, effect, source, amount):
        if any(each.on and described_by(each.effect.immune_to, effect) for each in self.instances):
            return "immune"
        if not holds(effect.apply_if, self.held):
            return "apply_if"
        if effect.remove_if and holds(effect.remove_if, self.held):
            return "remove_if"
        new = Instance(effect, source, amount, self.strength_of(source))
        stacking = effect.stacking
        alike = [each for each in self.present if stacking and each.effect is effect]
        instance = next((each for each in alike if stacking.by == "target" or each.source == source), new)
        if effect.duration is None:
            self.execute(new)
        elif instance is new:
            self.attach(new)
        elif not self.restack(instance, new):
            return "overflow"
        for other in self.present:
            if other is not instance and described_by(effect.removes, other.effect):
                self.drop(other)
        self.chain(new, effect.on_apply)
        return None

    def attach(self, instance):
        effect = instance.effect
        instance.inhibited = not holds(effect.active_if, self.held)
        instance.end, instance.tick = self.timer(effect.duration), self.timer(effect.period)
        self.instances.append(instance)
        self.tell("apply")
        self.switch(instance)
        if effect.execute_on_apply:
            self.run_period(instance)

    def restack(self, instance, new):
        effect, stacking = instance.effect, instance.effect.stacking
        full = instance.stacks == stacking.limit
        accepted = not (full and stacking.deny_overflow)
        if accepted:
            instance.source, instance.amount, instance.snapshot = new.source, new.amount, new.snapshot
            instance.stacks += not full
            if stacking.refresh:
                instance.end = self.timer(effect.duration)
            if stacking.reset_period:
                instance.tick = self.timer(effect.period)
            self.values_changed()
            if not full:
                self.tell("stack")
            if stacking.reset_period and effect.execute_on_apply:
                self.run_period(instance)
        if full:
            self.chain(new, stacking.overflow)
            if stacking.clear_on_overflow:
                self.drop(instance)
        return accepted

    def chain(self, instance, effects):
        for effect in effects:
            self.apply(effect, instance.source, instance.amount)

    def drop(self, instance, stacks=None, expired=False):
        if instance.gone:
            return
        if stacks and stacks < instance.stacks:
            instance.stacks -= stacks
            self.values_changed()
            self.tell("stack")
            return
        instance.gone, instance.last_strength = True, self.strength_of(instance.source)
        self.switch(instance)
        self.instances.remove(instance)
        self.tell("remove")
        self.chain(instance, instance.effect.on_expire if expired else instance.effect.on_remove)

    def remove(self, effect, stacks):
        for instance in self.present:
            if instance.effect is effect:
                self.drop(instance, stacks)

    def add_tag(self, tag):
        self.loose.append(tag)
        self.tags_changed([tag])

    def remove_tag(self, tag):
        if tag in self.loose:
            self.loose.remove(tag)
            self.tags_changed([tag])

    def set_base(self, attribute, value):
        self.bases[attribute] = value
        self.values_changed()

    def empower_witch(self, strength):
        self.witch_strength = strength
        self.values_changed()

    def advance(self, frames):
        stop = self.now + frames
        while due := {
            it: each for each in self.present for it in (each.end, each.tick) if it and it[0] <= stop
        }:
            first = min(due)
            self.now, instance = first[0], due[first]
            effect, end = instance.effect, instance.end
            if instance.tick and instance.tick[0] == self.now:
                instance.tick = self.timer(effect.period)
                self.run_period(instance)
            if first == end == instance.end and not instance.gone:
                expiry = effect.stacking.expiry if effect.stacking else "clear"
                instance.end = self.timer(effect.duration)
                if expiry != "refresh":
                    self.drop(instance, 1 if expiry == "one" else None, expired=True)
        self.now = stop


class Real:
    """The same operations, through the public API."""

    def __init__(self, trace):
        self.world = gas.World(trace=trace)
        self.witch = self.world.spawn("witch", attributes=[Stats])
        self.hero = hero = self.world.spawn("hero", attributes=[Stats])
        self.remove, self.set_base = hero.remove, hero.set_base
        self.add_tag, self.remove_tag = hero.add_tag, hero.remove_tag
        self.trap = None

    def apply(self, effect, source, amount):
        values = {"amount": amount} if amount else None
        source = self.witch if source == "witch" else None
        return self.hero.apply(effect, source, set_by_caller=values).reason

    def empower_witch(self, strength):
        self.witch.set_base(Stats.strength, strength)

    def disarm(self):
        if self.trap:
            self.trap.cancel()

    def arm(self, subject, action):
        def spring(*_):
            self.disarm()
            getattr(self, action[0])(*action[1:])

        self.disarm()
        if isinstance(subject, gas.Attribute):
            self.trap = self.hero.on_change(subject, spring)
        elif subject in TAGS:
            self.trap = self.hero.on_tag(subject, spring, every_count=True)
        else:
            self.trap = self.hero.on_effect(None, lambda change: change.kind == subject and spring())


def needs_amount(effect):
    overflow = effect.stacking.overflow if effect.stacking else ()
    further = (*effect.on_apply, *effect.on_expire, *effect.on_remove, *overflow)
    own = any(isinstance(each.magnitude, gas.SetByCaller) for each in effect.modifiers)
    return own or any(map(needs_amount, further))


numbers = st.integers(0, EFFECTS - 1)
applications = st.tuples(
    st.just("apply"), numbers, st.sampled_from(["hero", "witch"]), st.sampled_from([-10, 2, 25])
)
actions = st.one_of(
    applications,
    st.tuples(st.just("remove"), numbers, st.sampled_from([None, 1, 2])),
    st.tuples(st.sampled_from(["add_tag", "remove_tag"]), st.sampled_from(TAGS)),
    st.tuples(st.just("set_base"), st.sampled_from(ATTRIBUTES), st.integers(-10, 200)),
    st.tuples(st.just("empower_witch"), st.integers(0, 50)),
)
SUBJECTS = ["apply", "execute", "stack", "remove", *TAGS, Stats.strength, Stats.health]
STEPS = [0, 1, 6, 15, 30, 42, 60, 200]


class Game(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 2**32), trace=st.booleans())
    def invent(self, seed, trace):
        random, self.effects = Random(seed), []
        for _ in range(EFFECTS):
            self.effects.append(invent_effect(random, self.effects))
        self.model, self.real = Model(), Real(trace)
        self.brawl(seed)

    def resolve(self, action):
        name, first, *rest = action
        if name in ("apply", "remove"):
            first = self.effects[first]
        if name == "apply" and not needs_amount(first):
            rest[1] = 0  # with no values, an application can take the fastest path
        return (name, first, *rest)

    @rule(several=st.lists(applications, min_size=1, max_size=4))
    def apply(self, several):
        for action in several:
            _, *arguments = self.resolve(action)
            assert self.real.apply(*arguments) == self.model.apply(*arguments)

    @rule(action=actions)
    def act(self, action):
        name, *arguments = self.resolve(action)
        for side in (self.real, self.model):
            getattr(side, name)(*arguments)

    @rule(subject=st.sampled_from(SUBJECTS), action=actions)
    def act_from_a_listener(self, subject, action):
        self.real.arm(subject, self.resolve(action))
        self.model.trap = (subject, self.model.look(subject), self.resolve(action))

    @rule(frames=st.sampled_from(STEPS), steps=st.sampled_from([1, 2, 7]))
    def advance(self, frames, steps):
        for _ in range(steps):
            self.real.world.advance(frames / FRAMES / steps)
        self.model.advance(frames)

    @rule(elsewhere=st.booleans(), trace=st.booleans())
    def save_and_load(self, elsewhere, trace):
        self.real.disarm()
        self.model.trap = None
        witch, hero = self.real.witch.save(), self.real.hero.save()
        if elsewhere:
            self.real = Real(trace)
        self.real.witch.load(witch)
        self.real.hero.load(hero, gas.Catalog(Stats, *self.effects))

    @rule(seed=st.integers(0, 2**32))
    def brawl(self, seed):
        """Many steps for the price of one. Hypothesis favours plain runs, in which little overlaps."""
        random = Random(seed)
        for _ in range(40):
            effect = random.randrange(EFFECTS)
            application = ("apply", effect, random.choice(["hero", "witch"]), random.choice([-10, 2, 25]))
            tagging = (random.choice(["add_tag", "remove_tag", "remove_tag"]), random.choice(TAGS))
            action = random.choice([application, application, tagging, tagging, ("remove", effect, 1)])
            if random.random() < 0.2:
                self.act_from_a_listener(random.choice(SUBJECTS), action)
            else:
                self.act(action)
            if random.random() < 0.4:
                self.advance(random.choice(STEPS), random.choice([1, 2, 7]))
            if random.random() < 0.05:
                self.save_and_load(random.random() < 0.5, random.random() < 0.5)
            self.both_agree()

    @invariant()
    def both_agree(self):
        hero, model = self.real.hero, self.model
        assert [
            (it.effect, it.source.name, it.stacks, it.inhibited, it.remaining) for it in hero.effects()
        ] == [
            (
                it.effect,
                it.source,
                it.stacks,
                it.inhibited,
                (it.end[0] - model.now) / FRAMES if it.end else math.inf,
            )
            for it in model.instances
        ]
        assert [hero.tag_count(tag) for tag in TAGS] == [count(model.held, tag) for tag in TAGS]
        assert [hero.base(it) for it in ATTRIBUTES] == pytest.approx(list(model.bases.values()))
        assert [hero[it] for it in ATTRIBUTES] == pytest.approx(list(map(model.value, ATTRIBUTES)))


TestTheSystemAgreesWithANaiveModel = Game.TestCase
TestTheSystemAgreesWithANaiveModel.settings = settings(
    max_examples=100, stateful_step_count=10, derandomize=True, database=None, deadline=None
)
