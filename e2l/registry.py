"""The interchangeable parts by name. Each is imported on first use, with its libraries."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from e2l.errors import InputError


@dataclass(frozen=True)
class Entry:
    path: str = ""
    """Of its class or function, if it has one."""
    can_shard: bool = False
    """Whether it gives the same result on each shard alone. Such a part is also fast."""


CLASSIFIERS = {
    "bayes": Entry("e2l.explain.classifiers.bayes:Bayes", can_shard=True),
    "logistic": Entry("e2l.explain.classifiers.logistic:Logistic"),
    "pairwise": Entry("e2l.explain.classifiers.pairwise:Pairwise"),
    "bert": Entry("e2l.explain.classifiers.bert:Bert"),
    "glove": Entry("e2l.explain.classifiers.glove:Glove"),
}
EXPLAINERS = {
    "lime": Entry("e2l.explain.explainers.lime:explain", can_shard=True),
    "lime-reference": Entry("e2l.explain.explainers.reference:explain"),
    "shap": Entry("e2l.explain.explainers.shap:explain"),
    "anchors": Entry("e2l.explain.explainers.anchors:explain"),
}
TOKENS = {"words": Entry(can_shard=True), "chunks": Entry()}
GROUPINGS = {"given": Entry(can_shard=True), "predicted": Entry()}
COMPOSERS = {
    "runs": Entry("e2l.naming:compose_from_runs", can_shard=True),
    "top-k": Entry("e2l.naming:compose_top_k", can_shard=True),
}
BASELINES = {
    "tfidf": Entry("e2l.evaluation.baselines.tfidf:rank"),
    "bart": Entry("e2l.evaluation.baselines.bart:rank"),
}
TAGGERS = {
    **dict.fromkeys(("light", "encoder", "large"), Entry("e2l.ner.crf:Crf")),
    "transformer": Entry("e2l.ner.transformer:Transformer"),
    "spacy": Entry("e2l.ner.transfer:Transfer"),
}

_PACKAGES = {
    **dict.fromkeys(("bert", "bart", "transformer"), ("torch", "transformers")),
    "glove": ("torch",),
    "lime-reference": ("lime",),
    "shap": ("shap",),
    "--scheduler": ("distributed",),
}


def load(table: Mapping[str, Entry], name: str) -> Any:
    if name not in table:
        raise InputError(f"There is no {name!r}. Use one of: {', '.join(table)}.")
    require(name)
    return resolve_name(table[name].path)


def require(name: str) -> None:
    """Check, without importing anything, that a part's packages are installed."""
    if missing := [package for package in _PACKAGES.get(name, ()) if not find_spec(package)]:
        raise InputError(
            f"{name} needs the package {missing[0]}. Run: pip install {' '.join(missing)}"
        )
