"""From scored candidates to each entity's name and its alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Floats, Ints
from e2l.naming.candidates import Candidates
from e2l.naming.word_facts import WordFacts

_SHORTLIST = 8
_FRAGMENT_PENALTY = 30.0
_STUTTER_PENALTY = 2.0
_RARE_ORDER_PENALTY = 3.0
_TAKEN_PENALTY = 1.5
_RAGGED_PENALTY = 14.0
# The ranker is surer of itself than its record on new domains allows.
_TEMPERATURE = 1.2
# The best of poor candidates is doubtful too: this much score is worth one unit of log odds.
_SCORE_PER_LOG_ODDS = 4.0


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

    def __getitem__(self, index: Ints) -> "Shortlist":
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
    unfit = corpus.is_stop[corpus.tokens.term[runs.first]] & (runs.feature("opens") == 0)
    unfit |= corpus.is_stop[corpus.tokens.term[runs.last]] & (runs.feature("closes") == 0)
    unfit |= runs.feature("boilerplate") > 0.7
    useful = ~fragment & ((relevance > 0.5) | (relevance > 0.2) & apart[found.head] & ~added)
    useful &= ~unfit[found.head] & ~(unfit[found.addition] & added)
    edges = np.column_stack([runs.first, runs.last])
    everything = Shortlist(
        found.entity,
        edges[found.leading],
        np.where(added[:, None], edges[found.trailing], -1),
        found.hash,
        runs.signature[found.head] | np.where(added, runs.signature[found.addition], 0),
        score,
        np.where(useful, score - _RAGGED_PENALTY * _raggedness(facts, found), -np.inf),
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


@dataclass(frozen=True)
class Favourites:
    """Each entity's favourite name. A `twin_group` is shared by entities that may be one."""

    hash: Ints
    score: Floats
    twin_group: Ints

    @classmethod
    def of(cls, names: Shortlist, twin_group: Ints) -> "Favourites":
        favourite = np.flatnonzero(groups.rank(names.entity) == 0)
        return cls(
            names.hash[favourite], names.score[favourite], twin_group[names.entity[favourite]]
        )


@dataclass(frozen=True)
class NameOwners:
    """A name belongs to the twin_group that is surest of it. The others look for another."""

    hash: Ints
    twin_group: Ints
    usual_score: float

    @classmethod
    def of(cls, favourites: Sequence[Favourites]) -> "NameOwners":
        everyone = groups.concatenate(favourites)
        names = Distinct.of(*groups.unpair(everyone.hash))
        owner = groups.best(names.number, everyone.score, len(names))
        usual = float(np.median(everyone.score)) if len(names) else 0.0
        return cls(everyone.hash[owner], everyone.twin_group[owner], usual)


def choose(
    names: Shortlist, twin_group: Ints, owners: NameOwners, count: int
) -> tuple[Shortlist, Floats]:
    """Each entity's name and up to `count` alternatives, best first, with their probabilities."""
    chance = groups.softmax(names.entity, names.score / _TEMPERATURE)
    standing = (names.score - owners.usual_score) / _SCORE_PER_LOG_ODDS
    chance = expit(logit(chance.clip(1e-6, 0.999)) + standing.clip(-3, 3))
    owned = groups.find(owners.hash, names.hash)
    taken = (owned >= 0) & (owners.twin_group[owned] != twin_group[names.entity])
    score = names.score - _TAKEN_PENALTY * taken
    merit = names.appeal.copy()
    winners = groups.best(names.entity, score, len(twin_group))
    merit[winners[winners >= 0]] = np.inf
    order = groups.descending(names.entity, merit)
    order = order[merit[order] > -np.inf]
    names, chance = names[order], chance[order]

    # The same words in another order, or with a stop word more, are no alternative.
    kept = np.sort(_word_sets(names.entity, names.signature).example)
    kept = kept[groups.rank(names.entity[kept]) <= count]
    return names[kept], chance[kept]
