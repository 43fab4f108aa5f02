"""From scored candidates to each entity's name and its alternatives."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Floats, Ints
from e2l.naming.candidates import Candidates
from e2l.naming.word_facts import WordFacts

_SHORTLIST = 8
_FRAGMENT_PENALTY = 30.0
_STUTTER_PENALTY = 2.0
_STOCK_PENALTY = 5.0
_RARE_ORDER_PENALTY = 3.0
_RAGGED_PENALTY = 14.0
# The ranker is surer of itself than its record on new domains allows.
_TEMPERATURE, _CREDIT = 2.0, 0.6
# The best of poor candidates is doubtful too: this much score is worth one unit of log odds.
_SCORE_PER_LOG_ODDS = 13.0
# A name that fits many entities is seldom the whole name of any.
_VAGUENESS = 0.5


@dataclass(frozen=True)
class Shortlist:
    """Each entity's best candidates, sorted by entity and then from the best score down."""

    entity: Ints
    leading: Ints
    """candidates x 2: the first and the last token of the run that the name starts with."""
    trailing: Ints
    """Holds -1 for a name of one run."""
    hash: Ints
    signature: Ints
    score: Floats
    appeal: Floats
    """Its score as an alternative, which must read well; -inf if it would be of no use."""
    fits: Floats
    """At most this many entities have all its words."""

    def __getitem__(self, index: Ints) -> Shortlist:
        return Shortlist(**{name: column[index] for name, column in vars(self).items()})


def shortlist(facts: WordFacts, found: Candidates) -> Shortlist:
    runs, corpus = found.runs, facts.corpus
    cell = corpus.cell_of_token[runs.first]
    is_number = facts.word("number")[cell] + facts.word("version")[cell] > 0
    is_shared = corpus.entities_with_term[corpus.cells.term[cell]] > 1
    one_word, apart = runs.feature("one_word") > 0, runs.feature("ever_apart") > 0
    relevance = runs.feature("top_relevance")
    # "40", a brand alone, or stop words alone.
    bare = one_word & (is_number | is_shared) & ~(apart & (relevance > 0.5)) | (runs.signature == 0)

    added = found.addition >= 0
    fragment = bare[found.head] & ~added
    relevance = np.maximum(relevance[found.head], np.where(added, relevance[found.addition], 0))
    score = found.score - _FRAGMENT_PENALTY * fragment
    # Of two runs with the same words, the order that more records use is the name.
    same_words = _word_sets(runs.entity, runs.signature).number
    attested = runs.feature("log_support")
    usual = groups.best(same_words, attested, len(attested))[same_words]
    opening, closing = corpus.tokens.term[runs.first], corpus.tokens.term[runs.last]
    reordered = (opening != opening[usual]) & (closing != closing[usual])
    score -= _RARE_ORDER_PENALTY * np.where(reordered, attested[usual] - attested, 0)[found.head]
    score -= _STUTTER_PENALTY * runs.feature("repeats")[found.head]
    # A name may have a common word of little relevance, but does not reach past a mark for one.
    is_stock = runs.feature("boilerplate") > 0.7
    score -= _STOCK_PENALTY * (is_stock & (runs.feature("punctuation") > 0.5))[found.head]
    unfit = corpus.is_stop[corpus.tokens.term[runs.first]] & (runs.feature("opens") == 0)
    unfit |= corpus.is_stop[corpus.tokens.term[runs.last]] & (runs.feature("closes") == 0)
    unfit |= is_stock
    useful = ~fragment & ((relevance > 0.5) | (relevance > 0.2) & apart[found.head] & ~added)
    useful &= ~unfit[found.head] & ~(unfit[found.addition] & added)
    own = runs.feature("own")
    edges = np.column_stack([runs.first, runs.last])
    everything = Shortlist(
        found.entity,
        edges[found.leading],
        np.where(added[:, None], edges[found.trailing], -1),
        found.hash,
        runs.signature[found.head] | np.where(added, runs.signature[found.addition], 0),
        score,
        np.where(useful, score - _RAGGED_PENALTY * _raggedness(facts, found), -np.inf),
        1 / np.maximum(own[found.head], np.where(added, own[found.addition], 0)),
    )
    best = [groups.top(found.entity, by, _SHORTLIST) for by in (score, everything.appeal)]
    kept = groups.distinct(np.concatenate(best))
    return everything[kept[groups.descending(found.entity[kept], score[kept])]]


def _word_sets(entity: Ints, signature: Ints) -> Distinct:
    return Distinct.of(entity, signature % 4_294_967_291)


def _raggedness(facts: WordFacts, found: Candidates) -> Floats:
    """How badly a name reads: cut in mid-phrase, or pieced together from rare words."""
    runs, corpus = found.runs, facts.corpus
    cut = np.maximum.reduce(
        [runs.feature(name) for name in ("goes_on_right", "cuts_phrase_right", "cuts_link")]
    ) + runs.feature("goes_on_left") * (runs.feature("cuts_phrase_left") + 0.3)
    ends_in_number = facts.word("number")[corpus.cell_of_token[runs.last]]
    first = corpus.cell_of_token[runs.first]
    # "New", "Buy": in many entities, but in few records of each.
    filler = (corpus.cells.support[first] < 0.4) & (
        corpus.entities_with_term[corpus.cells.term[first]] > 2
    )
    ragged = (
        cut
        + ends_in_number
        + filler
        + runs.feature("repeats")
        + (runs.feature("support") < 0.1) / 2
    )
    pieced = (
        ragged[found.addition]
        + 1.5
        - runs.feature("support")[found.addition]
        + found.arrangement[:, 1]
    )
    raggedness: Floats = ragged[found.head] + np.where(found.addition >= 0, pieced, 0)
    return raggedness


def choose(names: Shortlist, usual_score: float, count: int) -> tuple[Shortlist, Floats]:
    """Each entity's name and up to `count` alternatives, best first, with their log odds."""
    chance = groups.softmax(names.entity, names.score / _TEMPERATURE)
    standing = (names.score - usual_score) / _SCORE_PER_LOG_ODDS
    odds = _CREDIT * logit(chance.clip(1e-6, 0.999)) + standing.clip(-1, 1)
    odds -= _VAGUENESS * np.log(names.fits)
    merit = np.where(groups.rank(names.entity) == 0, np.inf, names.appeal)
    order = groups.descending(names.entity, merit)
    order = order[merit[order] > -np.inf]
    names, odds = names[order], odds[order]

    # The same words in another order, or with a stop word more, are no alternative.
    kept = np.sort(_word_sets(names.entity, names.signature).example)
    kept = kept[groups.rank(names.entity[kept]) <= count]
    return names[kept], odds[kept]
