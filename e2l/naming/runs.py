"""Runs of words in the records: the material that names are made of."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Floats, Ints
from e2l.naming.clues import Clues
from e2l.text.terms import HASH_PRIME
from e2l.text.words import Gap

LONGEST = 24
# A run longer than this must start after punctuation, or where the records start to agree.
_LONGEST_LOOSE = 7
_MOST_PUNCTUATION = 3
# Two words that are neighbours in fewer of an entity's records than this end a run.
_LEAST_SUPPORT = 0.1


@dataclass(frozen=True)
class Runs:
    """Distinct runs by entity. `first` and `last` are the tokens of its best-spelt occurrence."""

    entity: Ints
    first: Ints
    last: Ints
    hash: Ints
    hash_shift: Ints
    signature: Ints
    """A bit for each term but stop words: runs that share a term share a bit."""
    feature_names: list[str]
    features: Floats

    def feature(self, name: str) -> Floats:
        return self.features[:, self.feature_names.index(name)]


def find(clues: Clues, sample: Ints) -> Runs:
    """The runs among `sample`, which holds the leading tokens of some records."""
    corpus = clues.corpus
    tokens = corpus.tokens[sample]
    entity, cell = corpus.entity[tokens.record], corpus.cell_of_token[sample]
    records = np.bincount(entity[tokens.gap == Gap.EDGE])
    gap = tokens.gap
    gap_after = np.roll(gap, -1)

    pairs = Distinct.of(np.roll(cell, 1), cell)
    together = pairs.count[pairs.number]
    follows = (gap < Gap.EDGE) & (together >= _LEAST_SUPPORT * records[entity])
    loose = follows & (gap <= Gap.SPACE) & (np.roll(together, -1) <= 1.5 * together)
    punctuation = np.cumsum(gap == Gap.PUNCTUATION)
    cells = Distinct.of(cell)
    used = cell[cells.example]
    by_support = groups.descending(corpus.cells.entity[used], corpus.cells.support[used])
    rank = np.empty_like(by_support)
    rank[by_support] = groups.rank(corpus.cells.entity[used])
    bit = (1 << rank % 63)[cells.number] * ~corpus.is_stop[tokens.term]

    # Every occurrence, grown one word at a time.
    start = np.arange(len(tokens))
    term = tokens.term
    boilerplate = clues.word("boilerplate")[cell] * ~corpus.is_stop[term]
    level = {
        "start": start,
        "end": start,
        "hash": corpus.terms.hash[term],
        "shift": corpus.terms.hash_shift[term],
        "signature": bit,
        "repeats": np.zeros(len(start), dtype=bool),
        "spread": corpus.entities_with_term[term],
        "relevance": clues.relevance[cell],
        "loyalty": clues.loyalty[cell],
        "disloyalty": clues.loyalty[cell],
        "boilerplate": boilerplate,
    }
    levels = [level]
    pair_spread, can_follow = clues.pair_spread[sample], np.append(follows, False)
    for length in range(2, LONGEST + 1):
        grows = can_follow[level["end"] + 1]
        grows &= (
            punctuation[np.minimum(level["end"] + 1, len(gap) - 1)] - punctuation[level["start"]]
            <= _MOST_PUNCTUATION
        )
        if length > _LONGEST_LOOSE:
            grows &= ~loose[level["start"]]
        level = {name: values[grows] for name, values in level.items()}
        end = level["end"] + 1
        shift = corpus.terms.hash_shift[term[end]]
        level = {
            "start": level["start"],
            "end": end,
            "hash": (level["hash"] * shift + corpus.terms.hash[term[end]]) % HASH_PRIME,
            "shift": level["shift"] * shift % HASH_PRIME,
            "signature": level["signature"] | bit[end],
            "repeats": level["repeats"]
            | ((level["signature"] & bit[end] != 0) & (clues.bulk[term[end]] == 1)),
            "spread": np.minimum(level["spread"], pair_spread[end]),
            "relevance": np.maximum(level["relevance"], clues.relevance[cell[end]]),
            "loyalty": np.maximum(level["loyalty"], clues.loyalty[cell[end]]),
            "disloyalty": np.minimum(level["disloyalty"], clues.loyalty[cell[end]]),
            "boilerplate": np.maximum(level["boilerplate"], boilerplate[end]),
        }
        levels.append(level)
    found = {name: np.concatenate([level[name] for level in levels]) for name in level}
    start, end = found["start"], found["end"]
    same = Distinct.of(entity[start], found["hash"])
    run, count = same.number, same.count
    run_entity, run_hash = entity[start[same.example]], found["hash"][same.example]

    def share(values: Floats | groups.Bools) -> Floats:
        return groups.total(run, values, len(same)) / count

    # How often the run one word longer occurs: a run that always goes on the same way is cut short.
    counts = np.zeros((len(tokens) + 1, LONGEST + 1), dtype=np.int32)
    counts[start, end - start] = count[run]
    again = np.maximum(count - 1, 1)[run]
    goes_left = np.clip((counts[start - 1, end - start + 1] - 1) / again, 0, 1) * (
        gap[start] <= Gap.SPACE
    )
    goes_right = np.clip((counts[start, end - start + 1] - 1) / again, 0, 1) * (
        gap_after[end] <= Gap.SPACE
    )

    familiar = np.append(0, np.cumsum(corpus.familiarity[sample]))
    inner_punctuation = punctuation[end] - punctuation[start]
    look = (familiar[end + 1] - familiar[start]) / (end - start + 1) - inner_punctuation / 4
    best = groups.best(run, np.round(look, 6), len(same))

    trust = clues.trust[run_entity]
    support = np.minimum(count / records[run_entity], 1)
    bond = clues.bond[sample]
    opens, closes = gap[start] >= Gap.PUNCTUATION, gap_after[end] >= Gap.PUNCTUATION
    stands_apart = share(opens & closes)
    whole = share((gap[start] == Gap.EDGE) & (gap_after[end] == Gap.EDGE))
    bulk = np.append(0, np.cumsum(clues.bulk[term]))
    length = (bulk[end + 1] - bulk[start])[best]
    features = {
        "run": np.ones(len(same)),
        "support": support,
        "log_support": np.log(support),
        "log_length": np.log(length),
        "one_word": length <= 1,
        "opens_record": share(gap[start] == Gap.EDGE),
        "opens": share(opens),
        "closes_record": share(gap_after[end] == Gap.EDGE),
        "closes": share(closes),
        "stands_apart": stands_apart,
        "ever_apart": stands_apart > 0,
        "whole_record": whole,
        "ever_whole": (whole > 0) * trust,
        "cuts_link": share(gap[start] == Gap.LINK) + share(gap_after[end] == Gap.LINK),
        "goes_on_left": share(goes_left) * trust,
        "goes_on_right": share(goes_right) * trust,
        "cuts_phrase_left": share(bond[start]),
        "cuts_phrase_right": share(np.roll(bond, -1)[end]),
        "punctuation": share(inner_punctuation),
        "repeats": found["repeats"][best],
        "shared": np.log(found["spread"][best]) / np.log(corpus.project_entities + 1),
        "top_relevance": found["relevance"][best],
        "top_loyalty": found["loyalty"][best],
        "least_loyalty": found["disloyalty"][best],
        "boilerplate": found["boilerplate"][best],
        "whole_if_agreed": whole * support * (clues.agreement - 0.5) * 4,
        "short_and_repeated": whole * support * (count > 1) * np.clip((11 - length) / 5, 0, 1),
        "seen_once": (count == 1) * np.maximum(2 * trust - 1, 0),
        "apart_alone": stands_apart * (1 - trust),
        "opens_alone": share(gap[start] == Gap.EDGE) * (1 - trust),
        "length": length / 5,
        "own": 1 / found["spread"][best],
    }
    return Runs(
        run_entity,
        sample[start[best]],
        sample[end[best]],
        run_hash,
        found["shift"][best],
        found["signature"][best],
        list(features),
        np.array(list(features.values()), dtype=np.float32).T,
    )
