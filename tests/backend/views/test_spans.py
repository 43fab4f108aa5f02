from itertools import combinations, count

import numpy as np
import pytest

from e2l.ner import Rules, Tag
from ml_backend import views
from ml_backend.storage.store import Store
from ml_backend.studio import label_config
from ml_backend.studio.params import Params
from ml_backend.views.spans import config
from tests.e2e.span_driver import edited, spans

MUSIC = label_config.shipped("music_config.xml")
LAYOUT = views.resolve(MUSIC, Params(), ["text"])
TEXT = "Mira - Oak Road (Live)"


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    store.update(config=MUSIC)
    yield store
    store.close()


def suggest(store, text=TEXT, **data):
    return views.predict(Rules("music"), [{"data": {"text": text, **data}}], LAYOUT, store)[0]


def task_with(*results, number=1, times=count(10), text=TEXT, **more):  # noqa: B008
    made = [{"result": each, "updated_at": str(next(times)), "lead_time": 1} for each in results]
    stamps = {"created_at": "1", "updated_at": made[-1]["updated_at"]}
    return {"id": number, "data": {"text": text}, "annotations": made, **stamps, **more}


@pytest.mark.parametrize("gone", [c for n in range(4) for c in combinations(range(3), n)])
def test_whichever_spans_are_deleted_the_task_counts_and_they_stay_away(store, gone):
    offered = suggest(store)
    removed = {spans(offered)[place][0]: None for place in gone}
    task = task_with(edited(offered, removed), predictions=[offered] * (len(gone) == 3))
    assert views.read_task(task, LAYOUT).accepted == (not gone)
    store.absorb([task])
    assert spans(suggest(store)) == [each for each in spans(offered) if each[0] not in removed]


def test_an_edit_beats_a_later_untouched_suggestion_on_the_same_task(store):
    offered = suggest(store)
    task = task_with(edited(offered, {"Mira": "TITLE"}), edited(offered, {}))
    reading = views.read_task(task, LAYOUT)
    assert (reading.tags[0], reading.accepted) == (Tag(0, 4, "TITLE"), False)


def test_the_ids_of_version_0_1_still_tell_what_was_corrected(store):
    first, second, _ = edited(suggest(store), {"Oak Road": "PERSON"})
    results = [first | {"id": "e2l1_span_0_0_f_s0-4-7-15-17-21"}, second | {"id": "e2l_span1"}]
    store.absorb([task_with([each | {"meta": None} for each in results])])
    assert spans(suggest(store)) == [("Mira", "PERSON"), ("Oak Road", "PERSON")]


def test_an_annotation_from_elsewhere_is_compared_with_the_imported_spans(store):
    imported = [[0, 4, "TITLE"], [7, 10, "TITLE"]]
    kept = [each | {"meta": {}} for each in suggest(store, spans=imported)["result"][:1]]
    task = task_with(kept) | {"data": {"text": TEXT, "spans": imported}}
    assert views.read_task(task, LAYOUT).accepted is None
    store.absorb([task])
    assert spans(suggest(store, "Tam - Oak", spans=[[0, 3, "TITLE"], [6, 99, "TITLE"]])) == [
        ("Tam", "TITLE")
    ]


def test_a_long_texts_prediction_grows_in_step_with_its_spans(store):
    def size(number):
        imported = [[3 * place, 3 * place + 2, "TITLE"] for place in range(number)]
        return len(str(suggest(store, "ab " * number, spans=imported)))

    assert size(1000) < 12 * size(100)


def test_25_labels_get_colours_that_are_far_apart():
    rgb = np.array([list(bytes.fromhex(each[1:])) for each in config.colours(25)])
    assert min(np.linalg.norm(one - other) for one, other in combinations(rgb, 2)) > 55


def test_changing_labels_leaves_the_rest_of_a_config():
    own = config.new(["A", "B"]).replace("<Text", "<!-- ours --><Header value='Hi'/><Text")
    changed = config.changed(own, "label", ['C & "D"'], ["A"])
    assert views.resolve(changed, Params(), ["text"]).evidence_labels == ["B", 'C & "D"']
    assert '<!-- ours --><Header value="Hi"/>' in changed
    assert all(changed.count(colour) <= 1 for colour in config.colours(3))
