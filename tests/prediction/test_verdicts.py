import pytest

import gas
from tests.game import Fireball, Vitals, change, doing, haste, history, names, tag_history, verdicts


def test_a_right_prediction_changes_nothing_when_it_is_confirmed(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    heard = [history(alice.client, Vitals.mana), history(alice.client, Vitals.speed)]
    heard += [tag_history(alice.client, tag) for tag in ("State.Casting", "Cooldown", "State.Hasted")]

    alice.client.activate(Fireball)
    lab.run(5)

    assert verdicts(lab) == ["confirm", "confirm"]
    assert heard == [[70], [550, 500], [1, 0], [1, 0], [1, 0]]
    assert (
        names(lab, "alice", "effect.apply")
        == names(lab, "alice", "effect.remove")
        == ["fireball cooldown", "haste"]
    )
    assert names(lab, "alice", "cue.add") == names(lab, "alice", "cue.remove") == ["Cue.Haste"]


def test_a_predicted_handle_stays_valid_after_confirmation(lab):
    handles = []
    quicken = doing(lambda it: handles.append(it.owner.apply(haste)))
    alice = lab.join("alice", [Vitals], [quicken])

    alice.client.activate(quicken)
    lab.run(1)

    assert alice.client.effects() == [handles[0]]
    assert handles[0].remaining == pytest.approx(2)
    alice.server.remove(haste)
    lab.settle()
    assert not handles[0].active


def test_expiry_and_a_normal_end_need_no_word_from_the_server(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    alice.client.activate(Fireball)
    lab.run(0.3)
    alice.down.hold()

    lab.run(3.3)

    assert (alice.client.tags, alice.client.is_active(Fireball)) == ((), False)
    alice.down.release()
    lab.settle()
    assert names(lab, "alice", "tag.add") == ["State.Casting", "Cooldown.Fireball", "State.Hasted"]


def test_what_has_ended_locally_comes_back_if_the_server_gives_it_a_later_end(lab):
    quicken = doing(lambda it: it.owner.apply(haste))
    alice = lab.join("alice", [Vitals], [quicken])
    counts = tag_history(alice.client, "State.Hasted")
    alice.client.activate(quicken)

    lab.run(3.05)
    alice.server.adjust(haste, remaining=1)
    lab.run(2)

    assert counts == [1, 0, 1, 0]


@pytest.mark.gas_allow("flicker")
def test_an_ability_that_outlasts_its_owners_copy_shows_as_active_again(lab):
    class Linger(gas.Ability):
        owned_tags = "State.Busy"

        async def activate(self):
            await self.wait(2 if self.is_authority else 0.5)

    alice = lab.join("alice", abilities=[Linger])
    alice.client.activate(Linger)
    lab.run(1)
    assert alice.client.has_tag("State.Busy")
    assert alice.client.activate(Linger).reason == "already_active"


def test_a_rejection_undoes_all_that_carried_the_key_and_says_why(lab):
    class Rush(Fireball):
        async def activate(self):
            try:
                self.commit()
                self.owner.apply(haste)
                self.hold_cue("Cue.Trail")
                await self.wait(5)
            finally:
                cleaned.append(self.owner[Vitals.mana])

    cleaned, rejections, causes = [], [], []
    alice = lab.join("alice", [Vitals], [Rush])
    alice.client.on_reject(rejections.append)
    alice.client.watch(Vitals.mana, lambda it: causes.append((it.cause, it.predicted)))
    alice.server.add_tag("State.Stunned")

    alice.client.activate(Rush)
    lab.settle()

    assert (alice.client[Vitals.speed], alice.client.tags, alice.client.effects()) == (
        500,
        ("State.Stunned",),
        [],
    )
    assert sorted(names(lab, "alice", "cue.remove")) == ["Cue.Haste", "Cue.Trail"]
    assert cleaned == [100]
    assert causes == [("Vitals.mana -30", True), ("rejection", False)]
    assert rejections == [gas.Rejection(Rush, "blocked_tags", "State.Stunned", "alice:1")]


def test_news_that_comes_with_a_rejection_is_not_blamed_on_it(lab):
    alice, causes = lab.join("alice", [Vitals], [Fireball]), {}
    for attribute in (Vitals.mana, Vitals.health):
        alice.client.watch(attribute, lambda it: causes.update({it.attribute: it.cause}))
    alice.server.add_tag("State.Stunned")
    alice.client.activate(Fireball)
    lab.run(5 / 60)

    alice.server.add_base(Vitals.health, -1)
    lab.settle()

    assert causes == {Vitals.mana: "rejection", Vitals.health: "server"}


def test_a_rejection_leaves_other_predictions_standing(lab):
    sip = doing(lambda it: it.commit(), cost=change(Vitals.mana, -5), blocked_tags=())
    alice = lab.join("alice", [Vitals], [Fireball, sip])
    mana = history(alice.client, Vitals.mana)
    alice.server.add_tag("State.Stunned")

    alice.client.activate(Fireball)
    lab.run(0.05)
    alice.client.activate(sip)
    lab.settle()

    assert (mana, verdicts(lab)) == ([70, 65, 95], ["blocked_tags", "confirm"])


def test_if_the_server_confirms_something_else_its_result_replaces_the_guess(lab):
    drink = doing(lambda it: it.owner.add_base(Vitals.mana, -45 if it.is_authority else -30))
    alice = lab.join("alice", [Vitals], [drink])
    mana = history(alice.client, Vitals.mana)
    alice.client.activate(drink)
    lab.settle()
    assert (mana, verdicts(lab)) == ([70, 55], ["confirm"])


def test_a_commit_that_fails_on_the_server_rejects_its_key(lab):
    class Windup(Fireball):
        async def activate(self):
            await self.wait(0.5)
            async with self.prediction_window():
                self.commit()
            await self.wait(5)

    alice = lab.join("alice", [Vitals], [Windup])
    alice.client.activate(Windup)
    lab.run(0.5)
    alice.server.set_base(Vitals.mana, 10)
    lab.settle()

    assert (verdicts(lab), alice.client[Vitals.mana], alice.client.tags) == (["confirm", "cost"], 10, ())
    assert names(lab, "alice", "ability.cancel") == ["Windup"]


@pytest.mark.parametrize("cancel", [True, False])
def test_what_the_server_did_before_it_rejected_stands(lab, cancel):
    class Shoot(Fireball):
        async def activate(self):
            self.commit()
            self.cue("Cue.Bang")
            if self.is_authority:
                self.reject("muzzle in a wall", cancel=cancel)
            else:
                self.owner.apply(haste)
            await self.wait(5)

    alice = lab.join("alice", [Vitals], [Shoot])
    mana = history(alice.client, Vitals.mana)
    alice.client.activate(Shoot)
    lab.settle()

    assert (verdicts(lab), mana, alice.client.stacks(haste)) == (["muzzle in a wall"], [70], 0)
    assert alice.client.is_active(Shoot) == alice.server.is_active(Shoot) == (not cancel)
    assert len(lab.trace.select(machine="alice", kind="ability.cancel")) == cancel
    assert names(lab, "alice", "cue.execute") == ["Cue.Bang"]


def test_a_drain_on_the_server_combines_with_an_open_prediction(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    mana = history(alice.client, Vitals.mana)

    alice.client.activate(Fireball)
    alice.server.apply(change(Vitals.mana, -10))
    lab.run(0.15)
    assert (mana, verdicts(lab)) == ([70, 60], [])
    lab.settle()
    assert (mana, verdicts(lab)) == ([70, 60], ["confirm"])


def test_layers_are_replayed_in_order_and_run_no_game_code(lab):
    class Hooked(Vitals):
        def before_change(self, attribute, old, new):
            ran.append(("hook", self.owner.is_authority))
            return new

    def double(ability):
        ran.append(("ability", ability.is_authority))
        ability.owner.apply(stake)
        ability.owner.apply(win)

    stake = change(Vitals.mana, -30, cues="Cue.Pay")
    win = gas.Effect("double", modifiers=[gas.Modifier(Vitals.mana, "multiply", 2)])
    ran, gamble = [], doing(double)
    alice = lab.join("alice", [Hooked], [gamble])
    alice.up.hold()
    alice.client.activate(gamble)
    alice.server.set_base(Vitals.mana, 50)
    ran.clear()

    lab.run(0.2)

    assert (alice.client[Vitals.mana], ran) == (40, [])
    assert names(lab, "alice", "cue.execute") == ["Cue.Pay"]


def test_an_operation_whose_target_is_gone_does_nothing(lab):
    purge = doing(lambda it: it.owner.remove(haste))
    alice = lab.join("alice", [Vitals], [purge])
    first = alice.server.apply(haste)
    lab.settle()
    alice.up.hold()

    alice.client.activate(purge)
    alice.server.remove(first)
    alice.server.apply(haste)
    lab.run(0.2)

    assert alice.client.stacks(haste) == 1


def test_a_mispredicted_death_happens_nowhere(lab):
    class Mortal(Vitals):
        def after_change(self, change):
            if self.health == 0:
                deaths.append(self.owner)

    deaths, pact = [], doing(lambda it: it.commit(), cost=change(Vitals.health, -20))
    alice = lab.join("alice", [Mortal(health=20)], [pact])
    health = history(alice.client, Vitals.health)
    alice.server.add_tag("State.Stunned")

    alice.client.activate(pact)
    lab.settle()

    assert (health, deaths) == ([0, 20], [])


def test_a_hook_that_is_marked_safe_runs_in_the_prediction_and_only_once(lab):
    class Frail(Vitals):
        damage = gas.Attribute(0, meta=True)

        @gas.predictable
        def after_execute(self, executed):
            ran.append(self.owner.is_authority)
            self.owner.add_base(Vitals.health, -self.damage)

    wound = change(Frail.damage, 10)
    ran, hurt = [], doing(lambda it: it.owner.apply(wound))
    alice = lab.join("alice", [Frail], [hurt])
    health = history(alice.client, Vitals.health)

    alice.client.activate(hurt)
    alice.server.add_base(Vitals.health, -5)
    lab.settle()

    assert (health, ran) == ([90, 85], [False, True])


def test_a_rejection_restores_what_a_falling_maximum_took(lab):
    curse = change(Vitals.max_health, -60, duration=5)
    wither = doing(lambda it: it.owner.apply(curse))
    alice = lab.join("alice", [Vitals], [wither])
    health = history(alice.client, Vitals.health)
    alice.server.add_tag("State.Stunned")

    alice.client.activate(wither)
    lab.settle()

    assert (health, alice.client.base(Vitals.health)) == ([40, 100], 100)


@pytest.mark.parametrize("rtt", [0, 0.2])
def test_ten_predicted_payments_cost_the_same_everywhere_and_never_show_more(rtt):
    class Sprint(gas.Ability):
        cost = change(Vitals.mana, -2)

        async def activate(self):
            for _ in range(10):
                async with self.prediction_window():
                    self.commit()
                await self.wait(0.05)

    lab = gas.Lab(rtt=rtt)
    alice, bob = lab.join("alice", [Vitals], [Sprint]), lab.join("bob")
    mana = history(alice.client, Vitals.mana)
    alice.client.activate(Sprint)
    lab.run(1)

    assert mana == list(range(98, 78, -2))
    assert alice.server[Vitals.mana] == alice.seen_by(bob)[Vitals.mana] == 80


def test_the_owners_normal_end_never_cuts_the_servers_copy_short():
    class Swing(gas.Ability):
        async def activate(self):
            await self.wait(0.45)
            self.owner.world.actors[0].apply(blow)
            await self.wait(0.05)

    lab, blow = gas.Lab(rtt=0.3), change(Vitals.health, -25)
    slime, alice = lab.spawn("slime", [Vitals]), lab.join("alice", abilities=[Swing])
    alice.client.activate(Swing)
    lab.run(0.2)
    lab.set_network(rtt=0.1)
    lab.run(1)

    assert slime.server[Vitals.health] == 75


def test_a_loop_stops_on_the_client_when_the_server_ends_the_ability(lab):
    class Reload(gas.Ability):
        async def activate(self):
            while True:
                await self.wait(0.15)
                async with self.prediction_window():
                    self.owner.set(Vitals.ammo, self.owner[Vitals.ammo] + 1)

    alice = lab.join("alice", [Vitals], [Reload])
    alice.client.activate(Reload)
    lab.run(0.5)
    alice.server.cancel(Reload)
    lab.run(2)

    assert alice.client[Vitals.ammo] == alice.server[Vitals.ammo] == 32
    assert names(lab, "alice", "ability.cancel") == ["Reload"]


def test_an_exception_on_the_server_rejects_the_key_and_reaches_the_test(lab):
    broken = doing(lambda it: 1 / (not it.is_authority))
    alice = lab.join("alice", abilities=[broken])
    alice.client.activate(broken)

    with pytest.raises(ZeroDivisionError):
        lab.settle()
    lab.settle()
    assert verdicts(lab) == ["error"]


def test_an_explanation_has_a_predicted_modifier_until_it_is_rejected(lab):
    quicken = doing(lambda it: it.owner.apply(haste))
    alice = lab.join("alice", [Vitals], [quicken])
    alice.server.add_tag("State.Stunned")

    alice.client.activate(quicken)
    assert "multiply 1.1 from haste (alice)" in str(alice.client.explain(Vitals.speed))

    lab.settle()
    assert "haste" not in str(alice.client.explain(Vitals.speed))


def test_an_inhibition_that_she_predicted_is_undone_by_a_rejection(lab):
    guard = change(Vitals.speed, 100, duration=10, cues="Cue.Guard", active_if=gas.none_of("State.Hasted"))
    quicken = doing(lambda it: it.owner.apply(haste))
    alice = lab.join("alice", [Vitals], [quicken])
    alice.server.apply(guard)
    lab.settle()
    alice.server.add_tag("State.Stunned")

    alice.client.activate(quicken)
    assert alice.client[Vitals.speed] == 550
    lab.settle()

    assert alice.client[Vitals.speed] == 600
    heard = [event.kind for event in lab.trace.select(machine="alice", name="Cue.Guard")]
    assert heard == ["cue.add", "cue.remove", "cue.add"]
