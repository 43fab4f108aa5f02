"""A project's copy: damaged, read again, and used for long."""

import gc
import random
from contextlib import closing, suppress

import psutil
import pytest

from e2l.decisions import stand_in
from ml_backend.storage.database import DamageError
from ml_backend.storage.schema import FILE
from ml_backend.storage.state import State
from ml_backend.storage.store import Store
from ml_backend.studio import label_config
from ml_backend.training.live_model import LiveModel
from ml_backend.training.pool import TrainerPool
from ml_backend.views import predict
from ml_backend.views.review import Review


def named(task, name, number=1):
    result = {"from_name": "name", "value": {"text": [name]}}
    stamp = f"2028-01-01T00:00:00.{number:06}Z"
    return task | {"updated_at": stamp, "annotations": [{"result": [result], "updated_at": stamp}]}


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: random.Random(0).randbytes(len(whole)),
        lambda whole: whole[:8192] + bytes(len(whole) - 8192),
        lambda whole: whole.replace(b"X200", b"X2O0"),
        lambda whole: whole.replace(b"X200", b"X2\xff0"),
    ],
    ids=["emptied", "cut", "noise", "zeros", "a letter", "not UTF-8"],
)
def test_a_damaged_store_starts_afresh_for_all_who_share_it(fill, tmp_path, damage):
    path = fill(tmp_path) / FILE
    path.write_bytes(damage(path.read_bytes()))
    with closing(Store(tmp_path)) as first, closing(Store(tmp_path)) as second:
        second.state()
        with suppress(DamageError):
            first.snapshot()
        assert first.snapshot() == (State(), [])
        first.update(config="new")
        assert second.state() == State(config="new")


def test_the_order_of_pulls_does_not_matter(fill, pulled_tasks, tmp_path):
    older, newer = named(pulled_tasks[0], "Older", 1), named(pulled_tasks[0], "Newer", 2)
    with (
        closing(Store(fill(tmp_path / "a", [newer, *pulled_tasks[2:]]))) as direct,
        closing(Store(fill(tmp_path / "b", pulled_tasks[::-1]))) as winding,
    ):
        for task in newer, older, newer, older:
            winding.absorb([task], deleted=[2])
        assert winding.snapshot() == direct.snapshot()
        assert Review(winding.readings_about([stand_in("101")])).names == {"101": "Newer"}


def test_a_new_config_is_not_trained_on_until_every_task_is_read_again(
    fill, pulled_tasks, tmp_path
):
    tasks = [task | {"id": task["id"] + 1000 * n} for n in range(4) for task in pulled_tasks]
    with closing(Store(fill(tmp_path, tasks))) as store:
        store.update(config=label_config.shipped().replace("$text", "Title: $text"))
        store.absorb(tasks[:1])
        assert not store.state().is_read
        store.read_again()
        state, readings = store.snapshot()
        assert state.is_read
        assert [each.records[0].text[:6] for each in readings] == ["Title:"] * len(tasks)


def test_disk_and_memory_stay_bounded_over_thousands_of_submits(fill, pulled_tasks, tmp_path):
    me = psutil.Process()
    others = me.children()
    with closing(TrainerPool()) as trainers, closing(Store(fill(tmp_path))) as store:
        learner, (trainer,) = LiveModel(store, trainers), set(me.children()).difference(others)

        def use_after(submits):
            for number in submits:
                task = pulled_tasks[number % 200]
                store.absorb([named(task, f"Name {number}", number)])
                if number % 50 == 0 or number == submits[-1]:
                    learner.fast.kick()
                    learner.fast.join()
                state = store.state()
                predict(learner.loaded(state).model, [task], state.layout, store)
            assert state.trained_on == state.recipe
            gc.collect()
            files = [path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()]
            return len(files), sum(files), len(gc.get_objects()), trainer.memory_info().rss

        early, late = use_after(range(500)), use_after(range(500, 3000))
    room = 0, 1_000_000, 1500, 30_000_000
    assert all(new - old <= most for old, new, most in zip(early, late, room, strict=True))


def test_imported_annotations_are_dated_in_label_studio_only_once_edited(
    fill, pulled_tasks, tmp_path
):
    imported = [named(task, "Imported") for task in pulled_tasks]
    with closing(Store(fill(tmp_path, imported))) as store:
        assert store.undated() == {}
        edited = named(pulled_tasks[0], "Imported", 2)
        store.absorb([edited])
        (meta,) = store.undated().values()
    assert imported[0]["updated_at"] in meta
    assert edited["updated_at"] not in meta
