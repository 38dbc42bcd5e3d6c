"""Scenario files: what they can script and expect, and how a bad one is refused."""

import re

import attrs
import pytest

import gas
from gas.lab import scenario

GAME = """
import enum
import attrs
import gas

class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0)
    mana = gas.Attribute(100, min=0)
    ammo = gas.Replicated(6)

class Mood(enum.Enum):
    CALM = 0
    ANGRY = 1

@attrs.frozen
class Shout:
    volume: float
    mood: Mood = Mood.CALM
    at: gas.AbilitySystem | None = None

stun = gas.Effect("stunned", duration=1, granted_tags=["State.Stunned"], stacking=gas.Stacking(by="target"))
hit = gas.Effect("hit", modifiers=[gas.Modifier(Vitals.health, "add", gas.SetByCaller("Data.Damage"))])
drain = gas.Effect(
    "drain", modifiers=[gas.Modifier(Vitals.health, "override", gas.FromAttribute(Vitals.mana, of="source"))]
)
bless = gas.Effect("bless", modifiers=[gas.Modifier(Vitals.mana, "override", gas.Curve({1: 10, 3: 30}))])

class Fireball(gas.Ability):
    tags = ["Ability.Fire"]
    blocked_tags = ["State.Stunned"]
    cost = gas.Effect("cost", modifiers=[gas.Modifier(Vitals.mana, "add", -30)])
    async def activate(self):
        self.commit()
        self.cue("Cue.Cast")
        await self.wait(0.5)

class Charge(gas.Ability):
    input = "fire"
    async def activate(self):
        await self.wait_release()
        self.cue("Cue.Loosed")

class Answer(gas.Ability):
    triggers = "Event.Shout"
    net = "server"
    async def activate(self):
        shout = self.payload_as(Shout)
        shout.at.set_base(Vitals.health, shout.volume + shout.mood.value + self.event.magnitude)

class Blink(gas.Ability):
    async def activate(self):
        data = await self.wait_target(gas.GroundPoint(range=10))
        self.owner.set(gas.Placement.position, data.point)

class Broken(gas.Ability):
    async def activate(self):
        raise KeyError("oops")

def heal(lab):
    lab.players["alice"].server.set_base(Vitals.health, 7)
"""
CAST = """load = ["game.py"]
duration = 1.5
[network]
rtt = 0.2
[players.alice]
attributes = ["Vitals", "Placement"]
abilities = ["Fireball", "Charge", "Answer", "Blink", "Broken"]
[players.bob]
[actors.boss]
attributes = ["Vitals"]
abilities = ["Fireball"]
values = { mana = 55 }
"""
CASTS = "{at=0.1, player='alice', activate='Fireball'}"


@pytest.fixture
def write(tmp_path):
    def write(steps="", expect="", top="", cast=CAST, game=GAME):
        (tmp_path / "game.py").write_text(game)
        path = tmp_path / "play.toml"
        path.write_text(f"step = [{steps}]\nexpect = [{expect}]\n{top}\n{cast}", "utf-8")
        return path

    return write


@pytest.fixture
def play(write):
    return lambda *arguments, **keywords: scenario.run(scenario.read(write(*arguments, **keywords)))


def faults(outcome):
    return "\n".join(text for good, text in outcome.report() if not good)


def times(outcome, **fields):
    return [round(event.time, 2) for event in outcome.lab.trace.select(**fields)]


SCRIPTS = {
    "activate": (CASTS, "{machine='bob', actor='alice', attributes={mana=70}}"),
    "activate by tag": (
        "{at=0, player='alice', activate='Ability'}",
        "{actor='alice', attributes={mana=70}}",
    ),
    "cancel": (
        CASTS + ", {at=0.2, player='alice', cancel='Fireball'}",
        "{machine='server', order=['ability.cancel Fireball']}",
    ),
    "press and release": (
        "{at=0, player='alice', press='fire'}, {at=0.5, player='alice', release='fire'}",
        "{at=0.4, never='cue.execute'}, {machine='bob', count={'cue.execute Cue.Loosed'=1}}",
    ),
    "aim": (
        "{at=0, player='alice', aim=[3, 4]}, {at=0, player='alice', activate='Blink'}",
        "{actor='alice', attributes={position=[3, 4]}}",
    ),
    "typed event": (
        "{at=0, player='alice', machine='server', event='Event.Shout', magnitude=10,"
        " payload_type='Shout', payload={volume=3, mood='ANGRY', at='boss'}}",
        "{actor='boss', attributes={health=14}}",
    ),
    "set by caller": (
        "{at=0, player='alice', apply='hit', set_by_caller={Data.Damage=-25}}",
        "{actor='alice', attributes={Vitals.health=75}}",
    ),
    "source": (
        "{at=0, player='alice', apply='drain', source='boss'}",
        "{actor='alice', attributes={health=55}}",
    ),
    "level": ("{at=0, actor='boss', apply='bless', level=2}", "{actor='boss', attributes={mana=20}}"),
    "remove stacks": (
        "{at=0, actor='boss', apply='stun'}, {at=0, actor='boss', apply='stunned'},"
        "{at=0.1, actor='boss', remove='stun', stacks=1}",
        "{at=0, machine='server', actor='boss', effects={stunned=2}},"
        "{at=0.1, machine='server', actor='boss', effects={stunned=1}}",
    ),
    "tags": (
        "{at=0, player='alice', add_tag='A.B'}, {at=1, player='alice', remove_tag='A.B'}",
        "{at=0.5, actor='alice', tags='A'}, {actor='alice', no_tags='A'}",
    ),
    "a tag on one machine": (
        "{at=0, player='alice', machine='bob', add_tag='A'}",
        "{machine='bob', actor='alice', tags='A'}, {machine='server', actor='alice', no_tags='A'}",
    ),
    "values": (
        "{at=0, actor='boss', set_base={health=5}}, {at=0, actor='boss', add_base={mana=5}},"
        "{at=0, actor='boss', set={ammo=2}}",
        "{actor='boss', attributes={health=5, mana={min=59, max=61}, ammo=2}}",
    ),
    "give": (
        "{at=0, player='bob', give='Charge', input='alt'}, {at=0.5, player='bob', press='alt'}",
        "{machine='server', actor='bob', order='ability.activate Charge'}",
    ),
    "revoke": (
        "{at=0, player='alice', revoke='Fireball'}, " + CASTS,
        "{order=['server: key.reject', 'alice: key.reject alice:1']}",
    ),
    "a server's actor": ("{at=0, actor='boss', activate='Fireball'}", "{actor='boss', attributes={mana=25}}"),
    "a late join": (
        CASTS + ", {at=0.8, join='bob'}",
        "{machine='bob', actor='alice', attributes={mana=70}, never='cue.execute'}",
    ),
    "a disconnect": ("{at=0, disconnect='bob'}, " + CASTS, "{machine='bob', never='cue.execute'}"),
    "a rejoin": (
        "{at=0, disconnect='bob'}, " + CASTS + ", {at=0.8, join='bob'}",
        "{machine='bob', actor='alice', attributes={mana=70}}",
    ),
    "spawn and despawn": (
        "{at=0.2, spawn='boss'}, {at=0.3, actor='boss', activate='Fireball'}, {at=0.4, despawn='boss'}",
        "{machine='server', actor='boss', order='ability.cancel'}",
    ),
    "a call": ("{at=0, call='heal'}", "{actor='alice', attributes={health=7}}"),
    "since": (CASTS, "{since=0.15, machine='alice', never='ability.commit'}"),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_scenario_scripts_and_expects(play, name):
    outcome = play(*SCRIPTS[name])
    assert outcome.verdicts
    assert outcome.passed, faults(outcome)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_scenario_that_is_written_back_reads_the_same(write, name):
    path = write(*SCRIPTS[name], top='note = "a \\"quote\\", \\u007f and \U0001f525"')
    first = attrs.evolve(
        scenario.read(path), network=scenario.Link(preset="bad", up=scenario.Direction(loss=0))
    )
    path.write_text(scenario.dumps(first), "utf-8")
    assert scenario.read(path) == first


def test_time_starts_when_the_players_are_in_sync(play):
    outcome = play(CASTS)
    assert times(outcome, kind="cue.execute") == [0.1, 0.2, 0.3]
    assert outcome.lab.time == 1.5


def test_steps_run_in_order_of_time_whatever_their_order_in_the_file(play):
    outcome = play("{at=1, actor='boss', set_base={mana=2}}, {at=0.5, actor='boss', set_base={mana=1}}")
    assert [it.detail["new"] for it in outcome.lab.trace.select(machine="server", actor="boss")] == [1, 2]


def test_a_sendable_event_reaches_the_server_with_its_payload(play):
    outcome = play(
        "{at=0, player='alice', event='Event.Shout', payload={volume=3, at='boss'}}",
        "{actor='boss', attributes={health=3}}",
        top="sendable = {'Event.Shout' = 'Shout'}",
    )
    assert outcome.passed, faults(outcome)


def with_payload(play, hint, written):
    game = GAME + (
        f"@attrs.frozen\nclass Note:\n    it: {hint}\n"
        "class Read(gas.Ability):\n    triggers = 'Event.Note'\n    net = 'server'\n"
        "    async def activate(self): print(repr(self.event.payload.it))\n"
    )
    send = f"{{at=0, actor='boss', event='Event.Note', payload_type='Note', payload={{it={written}}}}}"
    return play("{at=0, actor='boss', give='Read'}, " + send, game=game)


@pytest.mark.parametrize(
    ("hint", "written", "read"),
    [
        ("tuple[str, float]", "['a', 1]", ("a", 1.0)),
        ("list[float]", "[1]", [1.0]),
        ("frozenset[int]", "[1, 1]", frozenset([1])),
        ("dict[str, tuple]", "{a=[[1]]}", {"a": ((1,),)}),
        ("int | float", "1.0", 1.0),
        ("tuple[str, ...] | str", "'a'", "a"),
        ("gas.Curve | float", "2", 2.0),
    ],
)
def test_a_payloads_field_is_read_as_its_declared_type(play, capsys, hint, written, read):
    assert with_payload(play, hint, written).passed
    assert capsys.readouterr().out == f"{read!r}\n"


@pytest.mark.parametrize(
    ("hint", "written", "message"),
    [
        ("tuple[str, float]", "['a', 'b']", "payload.it[2]: expected a number"),
        ("list[gas.AbilitySystem]", "['bos']", "payload.it[1]: unknown actor 'bos'"),
        ("object", "[" * 20 + "]" * 20, "nested too deeply"),
        ("int = attrs.field(validator=lambda *_: 1 / 0)", "1", "payload: ZeroDivisionError"),
    ],
)
def test_a_mistake_in_a_payload_is_blamed_on_its_key(play, hint, written, message):
    with pytest.raises(gas.FileError, match=re.escape(message)):
        with_payload(play, hint, written)


def test_a_payload_that_names_an_absent_actor_skips_its_step(play):
    outcome = play(
        "{at=0, actor='boss', event='E', payload_type='Shout', payload={volume=1, at='bob'}}, {at=0, join='bob'}"
    )
    assert "bob has not reached the server yet" in faults(outcome)


def test_a_hosts_name_means_the_server(play):
    outcome = play(CASTS, "{machine='alice', order='ability.commit', never='key.open'}", top="host='alice'")
    assert outcome.passed
    assert times(outcome, machine="server", kind="cue.execute") == [0.1]


def test_a_player_has_her_own_network_in_each_direction(play):
    cast = CAST.replace("[players.bob]", "network.up.latency = 0.3\n[players.bob]\nnetwork = 'perfect'")
    outcome = play(CASTS, cast=cast)
    assert times(outcome, kind="key.confirm") == [0.4, 0.5]
    assert times(outcome, machine="bob", kind="cue.execute") == [0.4]


def test_the_replication_mode_and_tick_rate_are_used(play):
    cast = CAST + "replication = 'full'"
    outcome = play("{at=0.01, actor='boss', apply='stun'}", cast=cast, top="tick_rate = 10")
    assert times(outcome, machine="bob", kind="effect.apply") == [0.3]


@pytest.mark.parametrize(
    ("steps", "earliest", "latest"),
    [
        ("{at=0, player='bob', network={rtt=0.6}}", 0.5, 0.5),
        ("{at=0, network={down={latency=0.4}}}", 0.6, 0.6),
        ("{at=0, player='bob', outage=0.6}", 0.7, 1.0),
        ("{at=0, hold='down'}, {at=1, release_held='down'}", 1.1, 1.1),
        ("{at=0, player='bob', drop='down', containing='Cue.Cast'}", 0.5, 0.6),
        ("{at=0, player='bob', drop='down', containing='nothing such'}", 0.3, 0.3),
    ],
)
def test_a_step_changes_the_link(play, steps, earliest, latest):
    [seen] = times(play(f"{steps}, {CASTS}"), machine="bob", kind="cue.execute")
    assert earliest <= seen <= latest


@pytest.mark.parametrize("what", ["hex='c1'", "message=[99, 'x']"])
def test_a_forged_message_is_delivered_and_the_timeline_tells_who_was_thrown_out(play, what):
    outcome = play(f"{{at=0, player='alice', forge='up', {what}}}")
    assert "alice is disconnected" in outcome.timeline.text()


def test_the_seed_decides_the_run(write):
    read = scenario.read(write(CASTS, cast=CAST.replace("rtt = 0.2", "preset = 'bad'")))
    traces = [scenario.run(attrs.evolve(read, seed=seed)).lab.trace.events for seed in (1, 1, 2)]
    assert traces[0] == traces[1] != traces[2]


def test_the_games_cue_handlers_and_tag_registry_are_used(play, capsys):
    game = GAME + "\ncues = gas.CueHandlers({'Cue': lambda cue: print('bang')})"
    play(CASTS, game=game)
    assert capsys.readouterr().out == "bang\nbang\n"
    with pytest.raises(gas.FileError, match=r"step\[1\].add_tag: unknown tag.*'State.Stunned'"):
        play(
            "{at=0, actor='boss', add_tag='State.Stuned'}",
            game=GAME + "\nt = gas.TagRegistry('State.Stunned')",
        )


@pytest.mark.parametrize(
    ("expect", "instead"),
    [
        ("{machine='alice', order=['key.confirm', 'ability.commit']}", "only earlier:\n        0.100 alice"),
        ("{machine='alice', order=['key.reject']}", "0.300 alice: key.confirm Fireball"),
        ("{count={cue.execute=1}}", "happened 3 times, not 1"),
        ("{machine='bob', never='cue.execute cue.cast'}", "happened once:\n        0.300 bob"),
        ("{machine='alice', attributes={mana=71}}", "it is 70"),
        ("{machine='alice', attributes={mana={max=69}}}", "it is 70"),
        ("{machine='alice', attributes={ammo=1}}", "it is 6"),
        ("{actor='alice', at=0.25, attributes={mana=70}}", "on bob it is 100"),
        ("{machine='alice', tags='State.Stunned'}", "there are no tags"),
        ("{machine='alice', effects={stun=1}}", "the count is 0"),
    ],
)
def test_a_failed_expectation_shows_what_happened_instead(play, expect, instead):
    outcome = play(CASTS, expect)
    assert not outcome.passed
    assert instead in faults(outcome)
    assert "play.toml:2" in faults(outcome)


def test_a_refused_step_shows_in_the_timeline(play):
    assert (
        "refused: not_authority" in play("{at=0, player='bob', machine='bob', apply='stun'}").timeline.text()
    )


def test_a_step_whose_actor_is_still_on_her_way_fails_the_run(play):
    outcome = play("{at=0.1, join='alice'}, " + CASTS)
    assert not outcome.passed
    assert "alice has not reached the server yet" in faults(outcome)


def test_an_exception_in_the_game_shows_only_the_games_frames(play):
    outcome = play("{at=0.1, player='alice', activate='Broken'}")
    assert not outcome.passed
    assert [re.split(r"[/\\]", it)[-1] for it in re.findall('File "(.*)"', outcome.traceback)] == ["game.py"]
    assert outcome.traceback.endswith("KeyError: 'oops'")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{at=0, player='alice', activte='Fireball'}", "activte: unknown key; did you mean 'activate'"),
        ("{at=0, player='alice', activate='Firebal'}", "unknown ability 'Firebal'; did you mean 'Fireball'"),
        (
            "{at=0, player='alise', activate='Fireball'}",
            "player: unknown player 'alise'; did you mean 'alice'",
        ),
        ("{at=-1, note='x'}", "at: a time cannot be negative"),
        ("{at=2, note='x'}", "at: 2 s is after the end"),
        ("{at='soon'}", "at: expected a number, not 'soon'"),
        ("{at=true}", "at: expected a number, not true"),
        ("{at=nan}", "at: expected a finite number"),
        ("{note='x'}", "the key 'at' is missing"),
        ("{at=0, player='alice'}", "does nothing"),
        ("{at=0, activate='Fireball'}", "say whose"),
        ("{at=0, player='alice', press='a', release='a'}", "a step does one thing"),
        ("{at=0, player='alice', press='a', level=2}", "level: this does not go with 'press'"),
        ("{at=0, actor='boss', apply='stuned'}", "did you mean 'stunned'"),
        ("{at=0, actor='boss', apply='hit'}", "Data.Damage"),
        ("{at=0, actor='boss', add_tag='A..B'}", "empty level"),
        ("{at=0, actor='boss', set_base={manna=1}}", "set_base.manna: boss has no attribute 'manna'; did"),
        ("{at=0, actor='boss', set_base={ammo=1}}", "use set"),
        ("{at=0, actor='boss', set={ammo='x'}}", "set.ammo: expected int"),
        ("{at=0, actor='boss', event='E', payload={volume=1}}", "`payload_type`"),
        ("{at=0, actor='boss', event='E', payload_type='Shout'}", "payload: the key 'volume' is missing"),
        ("{at=0, actor='boss', event='E', payload_type='Shout', payload={volume='x'}}", "expected a number"),
        ("{at=0, actor='boss', event='E', payload_type='Shout', payload={volum=1}}", "did you mean 'volume'"),
        ("{at=0, hold='upp'}", "did you mean 'up'"),
        ("{at=0, network={up={loss=5}}}", "network.up.loss: loss is a chance"),
        ("{at=0, forge='up', hex='z'}", "hexadecimal"),
        ("{at=0, player='bob', press='x'}, {at=1, join='bob'}", "bob is not there yet"),
        ("{at=0, call='hael'}", "did you mean 'heal'"),
    ],
)
def test_a_bad_step_is_refused_with_its_place(play, step, message):
    with pytest.raises(gas.FileError, match=r"play.toml:1: step\[1\].*" + re.escape(message)):
        play(step)


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        (
            "{order=['key.open', 'ability.comit']}",
            "order[2]: no event is of the kind 'ability.comit'; did you",
        ),
        ("{machine='srever', never='key.open'}", "did you mean 'server'"),
        ("{never='srever: key.open'}", "did you mean 'server'"),
        ("{actor='bos', never='key.open'}", "did you mean 'boss'"),
        ("{never='ability.commit Firebal'}", "did you mean 'Fireball'"),
        ("{never='effect.apply hitt'}", "did you mean 'hit'"),
        ("{never='attribute.change manna'}", "did you mean 'mana'"),
        ("{count={'key.open'='x'}}", 'count."key.open": expected a whole number'),
        ("{machine='server', attributes={mana=1}}", "say whose"),
        ("{machine='alice'}", "expects nothing"),
    ],
)
def test_a_bad_expectation_is_refused_with_its_place(play, expect, message):
    with pytest.raises(gas.FileError, match=r"play.toml:2: expect\[1\].*" + re.escape(message)):
        play("", expect)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("duration = 1.5", "duraton = 1.5", 5, "did you mean 'duration'"),
        ("duration = 1.5", "duration = 1e9", 5, "the limit is 600"),
        ("duration = 1.5", "duration = 1,5", 5, "decimal point"),
        ("duration = 1.5", "version = 2\nnew_key = 1", 5, "reads version 1, not 2"),
        ("duration = 1.5", "tick_rate = 0", 5, "a tick rate"),
        ("duration = 1.5", "host = 'carol'", 5, "unknown player 'carol'"),
        ("game.py", "gaem.py", 4, "load[1]: there is no file 'gaem.py'; did you mean 'game.py'"),
        ("game.py", "gas.nothing", 4, "No module named 'gas.nothing'"),
        ("rtt = 0.2", "rtt = 200", 7, "network.rtt: rtt is in seconds"),
        ("rtt = 0.2", "seed = 1", 7, "put it at the top of the file"),
        ("rtt = 0.2", "preset = 'avrage'", 7, "did you mean 'average'"),
        ("rtt = 0.2", "preset = bad", 7, "text needs quotes"),
        ('"Charge", ', '\n# a "[comment\n"Chrage", ', 12, "players.alice.abilities[2]: unknown ability"),
        ("[players.bob]", "[players.server]", 11, "is taken"),
        ("mana = 55", "mana = 'x'", 15, "actors.boss.values.mana: expected a number"),
        ("[players.bob]", "".join(f"[players.p{n}]\n" for n in range(64)), 8, "the limit is 64"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(play, old, new, line, message):
    with pytest.raises(gas.FileError, match=re.escape(message)) as raised:
        play(cast=CAST.replace(old, new))
    assert raised.value.line == line


def test_lines_are_found_past_strings_that_look_like_headings(write):
    path = write()
    note = 'note = """\n[[step]]\nat = "\\"""""'
    path.write_text(f"{CAST}[[step]]\nat = 0\n{note}\n[[step]]\nat = 0\n[step.'network']\nlos = 1\n")
    with pytest.raises(gas.FileError, match=r"play.toml:21: step\[2\].network.los"):
        scenario.read(path)


@pytest.mark.parametrize(
    "text", ["#" * 2**21, "a = " + "[" * 5000, "a" + ".a" * 50_000 + " = 1", ""], ids=len
)
def test_a_huge_deep_or_empty_file_is_refused(tmp_path, text):
    (tmp_path / "play.toml").write_text(text)
    with pytest.raises(gas.FileError):
        scenario.run(scenario.read(tmp_path / "play.toml"))


def test_everything_is_checked_before_anything_runs(play, capsys):
    with pytest.raises(gas.FileError):
        play("{at=0, call='say'}", "{never='nonsense'}", game=GAME + "\ndef say(lab): print('ran')")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(write, encoding):
    path = write(CASTS)
    plain = scenario.read(path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert scenario.read(path) == plain


def test_a_module_is_found_beside_or_above_the_scenario(write, tmp_path):
    path = write(CASTS, cast=CAST.replace("game.py", "game"))
    (tmp_path / "deeper").mkdir()
    assert scenario.run(scenario.read(path)).passed
    assert scenario.run(scenario.read(path.rename(tmp_path / "deeper" / path.name))).passed
