"""The less direct ways by which a secret could reach a client."""

import gas
from gas.lab import assert_no_leak
from tests.net.test_visibility import RULES, Vitals, parts


def assert_ben_cannot_tell(act, *secrets):
    def play(secret):
        lab = gas.Lab(rtt=0.1, visibility=RULES)
        ben, guard = lab.join("ben", parts(0, "blue")), lab.spawn("guard", parts(5, "red"))
        lab.run(0.2)
        assert ben.sees(guard)
        act(ben.server, guard.server, secret)
        lab.run(0.5)
        return lab

    assert_no_leak(play, "ben", *secrets)


def holding(cue):
    class Brand(gas.Ability):
        net = "server"

        async def activate(self):
            if cue:
                self.hold_cue(cue)
            await self.wait(9)

    return Brand


def test_a_lasting_secret_cue_is_kept_from_an_onlooker():
    def act(ben, guard, cue):
        guard.give(ability := holding(cue))
        assert guard.activate(ability)

    assert_ben_cannot_tell(act, None, "Marked.Glow")


def test_a_secret_cue_that_an_ability_holds_is_kept_from_its_owner():
    def act(ben, guard, cue):
        ben.give(ability := holding(cue))
        assert ben.activate(ability)

    assert_ben_cannot_tell(act, None, "Marked.Glow")


def test_a_secret_cue_just_before_hiding_stays_secret():
    def act(ben, guard, cue):
        guard.cue(cue)
        guard.add_tag("State.Hidden")

    assert_ben_cannot_tell(act, "Marked.Left", "Marked.Right")


def test_an_owner_is_not_sent_the_amount_of_a_secret_modifier_beside_an_open_one():
    threat = gas.Modifier(Vitals.threat, "add", gas.SetByCaller("threat"))
    rage = gas.Effect("rage", 9, modifiers=[threat, gas.Modifier(Vitals.health, "add", 5)])
    assert_ben_cannot_tell(lambda ben, guard, amount: ben.apply(rage, set_by_caller={"threat": amount}), 3, 7)


def test_the_refusal_of_an_ability_that_is_not_predicted_names_no_secret_tag():
    class Pray(gas.Ability):
        net, blocked_tags = "server", "Marked"

    lab = gas.Lab(rtt=0.1, visibility=RULES)
    ben = lab.join("ben", parts(0), [Pray])
    ben.server.add_tag("Marked")
    ben.client.on_reject((rejections := []).append)
    ben.client.activate(Pray)
    lab.settle()
    assert [(it.reason, it.detail) for it in rejections] == [("blocked_tags", "")]


def test_an_actors_id_cannot_be_worked_out_from_its_name_and_the_time():
    ids = [gas.Lab(seed=seed, visibility=RULES).spawn("ward").server.id for seed in (1, 1, 2)]
    assert ids[0] == ids[1] != ids[2]


def test_an_ability_that_ends_because_an_unseen_actor_has_gone_does_not_name_it():
    def play(name):
        class Track(gas.Ability):
            async def activate(self):
                await (self.wait_tag("State.Dead", on=quarry) if self.is_authority else self.wait(9))

        lab = gas.Lab(rtt=0.1, visibility=RULES)
        ben, quarry = lab.join("ben", parts(0), [Track]), lab.spawn(name, parts(200)).server
        ben.client.activate(Track)
        lab.run(0.3)
        assert ben.server.is_active(Track)
        quarry.despawn()
        lab.run(0.3)
        assert not ben.client.is_active(Track)
        return lab

    assert_no_leak(play, "ben", "imp", "orc")
