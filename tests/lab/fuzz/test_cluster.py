"""A Dask cluster on loopback: a scheduler in this process, and workers that the tests start."""

import subprocess
import sys

import pytest

import gas
from gas.lab import fuzz

distributed = pytest.importorskip("distributed")

CAST = '[[step]]\nat = 0.5\nplayer = "alice"\nactivate = "Cast"\n'
CALL = '[[step]]\nat = 0\ncall = "judge"'
JUDGE = """
LIMIT = int(Path(__file__).with_name("limit.txt").read_text())

def judge(lab):
    import rules
    assert lab.seed < rules.LIMIT
"""
WORKER = """\
import asyncio, sys, distributed

async def main():
    options = dict(host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0", death_timeout=20)
    async with distributed.Worker(sys.argv[1], local_directory=".", **options) as worker:
        await asyncio.wait_for(worker.finished(), 120)

asyncio.run(main())
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("workers")
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        command = [sys.executable, "-c", WORKER, local.scheduler_address]
        workers = [subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            with distributed.Client(local, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=60)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_same_report_though_a_worker_is_killed_half_way(cluster, game, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr("gas.lab.fuzz.shrinking.MAX_TRIALS", 2)
    # The game needs a sibling module and a data file, and fails only on a late seed.
    path = game(top="duration = 0.1\ntick_rate = 10", steps=CALL)
    path.with_name("rules.py").write_text("from game import LIMIT")
    path.with_name("limit.txt").write_text("25")
    with path.with_suffix(".py").open("a") as file:
        file.write(JUDGE)
    at_home = fuzz.run(path, 30, jobs=2)
    assert at_home.failure.seed == 25

    def kill_one(progress):
        if progress.seeds == 5:
            workers[0].kill()

    assert fuzz.run(path, 30, scheduler=address, on_progress=kill_one) == at_home
    assert workers[0].wait(10) != 0


def test_a_seed_that_hangs_on_a_cluster_is_a_failure_and_its_worker_lives(cluster, game, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr("gas.lab.fuzz.shrinking.MAX_HANGS", 0)
    path = game("while True: pass", steps=CAST)

    failure = fuzz.run(path, 1, first=3, scheduler=address, timeout=0.25).failure

    assert (failure.seed, failure.fault.kind, failure.fault.file) == (3, "hang", str(path.with_suffix(".py")))
    assert workers[1].poll() is None


def test_a_cluster_explores_as_processes_do(cluster, game, tmp_path):
    steps = CAST.replace("0.5", "{ to = 0.4 }") + '[[expect]]\nat = 0.2\ncount = { "ability.activate" = 0 }\n'
    path, out = game(steps=steps), tmp_path / "failures"

    there = gas.lab.explore_scenario(path, scheduler=cluster[0], out=out)

    assert (there.runs, there.complete, there.failures[0].file) == (25, True, str(path))
    assert str(there) == str(gas.lab.explore_scenario(path, jobs=1, out=out))


def test_an_address_of_no_known_kind_is_refused(game):
    with pytest.raises(gas.GasError, match="cannot reach a Dask scheduler at nonsense://127"):
        fuzz.run(game(), scheduler="nonsense://127.0.0.1")
