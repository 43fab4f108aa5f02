"""The paper's tokens: each noun chunk is one term, and the other words stay single."""

from collections.abc import Sequence

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools
from e2l.errors import InputError
from e2l.text.pipelines import load_pipeline
from e2l.text.tokens import Tokens, digests
from e2l.text.words import Gap, fold


def chunk(
    texts: Sequence[str], words: Tokens, is_stop: Bools, parser: str
) -> tuple[Tokens, list[str]]:
    """Join the words of each chunk, but never across a stop word or punctuation.

    `is_stop` has a value for each word. Returns the tokens and their terms.
    """
    pipeline = load_pipeline(parser)
    if not pipeline.has_pipe("parser") or not pipeline.vocab.get_noun_chunks:
        raise InputError(f"The pipeline {parser!r} finds no noun chunks. Use one with a parser.")
    text_number, distinct = groups.number(texts)
    documents = pipeline.pipe(distinct, disable=["ner", "lemmatizer"], batch_size=256)
    found = [[(span.start_char, span.end_char) for span in each.noun_chunks] for each in documents]
    spans = [(record, *span) for record, number in enumerate(text_number) for span in found[number]]
    record, start, end = np.array(spans, dtype=np.int64).reshape(-1, 3).T

    # The number of chunk edges before a word is odd inside a chunk.
    edges = np.column_stack([groups.pair(record, start), groups.pair(record, end)]).ravel()
    region = np.searchsorted(edges, groups.pair(words.record, words.start), side="right")
    joinable = (region % 2 == 1) & ~is_stop
    continues = (
        joinable & np.roll(joinable, 1) & (region == np.roll(region, 1)) & (words.gap <= Gap.SPACE)
    )
    first, last = words[~continues], words[~np.roll(continues, -1)]
    places = zip(first.record.tolist(), first.start.tolist(), last.end.tolist(), strict=True)
    spelling, spellings = groups.number(
        [texts[number][begin:stop] for number, begin, stop in places]
    )
    term, terms = groups.number([fold(each) for each in spellings])
    return Tokens(
        first.record, first.start, last.end, term[spelling], digests(spellings)[spelling], first.gap
    ), terms
