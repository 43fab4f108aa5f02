import gzip
import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from e2l import InputError, anea, ner
from e2l.anea.graph import labels_above
from e2l.anea.nouns import Nouns
from e2l.anea.sources import Sense
from e2l.anea.terms import TextNoun
from e2l.anea.voting import vote
from e2l.cli.main import app
from e2l.files.read import read_texts
from e2l.text.pipelines import load_pipeline


@pytest.fixture(scope="module")
def german():
    pytest.importorskip("de_core_news_md", reason="python -m spacy download de_core_news_md")
    return load_pipeline("de_core_news_md")


@pytest.fixture
def lexicon(example_path, tmp_path):
    return anea.Lexicon([example_path.with_name("lexikon.tsv")], tmp_path)


@pytest.fixture
def texts(example_path):
    return read_texts(example_path.with_name("wartung.json"), None)


@pytest.mark.parametrize("method", ["anea", "voting", "clustering"])
def test_the_four_categories_are_found_whatever_the_order(german, texts, lexicon, method):
    found = anea.discover(texts, lexicon, method)
    assert found.categories == anea.discover(texts[::-1], lexicon, method).categories
    home = {term: each.label for each in found.categories for term in each.terms}
    assert len(home) == sum(len(each.terms) for each in found.categories)
    assert home["Kreiselpumpe"] == home["Tauchpumpe"]
    assert "Morgen" not in home
    if method != "clustering":
        assert (home["Kreiselpumpe"], home["Magnetventil"]) == ("Pumpe", "Ventil")
        assert (home["Feile"], home["Schlosser"]) == ("Werkzeug", "Handwerker")


def test_every_mention_is_tagged_inflected_ones_too(german, texts, lexicon):
    found = anea.discover(
        [*texts, "Zwei Tauchpumpen stehen neben dem Griff des Magnetventils."], lexicon
    )
    last = found.examples[-1]
    assert [(last.text[tag.start : tag.end], tag.label) for tag in last.tags] == [
        ("Tauchpumpen", "Pumpe"),
        ("Magnetventils", "Ventil"),
    ]


def test_a_sense_of_another_subject_area_adds_no_label(german, tmp_path):
    areas = "Technik", "Maschinenbau", "Mechanik", "Physik", "Handwerk"
    common = " | ".join(f"{area}: Werkzeug" for area in areas * 2)
    (tmp_path / "l.tsv").write_text(
        f"Zange\t{common} | Zoologie: Kneifzange\nWerkzeug\tDing\nKneifzange\tDing\n"
    )
    nouns = Nouns(anea.Lexicon([tmp_path / "l.tsv"], tmp_path), german.vocab)
    assert labels_above([TextNoun("Zange", "Zange")], nouns).keys() == {"Werkzeug"}


def test_voting_keeps_what_two_runs_agree_on():
    core = frozenset("abcde")
    assert vote(
        [{"X": core | {"f"}}, {"X": core}, {"Y": core | {"g"}, "Z": frozenset("hijkl")}]
    ) == {"X": core}


def test_the_other_lexicons_and_their_combination(tmp_path):
    senses = [
        {"glosses": ["ein Gerät"], "raw_tags": ["Technik"], "sense_index": "1"},
        {"glosses": ["ein Organ"], "sense_index": "2"},
    ]
    entries = [
        {
            "word": "Pumpe",
            "pos": "noun",
            "lang_code": "de",
            "senses": senses,
            "hypernyms": [{"word": "Maschine", "sense_index": "1, 3–4"}],
        },
        {
            "word": "Pumpen",
            "pos": "noun",
            "lang_code": "de",
            "senses": [{"form_of": [{"word": "Pumpe"}]}],
        },
        {"word": "Pumpe", "pos": "noun", "lang_code": "da", "senses": senses},
    ]
    (tmp_path / "w.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, entries)).encode())
    )
    (tmp_path / "th.dat").write_bytes(
        "ISO8859-1\npumpe|1\n-|Pumpe|Fördergerät (Oberbegriff)\n".encode("latin-1")
    )
    both = anea.Lexicon([tmp_path / "w.jsonl.gz", tmp_path / "th.dat"], tmp_path / "index")
    assert both.senses("Pumpe") == [
        Sense("ein Gerät", ("Technik",), ("Maschine",)),
        Sense("ein Organ"),
        Sense(hypernyms=("Fördergerät",)),
    ]
    assert both.base("Pumpen") == "Pumpe"


@pytest.mark.parametrize(
    "saved",
    [
        "Säge\tTechnik: ein Gerät\rFeile\tx",
        '"Säge"\t"Technik:\xa0ein Gerät"\tok\r\n',
        "Sa\u0308ge\tTechnik: ein Gera\u0308t",
    ],
)
def test_a_definitions_table_as_people_save_it(tmp_path, saved):
    (tmp_path / "l.tsv").write_bytes(saved.encode("utf-8-sig"))
    assert anea.Lexicon([tmp_path / "l.tsv"], tmp_path).senses("Säge") == [
        Sense("ein Gerät", ("Technik",))
    ]


def test_a_missing_or_wrong_lexicon_says_where_to_get_one(tmp_path):
    (tmp_path / "notes.txt").write_text("Dear all\nhello\n")
    for files in [], [tmp_path / "none"], [tmp_path / "notes.txt"]:
        with pytest.raises(InputError, match="mythes-de"):
            anea.Lexicon(files, tmp_path)


def test_texts_from_a_folder_or_a_table(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Öl, Säge")
    (tmp_path / "in.csv").write_text("Nr;Text\n1;Öl, Säge\n")
    assert (
        read_texts(tmp_path / "in", None) == read_texts(tmp_path / "in.csv", None) == ["Öl, Säge"]
    )


def test_the_commands_output_trains_a_tagger(german, example_path, tmp_path):
    options = [
        "--lexicon",
        example_path.with_name("lexikon.tsv"),
        "--index-folder",
        tmp_path,
        "--out",
        tmp_path / "out.json",
    ]
    CliRunner().invoke(
        app, list(map(str, ["categories", example_path.with_name("wartung.json"), *options]))
    )
    labels = {
        each["label"] for each in json.loads((tmp_path / "out.json").read_text())["categories"]
    }
    assert (
        set(ner.train(ner.read_examples(tmp_path / "out.json"), ner.Settings("light")).labels)
        == labels
    )
    assert len(labels) == 4


def phrases(examples):
    return {each.text[tag.start : tag.end]: tag.label for each in examples for tag in each.tags}


def test_categories_are_dropped_renamed_and_joined(german, example_path, tmp_path):
    def run(*edits):
        files = "wartung.json", "lexikon.tsv"
        texts, lexicon = (str(example_path.with_name(name)) for name in files)
        places = "--index-folder", str(tmp_path), "--out", str(tmp_path / "out.json")
        return CliRunner().invoke(app, ["categories", texts, "--lexicon", lexicon, *places, *edits])

    assert "They are: " in run("--drop", "Pumpen").stderr
    run("--drop", "handwerker", "--rename", "Werkzeug=Gerät", "--join", "Pumpe,Ventil=Bauteil")
    found = phrases(ner.read_examples(tmp_path / "out.json"))
    assert [found.get(term) for term in ("Schlosser", "Feile", "Tauchpumpe", "Magnetventil")] == [
        None,
        "Gerät",
        "Bauteil",
        "Bauteil",
    ]


def test_the_spans_follow_categories_that_were_edited_by_hand(german, texts, lexicon, tmp_path):
    content = json.loads(anea.discover(texts, lexicon).as_json())
    by_label = {each["label"]: each for each in content["categories"]}
    content["categories"].remove(by_label["Handwerker"])
    by_label["Werkzeug"]["label"] = by_label["Ventil"]["label"] = "Teil"
    by_label["Pumpe"]["terms"].remove("Tauchpumpe")
    by_label["Pumpe"]["terms"].append("Morgen")
    (tmp_path / "out.json").write_text(json.dumps(content))
    notes = []
    found = phrases(ner.read_examples(tmp_path / "out.json", report=notes.append))
    asked = "Schlosser", "Feile", "Magnetventil", "Tauchpumpe", "Morgen"
    assert [found.get(term) for term in asked] == [None, "Teil", "Teil", None, "Pumpe"]
    assert "edited categories" in notes[0]


def test_a_long_paragraph_is_parsed_in_pieces_and_too_much_text_refused(german, texts, lexicon):
    paragraph = " ".join(texts * 4)
    (example,) = anea.discover([paragraph], lexicon).examples
    found = [paragraph[tag.start : tag.end] for tag in example.tags]
    assert len(paragraph) > 6000
    assert found.count("Kreiselpumpe") == len(re.findall(r"\bKreiselpumpe\b", paragraph))
    with pytest.raises(InputError, match="more than 30,000,000 characters"):
        anea.discover(["x" * 100_000] * 301, lexicon)


def released_index(file, folder):
    """The index that version 0.1 made of examples/lexikon.tsv, under its name for `file`."""
    identity = f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"
    digest = hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()
    folder.mkdir()
    saved = Path(__file__).parents[2] / "released" / "lexicon-1.sqlite"
    shutil.copy(saved, folder / f"lexicon-1-{digest}.sqlite")


def test_an_index_of_format_1_is_used_as_it_is(example_path, lexicon, tmp_path):
    file = example_path.with_name("lexikon.tsv")
    released_index(file, tmp_path / "old")
    old = anea.Lexicon([file], tmp_path / "old")
    words = [line.split("\t")[0] for line in file.read_text().splitlines()]
    assert all(old.senses(word) == lexicon.senses(word) != [] for word in words)
    assert len(list((tmp_path / "old").iterdir())) == 1


def test_topics_are_subject_areas_even_if_an_old_index_lost_them(tmp_path):
    senses = [{"topics": ["technology"], "raw_tags": ["Bergbau"]}, {"topics": ["bell-ringing"]}]
    entry = {"word": "Lager", "lang_code": "de", "pos": "noun", "senses": senses}
    (tmp_path / "w.jsonl").write_text(json.dumps(entry))
    released_index(tmp_path / "w.jsonl", tmp_path / "old")
    found = anea.Lexicon([tmp_path / "w.jsonl"], tmp_path / "old").senses("Lager")
    assert [sense.areas for sense in found] == [("Bergbau", "Technik"), ("Bellringing",)]
