import inspect
import json
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

import gas
from gas._core.abilities.fiber import Fiber
from gas._core.cues.player import CuePlayer
from gas._core.tags import TagCounts
from gas._prediction.client.layers import Layers
from gas._prediction.server.timeline import Timeline
from gas.lab import scenario
from gas.lab.checker import source
from tests.game import Fireball, Vitals, haste

GALLERY = Path(__file__).parents[2] / "examples" / "pitfalls"

rage = gas.Effect("rage", gas.INFINITE)


def findings_of(ability, host=None, cancel_at=None):
    lab = gas.Lab(rtt=0.2, host=host)
    alice = lab.join("alice", [Vitals], [ability])
    lab.join("bob")
    alice.client.activate(ability)
    if cancel_at is not None:
        lab.run(cancel_at)
        alice.server.cancel(ability)
    lab.run(5)
    return lab.check()


def marked_line(ability):
    lines, first = inspect.getsourcelines(ability)
    return next(first + at for at, line in enumerate(lines) if "# <-" in line)


class CommitUnlessAuthority(gas.Ability):
    cost = Fireball.cost

    async def activate(self):
        if not self.is_authority:
            self.commit()  # <-


class CommitAfterAnEarlyReturn(CommitUnlessAuthority):
    async def activate(self):
        if self.is_authority:
            return
        self.commit()  # <-


class CommitInAHelperBehindAnAlias(CommitUnlessAuthority):
    async def activate(self):
        mine = self.is_local and self.owner.alive
        if mine:
            self.pay()

    def pay(self):
        self.commit()  # <-


class CommitInALaterWindow(CommitUnlessAuthority):
    async def activate(self):
        await self.wait(0.2)
        async with self.prediction_window():
            _ = self.is_local and self.commit()  # <-


class CommitBetweenWindows(CommitUnlessAuthority):
    async def activate(self):
        await self.wait(0.2)
        if self.is_local:
            self.commit()  # <-
        await self.wait(gas.INFINITE)


class ApplyOutsideAWindow(gas.Ability):
    async def activate(self):
        await self.wait(0.2)
        if self.is_local:
            self.owner.apply(haste)  # <-


class ApplyOnTheClientAlone(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.owner.apply(haste)  # <-


class CueEarlyAndLate(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.cue("Cue.Bang")  # <-
        await self.wait(0.2)
        if self.is_authority:
            self.cue("Cue.Bang")


class CueHeldByTheClientAlone(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.hold_cue("Cue.Glow")  # <-
        await self.wait(1)


class ApplyEarlyAndLate(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.owner.apply(haste)  # <-
        await self.wait(0.5)
        if self.is_authority:
            self.owner.apply(haste)


class WaitOnTheServerAlone(gas.Ability):
    owned_tags = "State.Busy"

    async def activate(self):
        if self.is_authority:
            await self.wait(1)  # <-


class BuildAnEffect(gas.Ability):
    async def activate(self):
        self.owner.apply(gas.Effect("on the spot", 1))  # <-


class ApplyForEachSide(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.owner.apply(haste)
        if self.is_authority:
            self.owner.apply(haste)  # <-


class CommitInAWindowOfHerOwn(CommitUnlessAuthority):
    async def activate(self):
        await self.wait(0.3)
        if not self.is_authority:
            async with self.prediction_window():
                self.commit()  # <-


class CommitBehindAQuestion(CommitUnlessAuthority):
    def mine(self):
        return self.is_authority is False

    async def activate(self):
        if self.mine():
            self.commit()  # <-


class ApplyInALocalAbility(gas.Ability):
    net = "local"

    async def activate(self):
        self.owner.apply(haste)  # <-


class ApplyAfterTheServersWait(gas.Ability):
    async def activate(self):
        if self.is_authority:
            await self.wait(0.5)
        self.owner.apply(haste)  # <-


class WaitOnTheClientAlone(gas.Ability):
    async def activate(self):
        self.hold_cue("Cue.Glow")
        if self.is_local:
            await self.wait(1)  # <-


class CueAgainForTheOthers(gas.Ability):
    async def activate(self):
        self.cue("Cue.Bang")
        if self.is_authority:
            self.cue("Cue.Bang")  # <-


class TagPastAReturn(gas.Ability):
    async def activate(self):
        self.owner.add_tag("State.Busy")  # <-
        if self.owner[Vitals.mana] > 50:
            return
        self.owner.remove_tag("State.Busy")


class TagByHand(gas.Ability):
    async def activate(self):
        self.owner.add_tag("State.Busy")  # <-
        await self.wait(1)
        self.owner.remove_tag("State.Busy")


class EffectByHand(gas.Ability):
    async def activate(self):
        handle = self.owner.apply(rage)  # <-
        await self.wait(1)
        self.owner.remove(handle)


@pytest.mark.parametrize(
    ("ability", "kind", "remedy", "how"),
    [
        (CommitUnlessAuthority, "lost_commit", "on both sides", {}),
        (CommitAfterAnEarlyReturn, "lost_commit", "on both sides", {}),
        (CommitInAHelperBehindAnAlias, "lost_commit", "on both sides", {}),
        (CommitInALaterWindow, "lost_commit", "on both sides", {}),
        (CommitBetweenWindows, "lost_commit", "on both sides", {}),
        (ApplyOutsideAWindow, "client_only", "inside a window", {}),
        (ApplyOnTheClientAlone, "client_only", "on both sides", {}),
        (CueEarlyAndLate, "cue_twice", "one prediction window", {}),
        (CueHeldByTheClientAlone, "cue_cut_short", "local=True", {}),
        (ApplyEarlyAndLate, "flicker", "one prediction window", {}),
        (WaitOnTheServerAlone, "flicker", "Wait on both sides", {}),
        (BuildAnEffect, "definition_in_ability", "SetByCaller", {}),
        (ApplyForEachSide, "both_sides", "Do it once", {"host": "alice"}),
        (ApplyForEachSide, "both_sides", "Do it once", {}),
        (CommitInAWindowOfHerOwn, "lost_commit", "on both sides", {}),
        (CommitBehindAQuestion, "lost_commit", "on both sides", {}),
        (ApplyInALocalAbility, "client_only", "a predicted ability", {}),
        (ApplyAfterTheServersWait, "flicker", "one prediction window", {}),
        (WaitOnTheClientAlone, "cue_cut_short", "Wait on both sides", {}),
        (CueAgainForTheOthers, "cue_twice", "remove this", {}),
        (TagPastAReturn, "outlives_holder", "self.hold", {}),
        (TagByHand, "outlives_holder", "self.hold", {"cancel_at": 0.5}),
        (EffectByHand, "outlives_holder", "self.hold", {"cancel_at": 0.5}),
    ],
)
def test_a_mistake_is_named_with_its_line_and_its_remedy(ability, kind, remedy, how):
    (finding,) = findings_of(ability, **how)
    assert (finding.kind, finding.file, finding.line) == (kind, __file__, marked_line(ability))
    assert ability.name in finding.message
    assert remedy in finding.message


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        *((it, [Fireball]) for it in ("give", "revoke", "cancel", "reset_cooldown")),
        ("shorten_cooldown", [Fireball, 1]),
        ("send_event", ["Event.Hit"]),
        ("cue", ["Cue.Bang"]),
        ("despawn", []),
        ("adjust", ["Cooldown"]),
        *((it, [gas.AbilitySet(abilities=[Fireball])]) for it in ("give_set", "revoke")),
        *((it, [Vitals]) for it in ("add_attributes", "remove_attributes")),
    ],
)
def test_any_side_effect_that_only_the_client_asks_for_between_windows_is_found(lab, method, arguments):
    class Lonely(gas.Ability):
        async def activate(self):
            await self.wait(0.2)
            if self.is_local:
                getattr(self.owner, method)(*arguments)

    lab.join("alice", [Vitals], [Lonely, Fireball]).client.activate(Lonely)
    lab.run(1)
    assert [it.kind for it in lab.check()] == ["client_only"]


class BranchesThatAreRight(Fireball):
    async def activate(self):
        if self.is_authority:
            self.commit()
            self.owner.apply(haste)
        else:
            self.commit()
        if self.is_local:
            self.cue("Cue.Shake", local=True)
        self.owner.add_tag("State.Busy")
        try:
            await self.wait(1)
            self.cue("Cue.LeftToTheServer")
        finally:
            self.owner.remove_tag("State.Busy")


class Toggle(gas.Ability):
    async def activate(self):
        if not self.owner.has_tag("State.Lit"):
            self.owner.add_tag("State.Lit")
            await self.wait(1)
            self.owner.remove_tag("State.Dark")
        else:
            self.owner.remove_tag("State.Lit")


@pytest.mark.parametrize("ability", [Fireball, BranchesThatAreRight, Toggle])
@pytest.mark.parametrize("how", [{}, {"host": "alice"}, {"cancel_at": 0.3}])
def test_it_is_silent_on_what_is_right(ability, how):
    assert findings_of(ability, **how) == []


def test_a_branch_on_old_news_is_no_mistake(lab):
    class Finisher(gas.Ability):
        async def activate(self):
            if self.is_local:
                self.cue("Cue.Shake", local=True)
            if not self.owner.has_tag("State.Weak"):
                self.owner.apply(haste)

    alice = lab.join("alice", [Vitals], [Finisher])
    alice.server.add_tag("State.Weak")
    alice.client.activate(Finisher)
    lab.settle()
    assert lab.check() == []


def test_a_mistake_is_found_once_and_goes_into_the_trace_once(lab):
    alice = lab.join("alice", [Vitals], [CommitUnlessAuthority])
    for _ in range(3):
        alice.client.activate(CommitUnlessAuthority)
        lab.settle()

    (finding,) = lab.check()

    assert lab.check() == [finding]
    (event,) = lab.trace.select(kind="finding")
    assert (event.name, event.detail["line"]) == ("lost_commit", finding.line)


def test_an_ability_with_no_source_is_checked_too():
    namespace = {"gas": gas, "Fireball": Fireball}
    source = "class Typed(Fireball):\n  async def activate(self):\n    if self.is_local:\n      self.commit()"
    exec(compile(source, "<stdin>", "exec"), namespace)
    assert [(it.kind, it.line) for it in findings_of(namespace["Typed"])] == [("lost_commit", 4)]


@pytest.mark.parametrize("host", [None, "alice"])
def test_with_no_source_a_line_that_both_sides_run_is_not_taken_for_two(host):
    namespace = {"gas": gas, "Fireball": Fireball}
    source = "class Typed(Fireball):\n  async def activate(self):\n    self.commit()\n    if self.is_authority: pass"
    exec(compile(source, "<stdin>", "exec"), namespace)
    assert list(findings_of(namespace["Typed"], host=host)) == []


def test_machines_that_disagree_are_found_once_the_network_is_quiet(lab):
    @gas.calculation(gas.FromAttribute(Vitals.mana, of="target"))
    def impure(inputs):
        return 10 if inputs.target.is_authority else 20

    alice = lab.join("alice", [Vitals])
    alice.server.apply(gas.Effect("odd", 10, modifiers=[gas.Modifier(Vitals.speed, "add", impure)]))
    assert lab.check() == []

    lab.settle()
    (finding,) = lab.check()
    assert "Vitals.speed is 520.0 on alice's client and 510.0 on the server" in finding.message
    assert finding.file == inspect.getfile(Vitals)


@pytest.mark.parametrize(
    ("owner", "method", "fault", "kind"),
    [
        (Layers, "first_to_play", lambda *_, here: True, "cue_twice"),
        (Layers, "first_to_play", lambda *_, here: False, "cue_lost"),
        (Layers, "drop", lambda *_: {}, "disagreement"),
        (Timeline, "decide", lambda *_: None, "verdict"),
    ],
)
def test_a_broken_promise_of_the_framework_is_found(monkeypatch, owner, method, fault, kind):
    monkeypatch.setattr(owner, method, fault)
    lab = gas.Lab(rtt=0.2)
    lab.join("alice", [Vitals], [Fireball]).client.activate(Fireball)
    lab.run(5)
    assert kind in {finding.kind for finding in lab.check()}


class Glow(gas.Ability):
    owned_tags = "State.Glowing"

    async def activate(self):
        self.hold_cue("Cue.Glow")
        while True:
            await self.wait(0.4)


def count_only_up(tags, given, by, count=TagCounts.count):
    count(tags, given if by > 0 else (), by)


@pytest.mark.parametrize(
    ("owner", "method", "fault", "words"),
    [
        (CuePlayer, "release", lambda *_: None, "still has the cue Cue.Glow"),
        (TagCounts, "count", count_only_up, "still has the tag State.Glowing"),
        (Fiber, "kill", lambda *_: None, "Glow ran this line after it had ended"),
    ],
)
def test_a_cue_a_tag_or_a_task_that_outlives_its_ability_is_found(monkeypatch, owner, method, fault, words):
    assert findings_of(Glow, host="alice", cancel_at=0.5) == []
    monkeypatch.setattr(owner, method, fault)
    finding = next(it for it in findings_of(Glow, host="alice", cancel_at=0.5) if words in it.message)
    assert (finding.kind, finding.file) == ("outlives_holder", __file__)


def test_a_cue_that_outlives_its_effect_is_found(monkeypatch):
    monkeypatch.setattr(CuePlayer, "release", lambda *_: None)
    lab = gas.Lab()
    lab.spawn("boss").server.apply(gas.Effect("spark", 1, cues="Cue.Spark"))
    assert lab.check() == []
    lab.run(2)
    assert [(it.kind, "the cue Cue.Spark" in it.message) for it in lab.check()] == [("outlives_holder", True)]


class TagInHelpers(gas.Ability):
    async def activate(self):
        self.begin()
        await self.wait(1)
        if self.owner[Vitals.mana]:
            self.finish()

    def begin(self):
        self.owner.add_tag("State.Busy")  # <-

    def finish(self):
        self.owner.remove_tag("State.Busy")


@pytest.mark.parametrize(("manas", "found"), [([100], True), ([100, 0], False), ([], False)])
def test_a_tag_is_left_behind_if_every_run_that_returned_took_it_back(lab, manas, found):
    boss = lab.spawn("boss", [Vitals], [TagInHelpers]).server
    for mana in manas:
        boss.set_base(Vitals.mana, mana)
        boss.activate(TagInHelpers)
        lab.run(2)
    boss.activate(TagInHelpers)
    boss.cancel(TagInHelpers)
    assert [(it.kind, it.line) for it in lab.check()] == [
        ("outlives_holder", marked_line(TagInHelpers))
    ] * found


def test_the_fixture_fails_on_a_finding_unless_told_otherwise(pytester):
    pytester.makepyfile(
        """
        import gas, pytest

        class Free(gas.Ability):
            async def activate(self):
                if self.is_local:
                    self.commit()

        def cast(lab):
            lab.join("alice", abilities=[Free]).client.activate(Free)
            lab.settle()

        def test_unaware(lab): cast(lab)
        @pytest.mark.gas_allow("flicker")
        def test_allows_another(lab): cast(lab)
        @pytest.mark.gas_allow("lost_commit")
        def test_allows_it(lab): cast(lab)
        @pytest.mark.gas_allow
        def test_allows_all(lab): cast(lab)
        def test_looks_itself(lab):
            cast(lab)
            assert len(lab.check()) == 1
        """
    )
    result = pytester.runpytest()
    result.assert_outcomes(failed=2, passed=3)
    result.stdout.fnmatch_lines(["*.py:6: Free commits in a branch that only the client runs*"])


def test_a_scenario_fails_on_a_finding_that_it_does_not_expect_and_on_one_that_does_not_come(tmp_path):
    wrong, right = (
        scenario.read(GALLERY / "lost_commit.wrong.toml"),
        scenario.read(GALLERY / "lost_commit.toml"),
    )
    assert not scenario.run(attrs.evolve(right, findings=wrong.findings)).passed

    text = (GALLERY / "lost_commit.wrong.toml").read_text().replace('findings = ["lost_commit"]', "")
    (tmp_path / "unaware.toml").write_text(text)
    (tmp_path / "lost_commit.py").write_text((GALLERY / "lost_commit.py").read_text())
    command = [sys.executable, "-m", "gas", "run", "unaware.toml"]
    plain, data = (
        subprocess.run(command + more, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
        for more in ([], ["--json"])
    )
    assert (plain.returncode, "lost_commit.py:18: WrongBlink commits" in plain.stdout) == (1, True)
    assert [(it["kind"], it["expected"]) for it in json.loads(data.stdout)["findings"]] == [
        ("lost_commit", False)
    ]


def test_a_misspelt_kind_of_finding_is_a_bad_scenario(tmp_path):
    (tmp_path / "typo.toml").write_text('findings = ["lost_comit"]\n[players.alice]')
    with pytest.raises(gas.FileError, match=r"typo\.toml:1: .*did you mean 'lost_commit'"):
        scenario.read(tmp_path / "typo.toml")


def test_a_line_is_read_once_however_often_a_long_ability_runs_it(monkeypatch):
    class Flame(gas.Ability):
        async def activate(self):
            for _ in range(40):
                await self.wait(0.05)
                self.cue("Cue.Shake", local=True)
                async with self.prediction_window():
                    self.cue("Cue.Flame")

    read, original = [], source._with_aliases
    monkeypatch.setattr(source, "_with_aliases", lambda *given: read.append(given) or original(*given))
    assert not findings_of(Flame)
    assert 0 < len(read) < 20


def test_an_owner_that_is_still_ahead_after_its_lag_has_fallen_is_no_disagreement():
    class Leap(gas.Ability):
        cooldown = gas.Effect("leap cooldown", 2, granted_tags="Cooldown.Leap")

        async def activate(self):
            self.commit()

    lab = gas.Lab(rtt=1.7)
    ann = lab.join("ann", [], [Leap])
    lab.run(3)
    ann.server.apply(gas.Effect("glow", 0.5, granted_tags="State.Glowing"))
    ann.client.activate(Leap)
    lab.run(0.6)
    lab.set_network("perfect")
    lab.run(1.9)
    assert [it.has_tag("Cooldown.Leap") for it in (ann.client, ann.server)] == [False, True]
    assert lab.check() == []


def test_an_effect_that_ends_sooner_for_its_owner_after_its_lag_has_risen_is_no_flicker():
    class Defence(gas.AttributeSet):
        armor = gas.Attribute(0)

    ward = gas.Effect("ward", 2, modifiers=[gas.Modifier(Defence.armor, "add", 5)])

    class Ward(gas.Ability):
        async def activate(self):
            self.owner.apply(ward)

    lab = gas.Lab(rtt=0.05)
    ann = lab.join("ann", [Defence], [Ward])
    changes = []
    ann.client.watch(Defence.armor, lambda it: changes.append((it.new, it.cause)))
    ann.client.activate(Ward)
    lab.run(0.2)
    lab.set_network(rtt=1)
    lab.run(5)
    assert changes == [(5, "ward"), (0, "server")]
    assert lab.check() == []


def test_an_effect_that_is_over_when_an_outage_lets_its_verdict_through_is_no_flicker():
    class Guard(gas.AttributeSet):
        most = gas.Attribute(0)
        shield = gas.Attribute(0, max=most)

    barrier = gas.Effect("barrier", 4, modifiers=[gas.Modifier(Guard.most, "add", 30)])
    fill = gas.Effect("fill", modifiers=[gas.Modifier(Guard.shield, "add", 30)])

    class Barrier(gas.Ability):
        async def activate(self):
            self.owner.apply(barrier)
            self.owner.apply(fill)

    lab = gas.Lab(rtt=0.1)
    ann = lab.join("ann", [Guard], [Barrier])
    ann.down.hold()
    ann.client.activate(Barrier)
    lab.run(0.2)
    lab.set_network(rtt=2)
    lab.run(2.3)
    ann.down.release()
    lab.run(1.2)
    assert (ann.client[Guard.shield], ann.server[Guard.shield]) == (0, 30)
    lab.run(4)
    assert lab.check() == []


def test_a_last_cue_before_hiding_is_allowed_though_the_client_had_yet_to_see_the_actor():
    lab = gas.Lab(rtt=0.4, visibility=gas.Visibility(hidden_by="State.Hidden"))
    ann, imp = lab.join("ann"), lab.spawn("imp").server
    imp.add_tag("State.Hidden")
    lab.run(1)
    imp.remove_tag("State.Hidden")
    lab.run(0.1)
    imp.cue("Cue.Puff")
    imp.add_tag("State.Hidden")
    lab.settle()
    assert (len(lab.trace.select(machine=ann.name, name="Cue.Puff")), lab.check()) == (1, [])
