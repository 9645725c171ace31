import os

import pytest

from tierwork import TierworkError
from tierwork.base import parallel


@pytest.fixture
def eager(monkeypatch):
    """Make any work count as worth a pool."""
    monkeypatch.setattr(parallel, "_BATCH_SECONDS", 1e-9)
    monkeypatch.setattr(parallel, "_WORTH_A_POOL_SECONDS", 0)


def with_process(number):
    return number, os.getpid()


def die_in_a_worker(parent):
    return parent if os.getpid() == parent else os._exit(1)


def test_one_job_stays_in_this_process(eager):
    assert list(parallel.map_each(with_process, range(9), jobs=1, doing="")) == [(n, os.getpid()) for n in range(9)]


def test_a_pool_keeps_the_order(eager):
    numbers, processes = zip(*parallel.map_each(with_process, range(40), jobs=2, doing=""), strict=True)
    assert numbers == tuple(range(40))
    assert set(processes) > {os.getpid()}


def test_a_dead_worker_is_a_clear_error(eager):
    with pytest.raises(TierworkError, match="worker process died"):
        list(parallel.map_each(die_in_a_worker, [os.getpid()] * 9, jobs=2, doing=""))
