"""One player's game in each place that she can play it, so that one test proves a feature in all three."""

import gas

PLACES = ("alone", "host", "client")


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0)
    mana = gas.Attribute(100)
    stamina = gas.Attribute(100, min=20)
    armor = gas.Attribute(0)
    recharge = gas.Attribute(1)
    shells = gas.Replicated(2)


def spend(amount, attribute=Vitals.mana):
    return gas.Effect(f"spend {amount} {attribute}", modifiers=[gas.Modifier(attribute, "add", -amount)])


def cooldown(seconds, tag="Cooldown.Spell"):
    return gas.Effect(f"{tag} for {seconds}", duration=seconds, granted_tags=[tag])


class Game:
    """`hero` is the actor where she is played, and `server` the same actor on the authority."""

    def __init__(self, place):
        self.place = place
        self.remote = place == "client"
        self.lab = None
        self.notes = []
        """What the abilities on her machine noted."""
        self.server_notes = []
        self._diverges = False

    def start(self, *abilities, attributes=(Vitals,), sendable=None, **options):
        if self.place == "alone":
            self.world = gas.World(trace=True, **options)
            self.hero = self.server = self.world.spawn("hero", attributes, abilities)
            self.trace, self.machine = self.world.trace, "world"
        else:
            link = {"rtt": 0.2} if self.remote else {"host": "hero"}
            self.lab = gas.Lab(sendable=sendable, **link, **options)
            self.player = self.lab.join("hero", attributes, abilities)
            self.hero, self.server = self.player.client, self.player.server
            self.trace, self.machine, self.world = self.lab.trace, self.player.machine, self.player.world
        return self.hero

    def spawn(self, name, *attributes):
        """Another actor, as the authority has it."""
        if self.lab is None:
            return self.world.spawn(name, attributes or [Vitals])
        return self.lab.spawn(name, attributes or [Vitals]).server

    def here(self, actor):
        """The same actor on her machine."""
        return next(each for each in self.world.actors if each.id == actor.id)

    def run(self, seconds):
        if self.lab is None:
            self.world.advance(seconds)
        else:
            self.lab.run(seconds)

    def settle(self):
        if self.remote:
            self.lab.settle()

    def note(self, ability, what):
        """Called by an ability. Both of its copies must come to note the same things."""
        if ability.is_local:
            self.notes.append(what)
        if ability.is_authority:
            self.server_notes.append(what)

    def story(self, ability):
        """The ability's starts, commits, ends, cancels and failures on her machine."""
        events = self.trace.select(machine=self.machine, actor="hero", name=ability.name)
        return [event.kind.removeprefix("ability.") for event in events if event.kind.startswith("ability.")]

    def rejections(self):
        return [event.detail["reason"] for event in self.trace.select(machine="hero", kind="key.reject")]

    def timers(self):
        """No public name shows a timer that does nothing, so this reads the clocks."""
        clocks = {self.hero.world._clock, self.server.world._clock}
        if self.remote:
            clocks.add(self.server._actor.peer.clock)
        return sum(clock.pending for clock in clocks)

    def diverges(self):
        """The test means her machine and the server to do different things. They must still end alike."""
        self._diverges = True

    def check_prediction(self):
        if not self.remote or self.lab is None:
            return
        self.lab.run(5.5)
        self.lab.settle()
        assert _state(self.hero) == _state(self.server), "the server disagrees"
        if self._diverges:
            return
        assert self.rejections() == [], "a key was rejected"
        assert self.notes == self.server_notes, "the two copies of an ability did different things"
        there = self._changes("server")
        for subject, changes in self._changes("hero").items():
            rest = iter(there.get(subject, ()))
            assert all(change in rest for change in changes), (
                f"{subject} flickered: {changes} here, and {there.get(subject)} on the server"
            )

    def _changes(self, machine):
        changes = {}
        for event in self.trace.select(machine=machine):
            family = event.kind.partition(".")[0]
            if family != "key" and event.kind != "ability.fail":
                change = (event.kind, event.detail.get("new"))
                changes.setdefault((event.actor, family, event.name), []).append(change)
        return changes


def _state(system):
    if not system.alive:
        return "despawned"
    members = (Vitals.health, Vitals.mana, Vitals.stamina, Vitals.armor, Vitals.recharge, Vitals.shells)
    return {
        "values": [system[each] for each in members] if system.has_attributes(Vitals) else None,
        "tags": {tag: system.tag_count(tag) for tag in system.tags},
        "effects": sorted((active.effect.name, active.stacks) for active in system.effects()),
        "abilities": {ability.name: system.is_active(ability) for ability in system.abilities},
    }


def play(place):
    """The body of the `game` fixture."""
    game = Game(place)
    yield game
    game.check_prediction()
