"""The interchangeable parts by name. Each is imported on first use, with its libraries."""

from collections.abc import Mapping
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from e2l.errors import InputError

CLASSIFIERS = {
    "bayes": "e2l.explain.classifiers.bayes:Bayes",
    "logistic": "e2l.explain.classifiers.logistic:Logistic",
    "pairwise": "e2l.explain.classifiers.pairwise:Pairwise",
    "bert": "e2l.explain.classifiers.bert:Bert",
    "glove": "e2l.explain.classifiers.glove:Glove",
}
EXPLAINERS = {
    "lime": "e2l.explain.explainers.lime:explain",
    "lime-reference": "e2l.explain.explainers.reference:explain",
    "shap": "e2l.explain.explainers.shap:explain",
    "anchors": "e2l.explain.explainers.anchors:explain",
}
COMPOSERS = {"runs": "e2l.naming:compose_from_runs", "top-k": "e2l.naming:compose_top_k"}
BASELINES = {
    "tfidf": "e2l.evaluation.baselines.tfidf:rank",
    "bart": "e2l.evaluation.baselines.bart:rank",
}
TAGGERS = {
    **dict.fromkeys(("light", "encoder", "large"), "e2l.ner.crf:Crf"),
    "transformer": "e2l.ner.transformer:Transformer",
    "spacy": "e2l.ner.transfer:Transfer",
}

_PACKAGES = {
    **dict.fromkeys(("bert", "bart", "encoder", "large", "transformer"), ("torch", "transformers")),
    "glove": ("torch",),
    "lime-reference": ("lime",),
    "shap": ("shap",),
    "--scheduler": ("distributed",),
}


def load(table: Mapping[str, str], name: str) -> Any:
    if name not in table:
        raise InputError(f"There is no {name!r}. Use one of: {', '.join(table)}.")
    require(name)
    return resolve_name(table[name])


def require(name: str) -> None:
    """Check, without importing anything, that a part's packages are installed."""
    if missing := [package for package in _PACKAGES.get(name, ()) if not find_spec(package)]:
        raise InputError(
            f"{name} needs the package {missing[0]}. Run: pip install {' '.join(missing)}"
        )
