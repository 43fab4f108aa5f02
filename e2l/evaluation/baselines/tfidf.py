"""TF-IDF over pseudo-descriptions: each entity's records joined into one document."""

import numpy as np

from e2l.arrays.groups import Bools
from e2l.corpus import Corpus
from e2l.explain import evidence, relevance
from e2l.options import Options
from e2l.results import Term


def rank(words: Corpus, wanted: Bools, options: Options) -> list[tuple[Term, ...]]:
    corpus = evidence.in_tokens(words, options)
    term, cell = corpus.cells.term, corpus.cell_of_token
    frequency = np.bincount(cell[cell >= 0], minlength=len(term)) * ~corpus.is_stop[term]
    rarity = (
        np.log((1 + corpus.entity_count) / (1 + corpus.entities_with_term)) + 1
    )  # as scikit-learn's
    return relevance.ranked_terms(corpus, frequency * rarity[term], options.listed_terms)
