"""Long work started from a notebook, from a plain script, and under Slurm."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from fault_kit import files
from kit import put

import tierwork

pytestmark = [pytest.mark.full, pytest.mark.skipif(sys.platform != "linux", reason="needs fork and a POSIX shell")]

EAGER = """
import multiprocessing, tierwork
from tierwork.base import parallel

parallel._BATCH_SECONDS = parallel._WORTH_A_POOL_SECONDS = 0  # So small a corpus would never be shared out.
"""


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Run code in an IPython kernel, as a notebook does. Returns what it printed, and the name of any exception."""
    pytest.importorskip("ipykernel")
    from jupyter_client import KernelManager
    from jupyter_client.kernelspec import KernelSpecManager

    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "TIERWORK_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / name))
    kernel = KernelManager(ip="127.0.0.1", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    kernel.start_kernel(cwd=tmp_path)
    client = kernel.client()

    def cell(code):
        def hear(message):
            printed.append(message["content"].get("text", ""))
            if printed[-1].startswith("stop me"):
                kernel.interrupt_kernel()

        printed = []
        reply = client.execute_interactive(code, timeout=300, output_hook=hear, stop_on_error=False)
        return "".join(printed).strip(), reply["content"].get("ename")

    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        yield cell
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_notebook_uses_a_pool_and_can_interrupt_it(cell, miniatures, tmp_path, method):
    corpus = tierwork.open(miniatures["taxi"])
    corpus.export(tmp_path / "alone", to="textgrid")
    cell(f"{EAGER}\nimport os, time\nmultiprocessing.set_start_method({method!r}, force=True)")
    cell("pools = []\nparallel._in_pool = lambda *given, real=parallel._in_pool: pools.append(1) or real(*given)")

    # Polars has started its threads by the time of the second pool.
    found = cell(f"corpus = tierwork.open({str(miniatures['taxi'])!r})\nprint(len(corpus.find('words =~ .', jobs=2)))")
    assert found == (str(len(corpus.find("words =~ ."))), None)
    assert cell("_ = corpus.export('pool', to='textgrid', jobs=2); print(len(pools) > 1)") == ("True", None)
    assert files(tmp_path / "pool") == files(tmp_path / "alone")

    endless = "for n, _ in enumerate(parallel.map_each(time.sleep, [0.05] * 9000, jobs=2, doing='')):"
    assert cell(f"{endless}\n    if n == 5: print('stop me', flush=True)") == ("stop me", "KeyboardInterrupt")
    assert cell("print(multiprocessing.active_children())") == ("[]", None)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_script_without_a_guard_is_told_so(tmp_path, method):
    start = f"multiprocessing.set_start_method({method!r}, force=True)"
    script = put(tmp_path / "script.py", f"{EAGER}{start}\nlist(parallel.map_each(abs, range(9), jobs=2, doing=''))")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert re.search(r'TierworkError: a worker process died.*__name__ == "__main__"', done.stderr)


SBATCH = """#!/bin/sh
# Stands in for Slurm: the job waits in the queue, and then runs on this machine. Its process group is its id.
cp "$1" job.sh
setsid sh -c 'until [ -s said ]; do sleep 0.1; done; exec bash job.sh' >job.log 2>&1 &
echo $! >>jobs
echo "Submitted batch job $!"
"""
SCANCEL = """#!/bin/bash
kill -KILL -- "-$1"
echo "$1" >>cancelled
"""


def test_the_manuals_slurm_example(miniatures, tmp_path, monkeypatch):
    pytest.importorskip("dask_jobqueue")
    page = (Path(__file__).parents[2] / "docs/guides/scale.md").read_text("utf-8")
    example = re.search(r"^from dask_jobqueue.*?(?=^```)", page, re.DOTALL | re.MULTILINE)[0]
    smaller = {"=16": "=2", "jobs=4": "jobs=1", "/data/voa": str(miniatures["voa-czech"]), "/data/lhotse": "out"}
    for theirs, ours in smaller.items():
        assert theirs in example
        example = example.replace(theirs, ours)
    for name, script in {"sbatch": SBATCH, "scancel": SCANCEL}.items():
        put(tmp_path / "bin" / name, script).chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    monkeypatch.setenv("DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS", repr(on_loopback))
    monkeypatch.setenv("DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS", "['--host', '127.0.0.1', '--no-dashboard']")
    try:
        with open("said", "w") as said:
            subprocess.run([sys.executable, "-c", EAGER + example], stderr=said, timeout=300, check=True)
        assert Path("cancelled").read_text() == Path("jobs").read_text()
    finally:
        if Path("jobs").exists() and not Path("cancelled").exists():
            subprocess.run(["scancel", Path("jobs").read_text().strip()])
    assert Path("said").read_text().startswith("Waiting for the cluster's first worker")
    assert "#SBATCH -t 01:00:00" in Path("job.sh").read_text()

    made = files(Path("out").rename("cluster"))
    tierwork.open(miniatures["voa-czech"]).export("out", to="lhotse")
    assert made == files("out")
