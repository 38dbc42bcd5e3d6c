"""What holds across the whole core API."""

import ast
import builtins
from pathlib import Path

import pytest

import gas
from tests.game import Fireball, Vitals, doing, haste, names

SOURCE = Path(gas.__file__).parent


def test_every_error_of_the_package_is_a_gas_error_and_a_cancel_is_no_error():
    classes = {
        node.name: {ast.unparse(base) for base in node.bases}
        for file in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ClassDef)
    }
    built_in = {
        name for name, it in vars(builtins).items() if isinstance(it, type) and issubclass(it, BaseException)
    }
    roots = {name for name, bases in classes.items() if bases & built_in and "GasError" not in bases}
    assert roots == {"GasError", "Cancelled"}
    assert not issubclass(gas.Cancelled, Exception)


def test_only_the_transport_and_the_tools_can_read_the_wall_clock_or_unseeded_chance():
    def imported(file):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)

    tools = ("cli/", "net/quic/", "net/state/store.py", "lab/fuzz/", "lab/recording/")
    tools += ("net/playing.py", "topdown/view/")
    tools += ("net/aliases.py",)  # its one random value is never sent, and changes nothing
    files = {file.relative_to(SOURCE).as_posix(): file for file in SOURCE.rglob("*.py")}
    found = {
        name
        for path, file in files.items()
        if not path.startswith(tools)
        for name in imported(file)
        if name.partition(".")[0] in ("time", "datetime", "random", "secrets", "uuid")
    }
    assert found == {"random.Random"}


@pytest.mark.parametrize(
    ("make", "meant"),
    [
        (lambda: gas.Modifier(Vitals.mana, "multipy", 2), "multiply"),
        (lambda: gas.FromAttribute(Vitals.mana, of="sorce"), "source"),
        (lambda: gas.Stacking(by="traget"), "target"),
        (lambda: gas.Stacking(expiry="refesh"), "refresh"),
        (lambda: doing(print, net="predictd"), "predicted"),
        (lambda: doing(print, security="server_only_executon"), "server_only_execution"),
        (lambda: gas.World().spawn("hero", replication="minmal"), "minimal"),
        (lambda: gas.Lab().join("alice", replication="mixd"), "mixed"),
        (lambda: gas.Lab().trace.select(kind="cue.exectue"), "cue.execute"),
    ],
)
def test_a_typo_in_a_closed_set_of_words_is_an_error_that_suggests_the_word(make, meant):
    with pytest.raises(gas.GasError, match=f"did you mean '{meant}'"):
        make()


@pytest.mark.parametrize(
    "listen",
    [
        lambda hero, hear: hero.on_change(Vitals.speed, hear),
        lambda hero, hear: hero.watch(Vitals.speed, hear),
        lambda hero, hear: hero.on_tag("State.Hasted", hear),
        lambda hero, hear: hero.on_effect(haste, hear),
        lambda hero, hear: hero.on_event("Event.Shout", hear),
    ],
)
def test_each_listener_call_returns_a_subscription_that_can_be_cancelled(world, listen):
    hero, heard = world.spawn("hero", attributes=[Vitals]), []
    subscription = listen(hero, lambda *news: heard.append(news))
    hero.apply(haste)
    hero.send_event("Event.Shout")

    subscription.cancel()
    subscription.cancel()
    hero.remove(haste)
    hero.send_event("Event.Shout")

    assert len(heard) == 1


def test_a_cast_is_predicted_at_once_and_each_machine_plays_its_cues_in_order():
    lab = gas.Lab(rtt=0.2, jitter=0.0, loss=0.0, seed=0, tick_rate=60)
    alice, bob = lab.join("alice", attributes=[Vitals], abilities=[Fireball]), lab.join("bob")

    alice.client.activate(Fireball)
    assert (alice.client[Vitals.mana], alice.server[Vitals.mana]) == (70, 100)
    lab.run(1.0)

    assert alice.seen_by(bob).has_tag("State.Hasted")
    for machine in ("alice", "server", "bob"):
        assert names(lab, machine, "cue.execute") == ["Cue.Fireball.Cast", "Cue.Fireball.Release"]


def test_a_confirmed_a_refused_and_a_rejected_cast_leave_every_kind_of_event(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    alice.client.activate(Fireball)
    alice.client.activate(Fireball)
    lab.run(4)
    alice.server.add_tag("State.Stunned")
    alice.client.activate(Fireball)
    lab.settle()

    assert {event.kind for event in lab.trace.select(machine="alice")} == {
        *("ability.activate", "ability.commit", "ability.end", "ability.cancel", "ability.fail"),
        *("effect.apply", "effect.execute", "effect.remove", "attribute.change", "tag.add", "tag.remove"),
        *("cue.execute", "cue.add", "cue.remove", "key.open", "key.confirm", "key.reject"),
    }
