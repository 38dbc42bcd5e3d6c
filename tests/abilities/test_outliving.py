"""Waits on an actor that goes, timers that outlast their ability, and failures that both sides share."""

import asyncio
import logging

import pytest

import gas
from tests.abilities.games import PLACES, Vitals, play, spend


@pytest.fixture(params=PLACES)
def game(request):
    yield from play(request.param)


@pytest.fixture
def client():
    yield from play("client")


async def each_change(ability, orc):
    async for _ in ability.wait_change(Vitals.health, on=orc):
        pass


WAITS = {
    "change": lambda it, orc: it.wait_change(Vitals.health, on=orc),
    "tag": lambda it, orc: it.wait_tag("State.Dead", on=orc),
    "effect": lambda it, orc: it.wait_effect("State.Burning", on=orc),
    "end": lambda it, orc: it.wait_end("Ability.Flee", on=orc),
    "loop": each_change,
    "all": lambda it, orc: it.all(it.wait_tag("State.Dead", on=orc), it.wait(60)),
    "race": lambda it, orc: it.race(it.wait_tag("State.Dead", on=orc), it.wait_tag("State.Far", on=orc)),
}
waits = pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)


def watching(game, body):
    """Start an ability that runs `body` with an orc, which is given back as the authority has it."""

    class Watch(gas.Ability):
        owned_tags = "State.Watching"

        async def activate(self):
            await body(self, next(it for it in self.owner.world.actors if it.name == "orc"))

    hero, orc = game.start(Watch), game.spawn("orc")
    hero.activate(Watch)
    game.run(0.5)
    return orc


@waits
def test_a_wait_on_an_actor_that_despawns_cancels_the_ability(game, wait):
    watching(game, wait).despawn()
    assert not game.server.has_tag("State.Watching")
    game.settle()
    assert not game.hero.has_tag("State.Watching")
    assert (
        game.trace.select(machine=game.machine, kind="ability.cancel")[0].detail["reason"]
        == "orc has despawned"
    )


@waits
def test_so_does_a_wait_on_one_that_has_despawned_already(game, wait):
    async def body(ability, orc):
        await ability.wait(1)
        await wait(ability, orc)

    watching(game, body).despawn()
    game.run(1)
    assert not game.hero.has_tag("State.Watching")
    assert not game.server.has_tag("State.Watching")


@waits
def test_the_ability_can_catch_that_and_go_on(game, wait):
    async def body(ability, orc):
        try:
            await wait(ability, orc)
        except gas.Gone:
            await ability.wait(1)
            game.note(ability, "went on")

    watching(game, body).despawn()
    game.run(2)
    assert game.notes == ["went on"]


def test_both_copies_hear_of_it_though_the_servers_returns_at_once(game):
    async def body(ability, orc):
        with pytest.raises(gas.Gone):
            await ability.wait_change(Vitals.health, on=orc)
        game.note(ability, "gone")

    watching(game, body).despawn()
    game.run(1)
    assert game.notes == game.server_notes == ["gone"]


def test_in_a_race_the_other_tasks_go_on(game):
    async def body(ability, orc):
        game.note(ability, await ability.timeout(2, ability.wait_change(Vitals.health, on=orc)))

    watching(game, body).despawn()
    game.run(1)
    assert game.hero.has_tag("State.Watching")
    game.run(1)
    assert game.notes == [None]


@pytest.mark.parametrize("wait", [WAITS["change"], each_change])
def test_a_wait_for_an_attribute_whose_set_is_removed_ends_too(game, wait):
    async def body(ability, orc):
        with pytest.raises(gas.Gone):
            await wait(ability, orc)
        game.note(ability, "gone")
        await ability.wait(1)

    watching(game, body).remove_attributes(Vitals)
    game.run(2)
    assert game.notes == ["gone"]


def test_a_loop_hears_what_came_before_the_despawn():
    world, heard = gas.World(), []
    orc = world.spawn("orc", [Vitals])

    class Watch(gas.Ability):
        async def activate(self):
            async for change in self.wait_change(Vitals.health, on=orc):
                heard.append(change.new)
                await self.wait(1)

    hero = world.spawn("hero", abilities=[Watch])
    hero.activate(Watch)
    for health in (50, 0):
        orc.set_base(Vitals.health, health)
    orc.despawn()
    world.advance(3)
    assert (heard, hero.is_active(Watch)) == ([50, 0], False)


# Timers

burn = gas.Effect("burn", duration=60)


def meteor(game, then=None, delay=0.5):
    class Meteor(gas.Ability):
        blocked_tags = "State.Stunned"
        cost = spend(60)

        async def activate(self):
            self.owner.world.after(delay, lambda: game.note(self, "landed"))
            if then is not None:
                await then(self)

    game.start(Meteor)
    return Meteor


def test_a_timer_fires_after_its_ability_has_returned(game):
    spell = meteor(game)
    game.hero.activate(spell)
    game.run(1)
    assert game.notes == game.server_notes == ["landed"]


def test_a_timer_fires_after_its_ability_was_cancelled(game):
    spell = meteor(game, lambda it: it.wait(5))
    game.hero.activate(spell)
    game.hero.cancel(spell)
    game.run(1)
    assert game.notes == game.server_notes == ["landed"]


def test_a_timer_does_not_fire_if_the_server_refuses_the_activation(client):
    spell = meteor(client)
    client.diverges()
    client.server.add_tag("State.Stunned")
    client.hero.activate(spell)
    client.run(1)
    assert (client.notes, client.server_notes, client.rejections()) == ([], [], ["blocked_tags"])


@pytest.mark.parametrize("later", [False, True], ids=["at once", "in a later window"])
def test_nor_if_the_ability_rejects_itself(game, later):
    async def reject(ability):
        if later:
            await ability.wait(0.1)
        async with ability.prediction_window():
            if ability.is_authority:
                ability.reject("no")

    spell = meteor(game, reject)
    game.diverges()
    game.hero.activate(spell)
    game.run(1)
    assert game.notes == game.server_notes == []


def test_nor_if_its_commit_fails(game):
    async def pay_twice(ability):
        ability.commit()
        ability.commit()

    spell = meteor(game, pay_twice)
    game.hero.activate(spell)
    game.run(1)
    assert game.notes == game.server_notes == []


def test_what_a_late_timer_does_is_the_casters_and_is_done_once(game):
    class Meteor(gas.Ability):
        async def activate(self):
            world = self.owner.world
            orc = next(it for it in world.actors if it.name == "orc")

            def land():
                orc.apply(burn)
                orc.add_tag("State.Flat")
                orc.on_tag("State.Up", lambda count: game.note(self, "up"))
                world.after(0.5, lambda: self.cue("Cue.Dust"))

            world.after(0.5, land)

    hero, orc = game.start(Meteor), game.spawn("orc")
    hero.activate(Meteor)
    game.run(2)
    orc.add_tag("State.Up")
    game.settle()
    assert (orc.effects(burn)[0].source, game.here(orc).tag_count("State.Flat")) == (game.server, 1)
    assert (len(game.trace.select(machine=game.machine, name="Cue.Dust")), game.notes) == (1, ["up"])
    assert game.lab is None or game.lab.check() == []


# Giving again


class Bolt(gas.Ability):
    input = "q"

    async def activate(self):
        self.owner.set_base(Vitals.armor, self.level)


def test_giving_again_keeps_what_is_not_given(game):
    hero = game.start()
    for changes, key, level in [
        ({"level": 4}, "q", 4),
        ({"input": "w"}, "w", 4),
        ({"level": 2}, "w", 2),
        ({}, "w", 2),
    ]:
        game.server.give(Bolt, **changes)
        game.server.set_base(Vitals.armor, 0)
        game.settle()
        hero.press(key)
        hero.release(key)
        assert hero[Vitals.armor] == level
        game.settle()


def test_giving_after_a_revoke_starts_afresh():
    hero = gas.World().spawn("hero", [Vitals])
    hero.give(Bolt, level=4, input="w")
    hero.revoke(Bolt)
    hero.give(Bolt)
    hero.press("q")
    assert hero[Vitals.armor] == 1


# Vetoes


class Warded(gas.AttributeSet):
    health = gas.Attribute(100)
    mana = gas.Attribute(100)

    def before_execute(self, executed):
        return None if executed.attribute is Warded.health else executed.magnitude


@pytest.mark.parametrize("timing", [{}, {"duration": 1, "period": 0.5}], ids=["instant", "periodic"])
@pytest.mark.parametrize(
    ("attributes", "magnitudes"), [(["health"], set()), (["health", "mana"], {-5}), ([], {0})]
)
def test_an_effect_that_is_wholly_vetoed_plays_no_cue(timing, attributes, magnitudes):
    heard, cues = set(), gas.CueHandlers()
    cues.on("Cue.Hit")(lambda cue: cue.phase == "execute" and heard.add(cue.magnitude))
    world = gas.World(cues=cues)
    modifiers = [gas.Modifier(getattr(Warded, it), "add", -5) for it in attributes]
    world.spawn("hero", [Warded]).apply(gas.Effect("hit", modifiers=modifiers, cues=["Cue.Hit"], **timing))
    world.advance(2)
    assert heard == magnitudes


# Running out


class Channel(gas.Ability):
    cost = spend(30)

    async def activate(self):
        while True:
            async with self.prediction_window():
                self.commit()
            await self.wait(0.25)


@pytest.mark.parametrize("late", [0, 0.6], ids=["on time", "with keys that wait"])
def test_a_channel_that_runs_dry_on_both_sides_ends_with_no_rejection(client, late):
    hero, heard = client.start(Channel), []
    hero.on_reject(heard.append)
    hero.activate(Channel)
    if late:
        client.player.up.hold()
        client.server.apply(
            gas.Effect("plod", 60, moves=True)
        )  # so that the timeline goes on, and it starts late
        client.run(late)
        client.player.up.release()
    client.run(3)
    assert (heard, hero[Vitals.mana]) == ([], 10)
    assert (hero.is_active(Channel), client.server.is_active(Channel)) == (False, False)
    assert client.lab.check(fair_play=True) == []


def test_one_that_runs_dry_on_the_server_alone_is_rejected(client):
    hero = client.start(Channel)
    client.diverges()
    hero.activate(Channel)
    client.run(0.2)
    client.server.set_base(Vitals.mana, 0)
    client.run(1)
    assert client.rejections() == ["cost"]


# asyncio's cancel


def cancel(*_):
    raise asyncio.CancelledError


class Body(gas.Ability):
    async def activate(self):
        await self.wait(0.05)
        cancel()


class Check(gas.Ability):
    can_activate = cancel


RAISERS = {
    "an ability": lambda actor: actor.activate(Body),
    "a check": lambda actor: actor.world.after(0, lambda: actor.activate(Check)),
    "a timer": lambda actor: actor.world.after(0, cancel),
    "a listener": lambda actor: (actor.on_tag("A", cancel), actor.world.after(0, lambda: actor.add_tag("A"))),
    "a cue's handler": lambda actor: actor.cue("Cue.Oops"),
}


@pytest.mark.parametrize("raiser", RAISERS.values(), ids=RAISERS)
def test_asyncios_cancel_is_logged_like_any_exception_and_the_server_goes_on(raiser, caplog):
    cues = gas.CueHandlers()
    cues.on("Cue.Oops")(cancel)
    server = gas.net.Server(gas.net.Game(gas.Catalog(Body, Check), cues=cues), seed=0, listen_host=True)
    actor = server.world.spawn("orc", abilities=[Body, Check])
    with caplog.at_level(logging.ERROR, "gas"):
        raiser(actor)
        for _ in range(10):
            server.tick()
    assert (len(caplog.records), actor.is_active(Body)) == (1, False)
    assert "CancelledError" in caplog.text
    assert "in cancel" in caplog.text
