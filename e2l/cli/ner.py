"""The `e2l ner` commands."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from e2l.cli.shared import grouping_options, new_app
from e2l.errors import InputError

if TYPE_CHECKING:
    from e2l.ner import Rules, Tagger

app = new_app()
Examples = Annotated[
    Path, typer.Argument(help="JSON Lines, CoNLL, a Label Studio export or spaCy's.")
]
TextColumn = Annotated[str | None, typer.Option(help="The column or key that holds the texts.")]
Model = Annotated[Path | None, typer.Option(help="The folder of a trained tagger.")]


@app.callback()
def main() -> None:
    """Tag spans, with rules or a trained tagger."""


@dataclass(frozen=True)
class RuleOptions:
    rules: Annotated[str | None, typer.Option(help="A built-in rule set: music.")] = None
    patterns: Annotated[Path | None, typer.Option(help="spaCy patterns, as JSON Lines.")] = None
    words: Annotated[list[str] | None, typer.Option(help="LABEL=FILE, with a phrase a line.")] = (
        None
    )

    def read(self) -> Rules:
        from e2l.files import decoding, json_rows
        from e2l.ner import Rules

        lists: dict[str, list[str]] = {}
        for label, _, file in (each.partition("=") for each in self.words or ()):
            if not file:
                raise InputError(f"--words takes a label and a file, such as PERSON={label}.")
            lists.setdefault(label, []).extend(
                filter(None, map(str.strip, decoding.decode(Path(file)).splitlines()))
            )
        return Rules(self.rules, json_rows.values(self.patterns) if self.patterns else (), lists)

    def or_model(self, model: Path | None) -> Rules | Tagger:
        from e2l.ner import load

        rules = self.read()
        if bool(rules) == bool(model):
            raise InputError(
                "Give either --model or rules (--rules, --patterns, --words). "
                "A model keeps the rules that it was trained with."
            )
        return load(model) if model else rules


@app.command()
@grouping_options
def train(
    examples: Examples,
    rules: RuleOptions,
    model: Annotated[Path, typer.Option(help="The folder to save the tagger in.")],
    tagger: Annotated[
        str | None,
        typer.Option(help="encoder (default), light (no download), large, transformer or spacy."),
    ] = None,
    encoder: Annotated[
        list[str] | None,
        typer.Option(help="A Hugging Face name or folder. By default, by language."),
    ] = None,
    pipeline: Annotated[
        str, typer.Option(help="For spacy: the one to start from.")
    ] = "en_core_web_sm",
    epochs: Annotated[int | None, typer.Option(min=1, help="For transformer and spacy.")] = None,
    text_column: TextColumn = None,
) -> None:
    """Train a tagger for the labels that the examples have."""
    from e2l import ner

    settings, found = (
        ner.Settings(tagger, rules.read(), tuple(encoder or ()), pipeline, epochs),
        ner.read_examples(examples, text_column=text_column, report=_note),
    )
    model.mkdir(parents=True, exist_ok=True)
    trained = ner.train(found, settings, _note)
    ner.save(trained, model)
    encoders = " and ".join(trained.settings.encoders)
    _note(
        f"Trained {trained.settings.tagger}{f' ({encoders})' if encoders else ''} on "
        f"{len(found):,} examples for {', '.join(trained.labels)}."
    )


@app.command()
@grouping_options
def tag(
    texts: Annotated[Path, typer.Argument(help="A table, a text a line, or a file as for train.")],
    rules: RuleOptions,
    model: Model = None,
    out: Annotated[
        Path | None,
        typer.Option(help="A .jsonl file, or a table such as .csv. Without it, standard output."),
    ] = None,
    text_column: TextColumn = None,
) -> None:
    """Tag texts. Every row comes back in its place, with its other columns."""
    from e2l.files import write
    from e2l.ner.files import read_span_table, require_short, tagged

    if out:
        write.check_output(out, [".jsonl", *write.TABLE_KINDS], [texts, rules.patterns])
    tagger, given = rules.or_model(model), read_span_table(texts, False, text_column, _note)
    if not given.table.rows:
        raise InputError(f"{texts} holds no texts.")
    column = given.text_column(text_column)
    if not text_column and column != "text":
        _note(f"Tagging the column {column!r}.")
    require_short(own := given.texts(column), texts)
    found = tagger.tag(own)
    if not out:
        typer.echo(tagged.as_json_lines(given.table, column, found), nl=False)
    elif out.suffix.lower() == ".jsonl":
        write.save(tagged.as_json_lines(given.table, column, found), out)
    else:
        write.write_table(given.table, out, tagged.as_columns(found))


@app.command()
@grouping_options
def evaluate(
    examples: Examples, rules: RuleOptions, model: Model = None, text_column: TextColumn = None
) -> None:
    """Score a tagger or rules on exact spans, for each label."""
    from e2l import ner

    gold = ner.read_examples(examples, text_column=text_column, report=_note)
    table = Table("Label", "Precision", "Recall", "F1", "Spans")
    for label, each in ner.score(
        rules.or_model(model).tag([each.text for each in gold]), gold
    ).items():
        table.add_row(
            Text(label),
            *(f"{value:.3f}" for value in (each.precision, each.recall, each.f1)),
            str(each.spans),
        )
    Console().print(table)


def _note(text: str) -> None:
    typer.echo(text, err=True)
