import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from typer.testing import CliRunner

import e2l
from e2l import Options, Record, Term
from e2l.cli.main import app
from e2l.evaluation.baselines import tfidf
from e2l.evaluation.measures import measure
from e2l.run.shards import undivided


def terms(*texts):
    return [Term(text, 1) for text in texts]


def test_the_papers_measures():
    found = measure(
        [
            ("Opti EM 5", terms("E-M5", "red Opti", "kit"), "opti em5"),
            ("Saw", terms("saw"), "Kestrix saw"),
        ]
    )
    assert found.precision[:3] == pytest.approx([1, (2 / 3 + 1) / 2, 0.75], abs=1e-4)
    assert found.recall[:3] == (0.5, 0.75, 0.75)
    assert found.f1[1] == pytest.approx((0.8 + 2 / 3) / 2, abs=1e-4)
    assert (found.p_star, found.p_star_is_1, found.exact) == (0.3333, 0, 0.5)


def test_the_tfidf_baseline_ranks_as_scikit_learn_does():
    documents = ["aero aero aero kit kit red", "pulse kit kit kit red"]
    plan, shard = undivided([Record(text, str(n), str(n)) for n, text in enumerate(documents)])
    ranked = tfidf.rank(shard.as_corpus("en"), plan.wanted([]), Options())
    vectoriser = TfidfVectorizer(norm=None)
    for own, row in zip(ranked, vectoriser.fit_transform(documents).toarray(), strict=True):
        assert [term.score for term in own] == pytest.approx(
            [row[vectoriser.vocabulary_[term.text]] for term in own], abs=1e-3
        )
    assert [term.text for term in ranked[1]] == ["kit", "pulse", "red"]


def test_confirmed_names_are_not_scored(example):
    gold = {"101": "Something else", "114": "Tessaly Note S4"}
    found = e2l.evaluate(example, gold, names={"101": gold["101"]})
    assert (found.entities, found.exact) == (1, 1)


@pytest.mark.parametrize("options", [[], ["--baseline", "tfidf"]])
def test_the_command_prints_a_table_and_draws_a_plot(example_path, tmp_path, options):
    (tmp_path / "gold.csv").write_text("entity_id,name\n114,Tessaly Note S4 Smartphone\n")
    arguments = [
        "evaluate",
        example_path,
        "--gold",
        tmp_path / "gold.csv",
        "--plot",
        tmp_path / "plot.png",
        *options,
    ]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert "Entities with P* = 1: 1 of 1" in result.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
