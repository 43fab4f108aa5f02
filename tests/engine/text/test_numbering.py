from unittest.mock import patch

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from e2l.text import numbering, tokens


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text() | st.text("aA1 -.&\0é東🔥\u0301\u200d\u00a8")))
@example([])
@example(["", " "])
def test_long_and_short_projects_are_tokenised_alike(texts):
    short, terms = tokens.split(texts)
    with patch.object(numbering, "_LEAST_FOR_ARROW", 0):
        long, long_terms = tokens.split(texts)
    assert long_terms == terms
    assert all(map(np.array_equal, vars(long).values(), vars(short).values()))
    assert not any(" " in term for term in terms)
