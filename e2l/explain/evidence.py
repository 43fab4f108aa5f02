"""Steps 1 and 2 of the paper: train classifiers on the clusters, and explain them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from e2l import registry
from e2l.arrays import groups
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.corpus import NO_ENTITY, Bags, Corpus
from e2l.corpus.index import Index
from e2l.explain import feedback, relevance, sampling
from e2l.explain.classifiers import Classifier
from e2l.options import Options
from e2l.records import Record
from e2l.results import Span, Term
from e2l.text.chunks import chunk
from e2l.text.terms import Terms

_RIVALS = 5


@dataclass(frozen=True)
class Evidence:
    corpus: Corpus
    """As it was explained: perhaps in noun chunks, perhaps grouped by the predicted entity."""
    classifiers: Sequence[Classifier]
    of_entry: Floats
    of_cell: Floats

    def terms(self, options: Options) -> list[tuple[Term, ...]]:
        in_words = options.tokens == "words"  # the paper's chunks stay as they are
        return relevance.ranked_terms(self.corpus, self.of_cell, options.listed_terms, in_words)

    def spans(
        self, classifiers: Sequence[Classifier], further: Ints, options: Options
    ) -> list[tuple[Span, ...]]:
        """Each record's spans.

        `further` gives an entity for records that were not explained. It may be in any shard, so
        it and the `classifiers` are the project's.
        """
        corpus, bags, of_entry = self.corpus, self.corpus.bags, self.of_entry
        if (further != NO_ENTITY).any():
            of_entry = of_entry + weigh(
                classifiers,
                options,
                replace(bags, term=corpus.terms.number[bags.term]),
                corpus.is_stop[bags.term],
                corpus.entry_support,
                further,
            )
        is_stop = corpus.is_stop[corpus.tokens.term]
        return relevance.spans(
            corpus.tokens, of_entry[bags.of_token], is_stop, len(corpus.texts), options
        )

    def of_words(self, words: Corpus) -> Floats:
        """The relevance of each cell of the corpus in words: a word has that of its chunk."""
        if words is self.corpus:
            return self.of_cell
        own, tokens = self.corpus, words.tokens
        holder = (
            np.searchsorted(
                groups.pair(own.tokens.record, own.tokens.start),
                groups.pair(tokens.record, tokens.start),
                side="right",
            )
            - 1
        )
        agreed = (own.entity == words.entity)[tokens.record]
        of_token = self.of_entry[own.bags.of_token[holder]] * agreed
        return relevance.sum_per_entity(
            words, groups.maximum(words.bags.of_token, of_token, len(words.bags.term))
        )


def gather(
    words: Corpus,
    records: Sequence[Record],
    options: Options,
    wanted: Bools | None = None,
    progress: Callable[[str, float], None] = lambda stage, done: None,
) -> Evidence:
    """Only the `wanted` entities are explained; the classifiers learn all."""
    progress("Training", 0.0)
    kinds = [registry.load(registry.CLASSIFIERS, name) for name in options.classifiers]
    corpus = in_tokens(words, options)
    votes = feedback.votes(corpus, records)
    classifiers = [kind.fit(corpus, votes, options) for kind in kinds]
    if options.group_by == "predicted":
        corpus = corpus.regrouped(predict(classifiers, corpus), corpus.entity_count)

    wanted = np.ones(corpus.entity_count, dtype=bool) if wanted is None else wanted
    asked = np.append(wanted, False)[corpus.entity]
    sampled = asked & sampling.sample_records(corpus, wanted) if options.sample_records else asked
    bags, priority = corpus.bags, corpus.entry_support
    if options.sample_tokens:  # chunks first
        priority = (
            priority + np.array([" " in each for each in corpus.spellings], dtype=bool)[bags.term]
        )
    entity = np.where(sampled, corpus.entity, NO_ENTITY)
    of_entry = weigh(
        classifiers,
        options,
        bags,
        corpus.is_stop[bags.term],
        priority,
        entity,
        lambda done: progress("Explaining", done),
    )
    of_cell = relevance.sum_per_entity(corpus, of_entry)

    # A record that was not sampled shows the mean relevance that its terms have in the sample.
    cell, left_out = corpus.cells.of_entry, (asked & ~sampled)[bags.record]
    explained = relevance.sum_per_entity(corpus, sampled[bags.record].astype(float))
    of_entry[left_out] = (of_cell / np.maximum(explained, 1))[cell[left_out]]
    for batch in relevance.batches(bags, np.flatnonzero(left_out)):
        of_entry[batch] = relevance.beta_cut(of_entry[batch], options.beta)
    return Evidence(corpus, classifiers, of_entry, of_cell)


def weigh(
    classifiers: Sequence[Classifier],
    options: Options,
    bags: Bags,
    is_stop: Bools,
    priority: Floats,
    entity: Ints,
    progress: Callable[[float], None] = lambda done: None,
) -> Floats:
    """The relevance of each bag entry for its record's entity, after the beta cut."""
    explainer = registry.load(registry.EXPLAINERS, options.explainer)
    limits = sampling.TOKENS if options.sample_tokens else None
    entries = relevance.features(bags, is_stop, priority, entity, limits)
    found, done = np.zeros(len(bags.term)), 0
    for batch in relevance.batches(bags, entries):
        for classifier in classifiers:
            weights = explainer(classifier, bags.term[batch], entity[bags.record[batch[:, 0]]])
            kept = relevance.beta_cut(weights, options.beta)
            # In an ensemble each classifier has one vote a record, to share among its terms.
            found[batch] += (
                kept / kept.sum(axis=1, keepdims=True).clip(1e-9) if classifiers[1:] else kept
            )
        done += batch.size
        progress(done / len(entries))
    return found


def predict(classifiers: Sequence[Classifier], corpus: Corpus) -> Ints:
    """Each clustered record's likeliest entity, among its own and the closest others."""
    bags = corpus.bags
    asker, rival = Index.of(corpus).nearest(
        bags.record, bags.term, np.ones(len(bags.term)), corpus.entity, _RIVALS
    )
    candidates = np.repeat(corpus.entity[:, None], _RIVALS + 1, axis=1)
    candidates[asker, groups.rank(asker) + 1] = rival
    predicted = corpus.entity.copy()
    for batch in relevance.batches(bags, relevance.corpus_features(corpus)):
        record, whole = bags.record[batch[:, 0]], np.ones((1, batch.shape[1]), dtype=np.float32)
        terms, entities = (
            np.repeat(bags.term[batch], _RIVALS + 1, axis=0),
            candidates[record].ravel(),
        )
        chances = np.sum([each.masked(terms, entities)(whole) for each in classifiers], axis=0)
        predicted[record] = candidates[record, chances.reshape(len(record), -1).argmax(axis=1)]
    return predicted


def in_tokens(words: Corpus, options: Options) -> Corpus:
    if options.tokens == "words":
        return words
    tokens, terms = chunk(
        words.texts, words.tokens, words.is_stop[words.tokens.term], options.parser
    )
    return replace(
        words, tokens=tokens, bags=Bags.of(tokens), terms=Terms.of(terms, options.language)
    )
