import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2l.ner import Example, Tag
from e2l.ner.corrections import corrected, corrections_in, keys_of


def marked(text, spans):
    return tuple(Tag(text.index(p), text.index(p) + len(p), label) for p, label in spans.items())


def after(edits, text, found):
    corrections = [
        correction
        for own, offered, kept in edits
        for correction in corrections_in(own, marked(own, offered), marked(own, kept))
        if correction.key in keys_of(text)
    ]
    tags = corrected(Example(text, marked(text, found)), corrections).tags
    return {text[tag.start : tag.end]: tag.label for tag in tags}


RELABEL = "Die Dichtung leckt", {"Dichtung": "A"}, {"Dichtung": "B"}
REMOVE = "Die Dichtung hält", {"Dichtung": "B"}, {}
ADD = "Das Essen ist gut", {}, {"Essen": "C"}
ACCEPT = "Eine Dichtung", {"Dichtung": "A"}, {"Dichtung": "A"}
SHRINK = "Oak | Mira - Topic", {"Mira - Topic": "P"}, {"Mira": "P"}
GROW = "Live Forever", {"Live": "V"}, {"Live Forever": "T"}


@pytest.mark.parametrize(
    ("edits", "text", "found", "expected"),
    [
        (
            [RELABEL],
            "DICHTUNG am Ventil",
            {"DICHTUNG": "A", "Ventil": "A"},
            {"DICHTUNG": "B", "Ventil": "A"},
        ),
        ([RELABEL], "Neue Dichtung", {}, {"Dichtung": "B"}),
        ([RELABEL], "Neue Dichtungen", {}, {}),
        (
            [RELABEL],
            "Dichtung und Wahrheit",
            {"Dichtung und Wahrheit": "T"},
            {"Dichtung und Wahrheit": "T"},
        ),
        ([RELABEL, ACCEPT], "Neue Dichtung", {"Dichtung": "A"}, {"Dichtung": "B"}),
        ([RELABEL, REMOVE], "Neue Dichtung", {"Dichtung": "A"}, {}),
        ([REMOVE, RELABEL], "Neue Dichtung", {"Dichtung": "A"}, {"Dichtung": "B"}),
        ([ADD], "Wir essen das Essen", {}, {"Essen": "C"}),
        ([SHRINK], "Elm | Mira - Topic", {"Mira - Topic": "P"}, {"Mira": "P"}),
        ([GROW], "Oak (Live)", {"Live": "V"}, {"Live": "V"}),
        ([GROW], "Mira - live  forever", {"live": "V"}, {"live  forever": "T"}),
    ],
)
def test_the_last_correction_of_a_phrase_stands(edits, text, found, expected):
    assert after(edits, text, found) == expected


@given(st.lists(st.tuples(*[st.sampled_from([None, "A", "B"])] * 2), max_size=8))
def test_a_text_that_was_corrected_comes_out_so(labels):
    text = " ".join(f"W{number}x" for number in range(len(labels)))
    offered, kept = (
        {f"W{number}x": pair[side] for number, pair in enumerate(labels) if pair[side]}
        for side in (0, 1)
    )
    assert after([(text, offered, kept)], text, offered) == kept
