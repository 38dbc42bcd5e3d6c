"""A server that keeps its players in a file."""

import contextlib
import os
import shutil
import sqlite3
import threading

import attrs
import pytest

import gas
from gas.lab.recording import RecordedServer, replay
from gas.net import Client, Game, Host, Server, StateFile
from gas.net.state import store
from gas.net.state.database import Database


class Purse(gas.AttributeSet):
    gold = gas.Attribute(10)
    item = gas.Replicated(None)


GAME = Game(gas.Catalog(Purse), on_join=lambda player: player.spawn(attributes=[Purse]))


@attrs.define
class Wire:
    receive: object = None
    backlog: int = 0

    def send(self, data, reliable):
        self.receive(data)


def join(server, name, key=b"key"):
    up, down = Wire(), Wire()
    player = server.connect(down)
    up.receive = player.receive
    client = Client(name, up, server.game, proof=key)
    down.receive = client.receive
    client.flush()
    server.tick()
    return player


def run(server, seconds):
    for _ in range(round(seconds * 60)):
        server.tick()


def pay(giver, taker, amount):
    for player, change in ((giver, -amount), (taker, amount)):
        player.actors[0].set_base(Purse.gold, player.actors[0][Purse.gold] + change)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "players.db"


@contextlib.contextmanager
def serving(path, **changes):
    server = Server(attrs.evolve(GAME, **changes), seed=0)
    with StateFile(path) as state:
        state.keep(server)
        yield server


def gold(path, *names):
    with serving(path) as server:
        return [join(server, name).actors[0][Purse.gold] for name in names]


@pytest.fixture
def saved(path):
    with serving(path) as server:
        pay(join(server, "ann"), join(server, "ben"), 3)
    return path


@pytest.fixture
def snapshots(monkeypatch):
    """What the store is given."""
    given, put = [], store.Store.put
    monkeypatch.setattr(store.Store, "put", lambda self, it: (it and given.append(it), put(self, it)))
    return given


def test_a_leave_is_saved_after_on_leave_and_one_who_is_away_at_the_close(path):
    with serving(path, on_leave=lambda player: player.actors[0].set_base(Purse.gold, 1)) as server:
        ann, ben = join(server, "ann"), join(server, "ben")
        pay(ann, ben, 3)
        ann.disconnect("left")
        ben.lose_link("lost")
    assert gold(path, "ann", "ben") == [1, 13]
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_actors_go_by_name_and_later_ones_are_spawned_with_their_links(path):
    with serving(path) as server:
        ann = join(server, "ann")
        pets = [ann.spawn("pet", [Purse(gold=number)]) for number in (1, 2)]
        ann.actors[0].set(Purse.item, pets[1])
        pets[0].set(Purse.item, ann.actors[0])
        ann.disconnect("left")
    with serving(path, on_join=lambda it: [it.spawn(name, [Purse]) for name in (it.name, "cart")]) as server:
        hero, cart, first, second = join(server, "ANN").actors
        assert (hero[Purse.item], first[Purse.item]) == (second, hero)
        assert [it[Purse.gold] for it in (cart, first, second)] == [10, 1, 2]


def test_a_name_stays_with_its_first_key(saved):
    with serving(saved) as server:
        assert join(server, "\uff21NN ", b"other").left == "the name '\uff21NN ' is taken"
        join(server, "cat").disconnect("left")
        assert join(server, "Cat", b"other").left == "the name 'Cat' is taken"
        join(server, "dan", b"").disconnect("left")
        assert join(server, "dan").left is None


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"on_join": lambda it: (it.spawn(attributes=[Purse]), 1 / 0)}, "could not let this player in"),
        ({"on_join": lambda it: (it.spawn(attributes=[Purse]), it.disconnect("banned"))}, "banned"),
        ({"catalog": gas.Catalog(), "on_join": lambda it: it.spawn()}, "cannot load this player's save"),
    ],
)
def test_a_refused_join_leaves_the_save(saved, changes, reason):
    with serving(saved, **changes) as server:
        assert reason in join(server, "ann").left
        assert not server.world.actors
    assert gold(saved, "ann") == [7]


def test_each_snapshot_is_of_one_moment_whoever_leaves_and_rejoins(path, snapshots):
    with serving(path) as server:
        ann, ben = join(server, "ann"), join(server, "ben")
        for turn in range(1, 40):
            pay(ann, ben, 1)
            if turn % 4 < 2:
                ann.disconnect("left")
                ann = join(server, "ann")
            assert ann.actors[0][Purse.gold] == 10 - turn
            server.tick()
    assert len(snapshots) > 5
    for snapshot in snapshots:
        actors = [gas.World().spawn("hero") for _ in snapshot]
        for actor, player in zip(actors, snapshot.values(), strict=True):
            actor.load(player.actors[0].save, GAME.catalog)
        assert sum(it[Purse.gold] for it in actors) == 20


def test_players_are_saved_unasked_and_a_tick_that_is_cut_short_is_not(path):
    def interrupt(server):
        if server.ticks == 250:
            server.players[0].actors[0].set_base(Purse.gold, 0)
            raise KeyboardInterrupt

    with serving(path, on_tick=interrupt) as server:
        pay(join(server, "ann"), join(server, "ben"), 3)
        with pytest.raises(KeyboardInterrupt):
            run(server, 5)
    assert gold(path, "ann", "ben") == [7, 13]


def test_a_full_disk_is_reported_and_tried_again(saved, caplog, monkeypatch):
    tried, write = threading.Semaphore(0), Database.write
    monkeypatch.setattr(store, "RETRY_SECONDS", 0.01)
    pages = [1]

    def limited(self, players):
        self._sql.execute(f"PRAGMA max_page_count = {pages[0]}")
        try:
            write(self, players)
        finally:
            tried.release()

    def overfill():
        with serving(saved) as server:
            ann = join(server, "ann")
            pay(ann, join(server, "ben"), 1)
            ann.actors[0].set(Purse.item, bytes(50_000))
            ann.disconnect("left")
            run(server, 1)
            assert all(tried.acquire(timeout=30) for _ in range(2))
            assert join(server, "ann").actors[0][Purse.gold] == 6
            yield

    monkeypatch.setattr(Database, "write", limited)
    with pytest.raises(gas.FileError, match=r"players\.db: .*the disk is full"):
        list(overfill())
    assert "the disk is full; the server goes on" in caplog.text
    assert gold(saved, "ann", "ben") == [7, 13]
    for _ in overfill():
        pages[0] = 1000
    assert gold(saved, "ann", "ben") == [6, 14]


@pytest.mark.parametrize("fault", ["too large", "no such type", "not in the catalog", "raises"])
def test_a_field_that_cannot_be_saved_holds_up_neither_its_player_nor_the_others(
    saved, snapshots, caplog, monkeypatch, fault
):
    for module in ("actors", "mending"):
        monkeypatch.setattr(f"gas._state.saves.{module}.MAX_BYTES", 1000)
    unlisted = attrs.make_class("Unlisted", [], frozen=True)
    values = {"too large": bytes(2000), "no such type": object(), "not in the catalog": unlisted()}

    def play():
        with serving(saved) as server:
            ann, ben = join(server, "ann"), join(server, "ben")
            ann.actors[0].set(Purse.item, "sword")
            run(server, 4)
            Purse.of(ann.actors[0]).values_to_save = lambda: {Purse.item: values[fault]}
            pay(ann, ben, 2)
            snapshots.clear()
            run(server, 4)
            assert [len(it) for it in snapshots] == [2]

    with pytest.raises(gas.FileError, match=r"players\.db: ann('s Purse.item stays| is saved without)"):
        play()
    assert "Purse." in caplog.text
    with serving(saved) as server:
        ann, ben = (join(server, name).actors[0] for name in ("ann", "ben"))
        assert (ann[Purse.gold], ann[Purse.item], ben[Purse.gold]) == (5, "sword", 15)


def test_a_player_who_cannot_be_saved_at_all_keeps_the_last_save_and_the_others_go_on(
    saved, snapshots, monkeypatch
):
    monkeypatch.setattr("gas._state.saves.actors.MAX_BYTES", 1000)

    def play():
        with serving(saved) as server:
            ann = join(server, "ann").actors[0]
            join(server, "ben").actors[0].set_base(Purse.gold, 50)
            for number in range(200):
                ann.add_tag(f"Seen.Room{number}")
            run(server, 4)
            assert [it.name for it in snapshots[0].values()] == ["ben"]

    with pytest.raises(gas.FileError, match=r"players\.db: ann cannot be saved: the save would have"):
        play()
    assert gold(saved, "ann", "ben") == [7, 50]


def test_a_timer_that_a_leaving_player_loses_is_logged(path, caplog):
    with serving(path) as server:
        ann = join(server, "ann")
        hero = ann.actors[0]
        server.world.after(9, lambda: hero.add_base(Purse.gold, 5))
        ann.disconnect("left")
    assert "ann is saved without the timer" in caplog.text


def execute(statement):
    def change(path):
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda it: it.write_bytes(b"\n"), "not a state file"),
        (lambda it: it.write_text("my notes\n" * 99), "not a state file"),
        (execute("PRAGMA application_id = 0"), "not a state file"),
        (execute("PRAGMA user_version = 2"), "newer than this gas reads"),
        (execute("DROP TABLE players"), "damaged"),
        (lambda it: it.write_bytes(it.read_bytes()[:5000]), "damaged"),
        (lambda it: it.write_bytes(it.read_bytes().replace(b"Purse", b"Purge")), "checksum"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(saved, change, cause):
    change(saved)
    before = saved.read_bytes()
    with pytest.raises(gas.FileError, match=rf"players\.db: .*{cause}"):
        StateFile(saved)
    assert saved.read_bytes() == before


def test_a_file_serves_one_server(saved):
    with StateFile(saved), pytest.raises(gas.FileError, match="in use"):
        StateFile(saved)


def test_an_invitation_outlives_a_restart_unless_options_give_another(path):
    def invitation(**options):
        with StateFile(path) as state, Host(GAME, state=state, **options) as host:
            return host.invitation.fingerprint, host.invitation.token

    first = invitation()
    assert invitation(token="mine") == (first[0], "mine")
    assert invitation() == first


def test_a_recording_replays_without_the_file(saved, tmp_path):
    game = attrs.evolve(GAME, on_leave=lambda it: pay(it, it, 1))
    server = RecordedServer(game, tmp_path / "match.gasrec", seed=0)
    with StateFile(shutil.copy(saved, tmp_path / "copy")) as state:
        state.keep(server)
        for _ in range(2):
            ann = join(server, "ann")
            pay(ann, join(server, "ben")._real, 1)
            ann.disconnect("left")
    server.close()
    (tmp_path / "copy").unlink()
    result = replay(tmp_path / "match.gasrec", [game])
    assert (result.difference, result.cut_at, result.errors) == (None, None, ())


def test_a_lab_that_records_is_refused(path, tmp_path):
    lab = gas.Lab(game=GAME, record=tmp_path / "run.gasrec")
    with StateFile(path) as state, pytest.raises(gas.UsageError, match="record"):
        state.keep(lab.server)
    lab.close()


def test_a_server_that_has_fallen_behind_saves_by_the_clock(path, snapshots, monkeypatch):
    seconds = iter(range(0, 10_000, 5))
    monkeypatch.setattr(store.Store, "now", lambda self: next(seconds))
    with serving(path) as server:
        join(server, "ann")
        server.tick()
        assert snapshots
