"""Writing a run of words out: as the records spell it, or as the confirmed names would."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Ints
from e2l.corpus import Corpus
from e2l.records import visible
from e2l.text.terms import kind_of, shape_of
from e2l.text.tokens import Vocabulary
from e2l.text.words import is_unspaced

_BRACKETS = "()", "[]", "“”", "（）", "「」", "«»"
_ENCLOSING = re.compile(f'[{re.escape("".join(_BRACKETS))}"]')
_CASES: tuple[Callable[[str], str], ...] = str, str.capitalize, str.upper, str.lower
# (index into _CASES, whether `64 gb` closes up). The first changes nothing, and wins ties.
_STYLES = tuple(product(range(len(_CASES)), (False, True)))
_SHORTENED = frozenset(["assn", "bros", "corp", "dept", "inc", "inst", "ltd", "univ"])
_CLEARLY_BETTER = 0.4
_FEWEST_RESTYLED_NAMES = 3
_FEWEST_WORDS_OF_A_KIND = 2


@dataclass(frozen=True)
class Style:
    """How confirmed names spell particular terms, and how they restyle each kind of word."""

    spellings: Mapping[str, str]
    rules: Mapping[str, int]

    def apply(self, word: str, term: str, is_stop: bool) -> str:
        if term in self.spellings:
            return self.spellings[term]
        rule = next((self.rules[kind] for kind in _kinds(term, is_stop) if kind in self.rules), 0)
        return _restyle(word, rule)


def learn_style(corpus: Corpus, vocabulary: Vocabulary, names: Mapping[int, str]) -> Style | None:
    """None unless several names depart from their records' spelling."""
    written = list(names.values())
    tokens = vocabulary.tokenise(written)
    tokens = replace(tokens, term=groups.find(corpus.terms.number, tokens.term))
    entity = np.array(list(names), dtype=np.int64)[tokens.record]
    cell = groups.find(corpus.cells.key, groups.pair(entity, tokens.term))
    tokens, source = tokens[cell >= 0], corpus.best_token[cell[cell >= 0]]

    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    fits: dict[str, list[list[bool]]] = defaultdict(list)
    restyled = set()
    columns = (
        tokens.record.tolist(),
        tokens.start.tolist(),
        tokens.end.tolist(),
        tokens.term.tolist(),
    )
    for name, start, end, number, word in zip(*columns, corpus.quote(source, source), strict=True):
        wanted, term = written[name][start:end], corpus.terms.text[number]
        is_stop = corpus.is_stop[number]
        if not is_stop:
            spellings[term][wanted] += 1
        if wanted != word:
            restyled.add(name)
        for kind in _kinds(term, is_stop):
            fits[kind].append([_restyle(word, rule) == wanted for rule in range(len(_STYLES))])
    if len(restyled) < max(_FEWEST_RESTYLED_NAMES, len(names) / 4):
        return None
    return Style(
        {term: counts.most_common(1)[0][0] for term, counts in spellings.items()},
        {
            kind: int(np.sum(rows, axis=0).argmax())
            for kind, rows in fits.items()
            if len(rows) >= _FEWEST_WORDS_OF_A_KIND
        },
    )


def write(corpus: Corpus, edges: Ints, style: Style | None) -> list[str]:
    """`edges` holds each run's first and last token."""
    tokens, (first, last) = corpus.tokens, edges.T
    runs = _respelt(corpus, first, last, style)
    places = tokens.record[first].tolist(), tokens.start[first].tolist(), tokens.end[last].tolist()
    runs = _with_full_stops(corpus, [" ".join(visible(run).split()) for run in runs], last)
    return [
        _finish(run, corpus.texts[record], start, end)
        for run, record, start, end in zip(runs, *places, strict=True)
    ]


def join(leading: str, trailing: str) -> str:
    glue = "" if is_unspaced(leading[-1]) and is_unspaced(trailing[0]) else " "
    return leading + glue + trailing


def _kinds(term: str, is_stop: bool) -> Iterator[str]:
    """The groups that a word belongs to, narrowest first."""
    if is_stop:
        yield "stop word"
    elif term.isalpha():
        if len(term) <= 3:
            yield "short word"
        yield "word"
    else:
        yield f"kind {kind_of(term)}"
        yield f"shape {shape_of(term)}"
        yield "code"


def _restyle(word: str, rule: int) -> str:
    case, closed = _STYLES[rule]
    return _CASES[case](word.replace(" ", "") if closed else word)


def _respelt(corpus: Corpus, first: Ints, last: Ints, style: Style | None) -> list[str]:
    """Each word in its entity's best-attested spelling, with the run's own gaps between."""
    tokens = corpus.tokens
    run, token = groups.expand(first, last + 1)
    best = corpus.best_token[corpus.cell_of_token[token]]
    better = corpus.familiarity[best] > corpus.familiarity[token] + _CLEARLY_BETTER
    # "The" opens a name although "the" is commoner.
    source = np.where(
        better & ~(corpus.is_stop[tokens.term[token]] & (token == first[run])), best, token
    )
    changed = (groups.total(run, source != token, len(first)) > 0) | (style is not None)
    run, token, source = run[changed[run]], token[changed[run]], source[changed[run]]

    words = corpus.quote(source, source)
    if style:
        terms, is_stop = corpus.terms.text, corpus.is_stop
        restyle = cache(style.apply)
        words = [
            restyle(word, terms[term], is_stop[term])
            for word, term in zip(words, tokens.term[token].tolist(), strict=True)
        ]
    gap_start = np.where(token == first[run], tokens.start[token], tokens.end[token - 1])
    places = tokens.record[token].tolist(), gap_start.tolist(), tokens.start[token].tolist()
    pieces = [
        corpus.texts[record][start:end] + word
        for record, start, end, word in zip(*places, words, strict=True)
    ]
    return [
        "".join(parts) or raw
        for parts, raw in zip(
            groups.split(pieces, run, len(first)), corpus.quote(first, last), strict=True
        )
    ]


def _finish(run: str, text: str, start: int, end: int) -> str:
    """Leave no bracket half open."""
    if not _ENCLOSING.search(run):
        return run
    for opening, closing in map(tuple, _BRACKETS):
        if run.count(opening) > run.count(closing):
            run += closing
        elif run.count(opening) < run.count(closing):
            run = (
                opening + run if text[start - 1 : start] == opening else run.replace(closing, "", 1)
            )
    return run + '"' if run.count('"') == 1 and text[end : end + 1] == '"' else run


def _with_full_stops(corpus: Corpus, runs: list[str], last: Ints) -> list[str]:
    """A last word keeps its full stop if it is an abbreviation, and often has one in the entity."""
    is_abbreviation = cache(_is_abbreviation)
    rows = [row for row, run in enumerate(runs) if is_abbreviation(run.rpartition(" ")[2])]
    tokens, cell = corpus.tokens, corpus.cell_of_token[last[rows]]
    same = np.flatnonzero(np.isin(corpus.cell_of_token, cell))
    places = zip(tokens.record[same].tolist(), tokens.end[same].tolist(), strict=True)
    dotted = np.array([corpus.texts[record][end : end + 1] == "." for record, end in places], bool)
    share = groups.mean(corpus.cell_of_token[same], dotted, len(corpus.cells))[cell]
    for row, often in zip(rows, (share >= 1 / 3).tolist(), strict=True):
        if often:
            runs[row] += "."
    return runs


def _is_abbreviation(word: str) -> bool:
    short = word.istitle() and len(word) <= 3
    return word.replace(".", "").isalpha() and (short or "." in word or word.lower() in _SHORTENED)
