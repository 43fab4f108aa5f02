"""What the corpus says about each word's place in a name, without knowing any domain."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regex

from e2l import groups
from e2l.corpus import NO_ENTITY, Corpus
from e2l.groups import Floats, Ints
from e2l.text.words import Gap, is_unspaced

HASH_PRIME = 2_147_483_629
_DIGITS = regex.compile(r"[\d.]+")
_LETTERS = regex.compile(r"\p{L}+")
_CODE = regex.compile(r"\p{L}.*\d")
_QUANTITY = regex.compile(r"[\d.]+\p{L}+\+?")


@dataclass(frozen=True)
class Clues:
    corpus: Corpus
    word_features: list[str]
    words: Floats
    """cells x word_features."""
    kind: Ints
    """Each term's index in `kinds`: the term with its numbers blanked, so 64gb is like 32gb."""
    kinds: list[str]
    bulk: Floats
    """How much of a word each term is."""
    letters: Ints
    hash: Ints
    hash_shift: Ints
    """With `hash`, a term's part in a rolling hash of a name's letters, whatever its spaces."""
    bond: Floats
    """For each token, how surely it and the one before go together in other entities."""
    pair_spread: Floats
    """For each token, in how many entities it follows the one before."""
    place: Floats
    """Where each cell's term usually stands in the entity's records."""
    trust: Floats
    """For each entity, from 0 to 1, how far its own records can be compared with each other."""
    agreement: float
    """The chance, over the whole project, that a record's word is in another of its cluster."""
    relevance: Floats
    """Each cell's LIME relevance, as a share of its entity's highest."""
    loyalty: Floats
    """For each cell, how unusually often its term recurs in the entities that have it."""
    votes: Floats
    """For each cell, 1 if people marked it as evidence, -1 if they unmarked it."""

    def word(self, feature: str) -> Floats:
        return self.words[:, self.word_features.index(feature)]


def text_hash(folded: str) -> int:
    return int.from_bytes(folded.encode()) % HASH_PRIME


def kind_of(term: str) -> str:
    return term if term.isalpha() else _DIGITS.sub("9", term)


def shape_of(term: str) -> str:
    return "a" if term.isalpha() else _LETTERS.sub("a", _DIGITS.sub("9", term))[:4]


def gather(corpus: Corpus, relevance: Floats, votes: Floats) -> Clues:
    cells, tokens, terms = corpus.cells, corpus.tokens, corpus.vocabulary.terms
    clustered = corpus.cell_of_token >= 0
    place = groups.rank(tokens.record)
    closed = np.roll(tokens.gap >= Gap.PUNCTUATION, -1)
    trust = 1 - 1 / np.maximum(corpus.distinct_sizes, 1)

    def per_term(test: Callable[[str], object]) -> Floats:
        return np.array([bool(test(term)) for term in terms], dtype=np.float32)

    def per_cell(values: Floats | Ints | groups.Bools) -> Floats:
        return groups.mean(corpus.cell_of_token[clustered], values[clustered], len(cells.key))

    def habit(own: Floats, weight: Floats, group: Ints = cells.term) -> Floats:
        """How far a term's mean in the other entities is above the mean of all terms."""
        excess = (own - own @ weight / max(weight.sum(), 1e-9)) * weight
        others = groups.total(group, excess, len(terms))[group] - excess
        return others / (groups.total(group, weight, len(terms))[group] - weight + 1)

    size = corpus.sizes[cells.entity]
    cell_trust = trust[cells.entity]
    strongest = groups.maximum(cells.entity, relevance, corpus.entity_count, 1e-9)[cells.entity]
    support = cells.support / groups.maximum(cells.entity, cells.support, len(trust))[cells.entity]
    spread = groups.total(cells.term, cells.support, len(terms))[cells.term] - cells.support
    # A brand is in all records of the entities that have it; a shop's slogan is in a few of each.
    recurs, evidence = (cells.count - 1) / np.maximum(size - 1, 1), cells.support * cell_trust
    loyalty = habit(recurs, evidence)
    own = 1 / (1 + spread)
    shape = groups.number([shape_of(term) for term in terms])[0][cells.term]
    agreement = (recurs @ evidence + 1) / (evidence.sum() + 2)
    length = groups.total(cells.entity, cells.support, len(trust))[cells.entity]
    earliness = per_cell(1 / (1 + place / 2))
    bulk = 1 - per_term(is_unspaced) / 2
    # A shop's name stands, in many entities, between punctuation with nothing relevant beside it.
    segment = np.cumsum(tokens.gap >= Gap.PUNCTUATION, dtype=np.int64)
    token_relevance = np.append(relevance / strongest, 0)[corpus.cell_of_token]
    idle = per_cell(groups.maximum(segment, token_relevance, len(tokens) + 1)[segment] < 0.25)
    boilerplate = groups.total(cells.term, idle, len(terms)) / (corpus.entities_with_term + 2)
    words = {
        "word": np.ones(len(cells.key)),
        "trust": cell_trust,
        "support": support * cell_trust,
        "support_squared": support**2 * cell_trust,
        "relevance": relevance / strongest * cell_trust,
        "relevance_alone": relevance / strongest * (1 - cell_trust),
        "loyalty": loyalty * cell_trust,
        "loyalty_alone": loyalty * (1 - cell_trust),
        "commonness": np.log1p(spread) / np.log(corpus.entity_count + 1),
        "own": own,
        "shape_loyalty": habit(recurs, evidence * own, shape) * own,
        "project_agreement": np.full(len(cells.key), agreement - 0.5),
        "brevity": 2 / (1 + length),
        "early": earliness,
        "usually_early": habit(earliness, cells.support),
        "usually_opens": habit(per_cell(tokens.gap >= Gap.PUNCTUATION), cells.support),
        "usually_closes": habit(per_cell(closed), cells.support),
        "boilerplate": boilerplate[cells.term],
        "stop_word": corpus.is_stop[cells.term],
        "number": per_term(_DIGITS.fullmatch)[cells.term],
        "code": per_term(_CODE.match)[cells.term],
        "quantity": per_term(_QUANTITY.fullmatch)[cells.term],
        "initial": per_term(lambda term: len(term) == 1 and term.isascii() and term.isalpha())[
            cells.term
        ],
        "serial_number": per_term(lambda term: len(term) > 5 and term.isdigit())[cells.term],
    }
    # The 5 of "Pulse 5" follows a word in every record, and is a version rather than a number.
    short = per_term(lambda term: len(term) <= 2)[cells.term]
    steady = support**4 * cell_trust * per_cell(tokens.gap <= Gap.SPACE)
    words["version"] = words["number"] * short * steady
    words["number"] = words["number"] - words["version"]
    kind, kinds = groups.number([kind_of(term) for term in terms])
    letters = np.array([len(term.encode()) for term in terms], dtype=np.int64)
    lengths, length_of_term = np.unique(letters, return_inverse=True)
    shifts = np.array([pow(256, n, HASH_PRIME) for n in lengths.tolist()], dtype=np.int64)
    return Clues(
        corpus,
        list(words),
        np.array(list(words.values()), dtype=np.float32).T,
        kind,
        kinds,
        bulk,
        letters,
        np.array([text_hash(term) for term in terms], dtype=np.int64),
        shifts[length_of_term],
        *_bonds(corpus),
        per_cell(place),
        trust,
        agreement,
        relevance / strongest,
        loyalty,
        votes,
    )


def _bonds(corpus: Corpus) -> tuple[Floats, Floats]:
    tokens = corpus.tokens
    entity = corpus.entity[tokens.record]
    second = np.flatnonzero((tokens.gap < Gap.EDGE) & (entity != NO_ENTITY))
    left, right = tokens.term[second - 1], tokens.term[second]
    pair = np.unique(groups.pair(left, right), return_inverse=True)[1]
    spread = np.bincount(groups.distinct(groups.pair(pair, entity[second])) >> 32)[pair]
    rarer = np.minimum(corpus.entities_with_term[left], corpus.entities_with_term[right])
    bond, pair_spread = np.zeros(len(tokens)), np.full(len(tokens), np.inf)
    bond[second] = (spread - 1) / rarer * (tokens.gap[second] <= Gap.SPACE)
    pair_spread[second] = spread
    return bond, pair_spread
