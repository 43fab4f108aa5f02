import pytest

from e2l import InputError
from e2l.ner import Rules, Tag


def tagged(tagger, text):
    return [f"{tag.label[0]}:{text[tag.start : tag.end]}" for tag in tagger.tag([text])[0].tags]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"AC/DC {dash} Oak Road", ["P:AC/DC", "T:Oak Road"]) for dash in "-‐‒–—―−"),
        ("Jay-Z—Oak Road", ["P:Jay-Z", "T:Oak Road"]),
        ("Oak Road | Jay-Z - Topic", ["T:Oak Road", "P:Jay-Z - Topic"]),
        ("Oak Road / Mira", ["T:Oak Road", "P:Mira"]),
        (
            'Mira - "Oak Road" (feat. Tam) [Live - 2020] | Label',
            ["P:Mira", "T:Oak Road", "P:Tam", "V:Live - 2020"],
        ),
        ("Mira ft. Tam - Oak Road {acoustic}", ["P:Mira", "P:Tam", "T:Oak Road", "V:acoustic"]),
        ("Live Forever (1994)", ["T:Live Forever"]),
        ("Mira - Oak Road (Live) ft. Tam", ["P:Mira", "T:Oak Road", "V:Live", "P:Tam"]),
        ("Mira - Oak (1994) Feat Tam Lo [HD] | Label", ["P:Mira", "T:Oak", "P:Tam Lo", "V:HD"]),
        ("Mira - Oak [Live] - ft. Tam", ["P:Mira", "T:Oak", "V:Live", "P:Tam"]),
        ("Mira - Oak Road - Remastered 2011", ["P:Mira", "T:Oak Road", "V:Remastered 2011"]),
        ("Mira - Oak - Live in Hull ft. Tam", ["P:Mira", "T:Oak", "V:Live in Hull", "P:Tam"]),
        ("Oak Road - Remastered 2011", ["T:Oak Road", "V:Remastered 2011"]),
        ("Oak Road - 2011 Remaster", ["T:Oak Road", "V:2011 Remaster"]),
        ("Oak Road | Mira - Radio Edit", ["T:Oak Road", "P:Mira", "V:Radio Edit"]),
        ("Mira - Live Forever", ["P:Mira", "T:Live Forever"]),
    ],
)
def test_music_rules(text, expected):
    assert tagged(Rules("music"), text) == expected


def test_users_patterns_and_word_lists_beat_the_rule_set():
    rules = Rules(
        "music", [{"label": "YEAR", "pattern": [{"SHAPE": "dddd"}]}], {"LABEL": ["blue note"]}
    )
    assert tagged(rules, "Mira - Oak (1994) | Blue Note") == [
        "P:Mira",
        "T:Oak",
        "Y:1994",
        "L:Blue Note",
    ]
    with pytest.raises(InputError, match="A pattern is not like"):
        Rules(patterns=[{"pattern": 3}]).tag(["a"])


def test_imported_spans_replace_the_rule_set_but_not_the_users_own():
    text = "Mira - Oak Road | Blue Note"
    imported = {text: [Tag(7, 10, "TREE"), Tag(18, 22, "COLOUR")]}
    (found,) = Rules("music", word_lists={"LABEL": ["blue note"]}).tag([text], imported)
    assert [tag.label for tag in found.tags] == ["TREE", "LABEL"]
