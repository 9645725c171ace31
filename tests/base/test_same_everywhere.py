"""Long work gives the same bytes in one process, in a pool of either kind, and on a cluster that loses a worker."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

import tierwork
from tierwork.base import cluster, parallel

pytestmark = pytest.mark.full


def everything(run, corpus, name, *flags):
    """What the five long tasks write and print, by name."""
    os.environ["TIERWORK_CACHE"] = str(Path(f"cache-{name}").resolve())
    vowels = ("phones == vowel & speaker.id == 1002", corpus)
    made = {
        "find": run("find", "phones =~ .", corpus, "--with", "item.stress", "--json", *flags).out,
        "check": run("check", corpus, "--json", *flags).out,
        "measure": run("measure", *vowels, "--what", "f0,f1", "--json", *flags).out,
    }
    run("export", corpus, "--to", "huggingface", "--rate", "8000", "-o", f"{name}/export", *flags)
    run("align", corpus, "-o", f"{name}/align", *flags)
    return made | {path.relative_to(name): path.read_bytes() for path in Path(name).rglob("*") if path.is_file()}


@pytest.fixture
def corpus(miniatures, monkeypatch):
    pytest.importorskip("parselmouth")
    monkeypatch.setenv("TIERWORK_CACHE", "")
    monkeypatch.setattr(parallel, "_BATCH_SECONDS", 0.02)
    monkeypatch.setattr(parallel, "_WORTH_A_POOL_SECONDS", 0)
    return miniatures["bits-us"]


@pytest.fixture
def dask(tmp_path):
    """A client of a scheduler on loopback, and the processes of the scheduler and its two workers."""
    distributed = pytest.importorskip("distributed")

    def start(*arguments):
        shared = ("--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(tmp_path / "scheduler.json"))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([sys.executable, "-m", "dask", *arguments, *shared], **quiet)

    scheduler = start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
    workers = [start("worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(tmp_path / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, [scheduler, *workers]
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def test_one_process_pools_and_a_cluster_agree(run, corpus, dask, monkeypatch):
    alone = everything(run, corpus, "alone", "--jobs", "1")
    assert len(alone) > 100
    assert everything(run, corpus, "pool", "--jobs", "2") == alone
    with monkeypatch.context() as patch:
        patch.setattr(multiprocessing, "get_context", partial(multiprocessing.get_context, "spawn"))
        assert everything(run, corpus, "spawned", "--jobs", "2") == alone

    client, (_, worker, _) = dask
    killed = threading.Event()

    def kill_one_during_the_export():
        while not killed.wait(0.02):
            if len(list(Path("cluster").rglob("*.wav"))) > 10:
                worker.kill()
                killed.set()

    threading.Thread(target=kill_one_during_the_export, daemon=True).start()
    try:
        assert everything(run, corpus, "cluster", "--cluster", client.scheduler.address) == alone
        assert killed.is_set()
    finally:
        killed.set()
    assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] > 20

    with tierwork.cluster(client.scheduler.address), pytest.raises(tierwork.TierworkError, match="another version"):
        list(cluster.on_cluster(partial(cluster._run_on_worker, len, stamp="other", folder="."), [[1]]))


def test_a_cluster_that_loses_its_scheduler_says_so(dask, monkeypatch):
    client, (scheduler, *_) = dask
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 3)
    with tierwork.cluster(address := client.scheduler.address):
        results = cluster.on_cluster(time.sleep, [0.05] * 1000)
        next(results)
        scheduler.kill()
        with pytest.raises(tierwork.TierworkError, match="scheduler has gone"):
            list(results)
        with pytest.raises(tierwork.TierworkError, match="scheduler has gone"):
            list(cluster.on_cluster(time.sleep, [0]))
    with pytest.raises(tierwork.TierworkError, match="no Dask scheduler answers"), tierwork.cluster(address):
        pass


def test_workers_stop_when_their_parent_is_killed(tmp_path):
    script = (
        "import os, time\nfrom tierwork.base import parallel\n"
        "def work(_):\n    time.sleep(0.1)\n    print(os.getpid(), flush=True)\n"
        "if __name__ == '__main__':\n    list(parallel.map_each(work, range(9000), jobs=2, doing=''))\n"
    )
    (tmp_path / "script.py").write_text(script)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE) as parent:
        while int(parent.stdout.readline()) == parent.pid:
            time.sleep(0.01)
        parent.kill()
        parent.communicate(timeout=30)  # The pipe closes only when the workers have gone too.
        assert parent.returncode < 0
