import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from ml_backend.storage.store import Store
from ml_backend.training.live_model import LiveModel
from ml_backend.training.pool import TrainerPool
from ml_backend.training.trainer import Outcome


def test_each_project_returns_to_its_own_living_trainer(fill, tmp_path):
    folders, others = [fill(tmp_path / name) for name in "ab"], psutil.Process().children()
    for folder in folders:
        (folder / "fast").mkdir()
    with closing(TrainerPool()) as pool, ThreadPoolExecutor(2) as both:
        list(both.map(lambda folder: pool.train("fast", folder), folders))
        trainers = set(psutil.Process().children()).difference(others)

        def trainer_of(folder):
            before = {each: each.io_counters().read_chars for each in trainers}
            assert pool.train("fast", folder).trained_on
            return max(trainers, key=lambda each: each.io_counters().read_chars - before[each])

        first, second = map(trainer_of, folders)
        assert first != second
        assert list(map(trainer_of, folders[::-1] * 2)) == [second, first] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, niceness belongs to the process")
def test_every_thread_of_a_trainer_gives_way(fill, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    folder, others = fill(tmp_path), psutil.Process().children()
    (folder / "fast").mkdir()
    with closing(TrainerPool()) as pool:
        assert pool.train("fast", folder).trained_on
        (trainer,) = set(psutil.Process().children()).difference(others)
        threads = [each.id for each in trainer.threads()]
        assert min(os.getpriority(os.PRIO_PROCESS, each) for each in threads) > os.nice(0)
        assert all(os.sched_getaffinity(each) == set(trainer.cpu_affinity()) for each in threads)


class ScriptedPool(TrainerPool):
    """Real fast trainings. Each slow one ends with the next of `marks`, or fails for a None."""

    def __init__(self, store, marks):
        super().__init__()
        self.store, self.marks = store, marks

    def train(self, pace, folder):
        if pace == "fast":
            return super().train(pace, folder)
        mark = self.marks.pop(0)
        return (
            Outcome(problem="no network")
            if mark is None
            else Outcome(self.store.state().inputs + mark)
        )


def test_a_slow_part_runs_in_rounds_and_is_tried_again_on_request(fill, tmp_path):
    with closing(Store(fill(tmp_path))) as store:
        store.update(params={"classifier": "logistic"})
        with closing(ScriptedPool(store, [None, "half", ""])) as pool:
            model = LiveModel(store, pool)

            def train():
                model.fast.kick()
                for runner in [model.fast, model.slow] * 4:
                    runner.join()
                return store.state()

            assert "no network" in train().slow_problem
            assert train().slow_problem
            assert pool.marks == ["half", ""]
            model.retry()
            state = train()
            assert (pool.marks, state.problem, state.trained_on) == ([], "", state.recipe)
