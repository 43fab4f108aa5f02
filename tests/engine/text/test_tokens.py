import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2l import InputError
from e2l.text.project_terms import learn_tokens
from e2l.text.stop_words import stop_words
from e2l.text.words import fold


def words(text, *others):
    tokens, _ = learn_tokens([text, *others])
    own = tokens[tokens.record == 0]
    return [text[start:end] for start, end in zip(own.start, own.end, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aero DSC-RX100 f/3.5 (MD785LL/A)", "Aero DSC-RX100 f/3.5 MD785LL/A"),
        ("S8+ and C#, 2,5 kg", "S8+ and C# 2,5 kg"),
        ("Children's AT&T Rhine-Westphalia SD/SDHC", "Children's AT&T Rhine Westphalia SD SDHC"),
        ("Cafe\u0301 Москва हिन्दी", "Cafe\u0301 Москва हिन्दी"),
        ("Rho\u0302ne-Sao\u0302ne", "Rho\u0302ne Sao\u0302ne"),
        ("東京のカメラ", "東 京 の カメラ"),
        ("👨‍👩‍👧 hot🔥™", "👨‍👩‍👧 hot 🔥"),
        ("Marlow & Finch &amp; Or\u200bvex", "Marlow & Finch amp Or\u200bvex"),
        ("IGN-1064/ign-1064 and X20/X200", "IGN-1064 ign-1064 and X20/X200"),
        (" \r\n-- ", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    "spellings",
    [
        ("E-M5", "em5"),
        ("Zürich", "ZURICH"),
        ("ＡＢ１", "ab1"),
        ("2,5", "2.5"),
        ("Łódź", "Lodz"),
        ("Tromsø", "TROMSO"),
        ("Işık", "isik", "İŞİK"),
        ("Đorđe", "Dorde"),
        ("&", "and"),
        ("Marlow & Finch", "marlow and finch"),
        ("Or\u200bvex", "Or\u00advex", "Orvex"),
    ],
)
def test_spellings_of_one_word_fold_alike(spellings):
    assert len(set(map(fold, spellings))) == 1


@pytest.mark.parametrize("spellings", [("1.8", "18"), ("S8+", "S8"), ("が", "か")])
def test_different_words_stay_apart(spellings):
    assert len(set(map(fold, spellings))) == 2


def test_a_spaced_spelling_joins_only_when_the_joined_one_is_attested():
    assert words("64 gb E M5") == ["64", "gb", "E", "M5"]
    assert words("64 gb E M5", "64GB E-M5") == ["64 gb", "E M5"]
    assert words("1 2", "12") == ["1", "2"]


def test_stop_words_by_language():
    assert "the" in stop_words("en")
    assert fold("für") in stop_words("en,de") - stop_words("en")
    with pytest.raises(InputError, match=r"Use one of: .*de, "):
        stop_words("klingon")


@given(st.lists(st.text(), max_size=5))
def test_offsets_slice_out_the_term(texts):
    tokens, project_terms = learn_tokens(texts)
    vocabulary = project_terms.vocabulary
    for record, start, end, term, spelling in zip(
        tokens.record, tokens.start, tokens.end, tokens.term, tokens.spelling, strict=True
    ):
        assert 0 <= start < end <= len(texts[record])
        assert spelling % 2 or fold(texts[record][start:end]) == vocabulary.terms[term]
    assert vocabulary.tokenise(texts).term.tolist() == tokens.term.tolist()
