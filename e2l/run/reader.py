"""Explaining records that a model was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from e2l.arrays.groups import Bools, Ints
from e2l.checks import placement
from e2l.corpus import NO_ENTITY, Bags
from e2l.corpus.index import Index
from e2l.explain import evidence, relevance
from e2l.explain.classifiers import Classifier, Shardable
from e2l.options import Options
from e2l.results import Span
from e2l.text.chunks import chunk
from e2l.text.project_terms import ProjectTerms
from e2l.text.stop_words import stop_words
from e2l.text.tokens import Tokens, Vocabulary


@dataclass(frozen=True)
class Learnt:
    """What was trained on one shard."""

    classifiers: Sequence[Classifier]
    chunk_terms: list[str]


@dataclass(frozen=True)
class Reader:
    words: Vocabulary
    chunk_terms: list[str]
    """The classifiers' terms, if those are noun chunks."""
    index: Index
    classifiers: Sequence[Classifier]

    @classmethod
    def of(cls, terms: ProjectTerms, index: Index, shards: Sequence[Learnt]) -> Reader:
        classifiers = shards[0].classifiers
        if len(shards) > 1:  # so the options have one classifier, and it can be sharded
            pieces = [cast(Shardable, shard.classifiers[0]) for shard in shards]
            classifiers = [pieces[0].joined(pieces, index.cell_key)]
        return cls(terms.vocabulary, shards[0].chunk_terms, index, classifiers)

    def read(
        self, texts: Sequence[str], given: Ints, unplaced: Bools, options: Options
    ) -> tuple[Ints, list[tuple[Span, ...]]]:
        """The likeliest entity of each `unplaced` text, and spans for that or the given entity."""
        tokens = self.words.tokenise(texts)
        bags, nowhere = Bags.of(tokens), np.full(len(texts), NO_ENTITY)
        likeliest = np.where(unplaced, placement.place(self.index, bags, nowhere), NO_ENTITY)
        vocabulary = self.words
        if options.tokens == "chunks":
            chunks, terms = chunk(
                texts, tokens, _is_stop(tokens, vocabulary, options), options.parser
            )
            vocabulary = self._chunks
            tokens = replace(chunks, term=vocabulary.numbers(terms)[chunks.term])
            bags = Bags.of(tokens)
        is_stop = _is_stop(tokens, vocabulary, options)[bags.first_token]
        known = (bags.term < len(vocabulary.terms)).astype(float)
        weights = evidence.weigh(
            self.classifiers, options, bags, is_stop, known, np.maximum(given, likeliest)
        )
        return likeliest, relevance.spans(
            tokens, weights[bags.of_token], is_stop[bags.of_token], len(texts), options
        )

    def closest(self, texts: Sequence[str]) -> Ints:
        bags, closest = Bags.of(self.words.tokenise(texts)), np.full(len(texts), NO_ENTITY)
        known = bags.term < len(self.words.terms)
        text, entity = self.index.nearest(
            bags.record[known], bags.term[known], np.ones(known.sum()), closest, 1
        )
        closest[text] = entity
        return closest

    @cached_property
    def _chunks(self) -> Vocabulary:
        return Vocabulary(self.chunk_terms)


def _is_stop(tokens: Tokens, vocabulary: Vocabulary, options: Options) -> Bools:
    index = vocabulary.index
    return np.isin(
        tokens.term, [index[word] for word in stop_words(options.language) if word in index]
    )
