import numpy as np

import e2l
from benchmarks.fit_names import Project
from e2l import naming
from e2l.explain import identifying
from e2l.explain.term_facts import TermFacts
from e2l.naming.weights import ARRANGEMENT, RUN_SLOTS, WORD_SLOTS, default_weights


def test_the_order_of_the_keys_changes_no_name(example, monkeypatch):
    expected = e2l.label(example)
    backwards = {
        block: dict(reversed(weights.items()))
        for block, weights in reversed(default_weights().items())
    }
    monkeypatch.setattr(naming, "default_weights", lambda: backwards)
    assert e2l.label(example) == expected


def test_every_feature_meets_the_weight_of_its_name(example):
    project = Project.of([r for r in example if r.entity_id], {"101": "Aero"}, 1)
    facts, (runs,) = project.material(project.explained(identifying.shipped()))
    assert (
        identifying.features(TermFacts.of(project.corpus), project.rivals).keys()
        == identifying.shipped()["weights"].keys()
    )
    columns = dict.fromkeys(WORD_SLOTS, facts.word_features) | {"arrangement": ARRANGEMENT}
    columns |= dict.fromkeys(RUN_SLOTS, runs.feature_names)
    weights = naming.Weights.of(default_weights(), kinds=0)
    for block, names in columns.items():
        assert np.array_equal(weights[block], [default_weights()[block][name] for name in names])
