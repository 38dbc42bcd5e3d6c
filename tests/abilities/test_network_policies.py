"""Does what each cell of the manual's table describes, and names what happened in the table's words."""

import itertools
from pathlib import Path

import pytest

import gas

PAGE = Path(__file__).parents[2] / "docs" / "multiplayer" / "network-policies.md"
NETS = ("predicted", "server_initiated", "server", "local")
SECURITIES = ("client_or_server", "server_only_execution", "server_only_termination", "server_only")
MACHINES = {
    "Host": ("single player", "listen host", "server's own actor"),
    "Server": ("dedicated server", "listen server"),
    "Owner's client": ("owner",),
    "Other client": ("other",),
}


def read_table():
    section = PAGE.read_text(encoding="utf-8").partition("## Who may start, cancel and end")[2]
    table = next(block for block in section.split("\n\n") if block.startswith("|"))
    heading, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return {(row[0], row[1]): dict(zip(heading[2:], row[2:], strict=True)) for row in rows}


TABLE = read_table()
CELLS = [
    pytest.param(net, security, machine, action, word, id=f"{net}-{security}-{machine}-{action}")
    for (net, security), row in TABLE.items()
    for column, cell in row.items()
    for machine in MACHINES[column]
    for action, word in zip(("start", "cancel", "end"), cell.split(", "), strict=True)
]


class Trial:
    """One actor with one ability. `here` is the actor on the machine on trial."""

    def __init__(self, net, security, machine, returns_here=False):
        self.bodies = bodies = []
        self.returned = False
        trial = self

        async def activate(self):
            bodies.append(self.owner)
            await self.wait(1 if returns_here and self.owner is trial.here else gas.INFINITE)
            trial.returned = True

        fields = {"net": net, "security": security, "activate": activate}
        self.spell = type("Spell", (gas.Ability,), fields)
        if machine == "single player":
            world = gas.World()
            self.here = self.owner = self.server = world.spawn("alice", abilities=[self.spell])
            self.run = world.advance
            return
        lab = gas.Lab(rtt=0.2, host={"listen host": "alice", "listen server": "bob"}.get(machine))
        bob, self.run = lab.join("bob"), lab.run
        if machine == "server's own actor":
            self.here = self.owner = self.server = lab.spawn("ogre", abilities=[self.spell]).server
            return
        alice = lab.join("alice", abilities=[self.spell], replication="full")
        self.owner, self.server = alice.client, alice.server
        self.here = {"owner": alice.client, "other": alice.seen_by(bob)}.get(machine, alice.server)

    def active(self):
        return tuple(system.is_active(self.spell) for system in (self.here, self.owner, self.server))

    def begin(self):
        assert self.owner.activate(self.spell) or self.server.activate(self.spell)
        self.run(0.5)
        assert self.owner.is_active(self.spell)

    def command(self, call, goal):
        before = self.active()
        accepted = call(self.spell)
        at_once = self.active()
        self.run(0.5)
        _, owner, server = later = self.active()
        if not accepted:
            return "no" if before == at_once == later else "refused, yet it happened"
        if owner == server == goal:
            if self.here is self.server:
                return "yes" if at_once[0] == goal else "late"
            return "predicts" if at_once[0] == goal else "asks"
        return "here only" if at_once[0] == owner == goal and not (before[2] or server) else "ignored"

    def start(self):
        word = self.command(self.here.activate, True)
        assert bool(self.bodies) == (word != "no")
        return word

    def cancel(self):
        self.begin()
        known_to_server = self.server.is_active(self.spell)
        word = self.command(self.here.cancel, False)
        return "here only" if word == "predicts" and not known_to_server else word

    def end(self):
        self.begin()
        known_to_server = self.server.is_active(self.spell)
        if self.here not in self.bodies:
            return "no body"
        for _ in range(60):
            if not self.returned:
                self.run(1 / 60)
        assert self.returned
        at_once = self.here.is_active(self.spell)
        self.run(0.5)
        _, owner, server = self.active()
        if server:
            return "body only" if at_once else "own copy"
        return "still active" if owner else "yes" if known_to_server else "here only"


@pytest.mark.parametrize(("net", "security", "machine", "action", "word"), CELLS)
def test_each_cell_of_the_manuals_table_holds(net, security, machine, action, word):
    trial = Trial(net, security, machine, returns_here=action == "end")
    assert getattr(trial, action)() == word


@pytest.mark.parametrize(("net", "security"), list(itertools.product(NETS, SECURITIES)))
def test_the_table_has_every_machine_for_every_pair_of_policies_that_can_be_defined(net, security):
    if (net, security) in TABLE:
        assert list(TABLE[net, security]) == list(MACHINES)
    else:
        with pytest.raises(gas.DefinitionError):
            Trial(net, security, "single player")


@pytest.mark.parametrize("net", NETS[:3])
def test_one_ability_starts_and_cancels_another_whatever_its_security(game, net):
    class Ward(gas.Ability):
        security = "server_only"

        async def activate(self):
            await self.wait(gas.INFINITE)

    ward = type("Ward", (Ward,), {"net": net})

    class Toggle(gas.Ability):
        async def activate(self):
            assert self.owner.cancel(ward) or self.owner.activate(ward)

    hero = game.start(ward, Toggle)
    hero.activate(Toggle)
    assert hero.is_active(ward) == (net == "predicted" or not game.remote)
    game.settle()
    assert hero.is_active(ward)
    hero.activate(Toggle)
    assert not hero.is_active(ward)


def test_a_press_does_not_start_what_only_the_server_may(game):
    class Smite(gas.Ability):
        security = "server_only"

    hero = game.start()
    game.server.give(Smite, input="smite")
    game.settle()
    assert hero.press("smite").reason == "net_policy"


def test_the_owner_hears_why_the_server_refused_what_she_asked(client):
    class Smite(gas.Ability):
        net = "server"
        blocked_tags = "State.Stunned"

    hero, reasons = client.start(Smite), []
    hero.on_reject(lambda rejection: reasons.append(rejection.reason))
    client.server.add_tag("State.Stunned")
    assert hero.activate(Smite)
    client.settle()
    assert reasons == ["blocked_tags"]
