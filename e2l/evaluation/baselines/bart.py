"""BART's summary of each pseudo-description, with its terms ranked by their position."""

import numpy as np
import torch
import transformers

from e2l.arrays import groups
from e2l.arrays.groups import Bools
from e2l.corpus import Corpus
from e2l.explain import evidence, relevance
from e2l.explain.classifiers.neural import device
from e2l.options import Options
from e2l.results import Term
from e2l.text import hub

MODEL = "facebook/bart-large-cnn"


def rank(words: Corpus, wanted: Bools, options: Options) -> list[tuple[Term, ...]]:
    tokenizer = hub.load(transformers.AutoTokenizer, MODEL)
    model = hub.load(transformers.AutoModelForSeq2SeqLM, MODEL).to(device())
    summaries = [""] * words.entity_count
    clusters = groups.split(list(words.texts), words.entity + 1, words.entity_count + 1)[1:]
    for entity in np.flatnonzero(wanted):
        # BART reads only the start, and the records are sorted by text.
        texts = [
            clusters[entity][place]
            for place in np.random.default_rng(0).permutation(len(clusters[entity]))
        ]
        limit = model.config.max_position_embeddings
        inputs = tokenizer(" ".join(texts), truncation=True, max_length=limit, return_tensors="pt")
        with torch.no_grad():
            summary = model.generate(**inputs.to(device()))[0]
        summaries[entity] = tokenizer.decode(summary, skip_special_tokens=True)
    return by_position(summaries, options)


def by_position(summaries: list[str], options: Options) -> list[tuple[Term, ...]]:
    words = Corpus.build(summaries, np.arange(len(summaries)), len(summaries), options.language)
    corpus = evidence.in_tokens(words, options)
    earliness = ~corpus.is_stop[corpus.bags.term] / (
        1 + groups.rank(corpus.tokens.record)[corpus.bags.first_token]
    )
    return relevance.ranked_terms(
        corpus, relevance.sum_per_entity(corpus, earliness), options.listed_terms
    )
