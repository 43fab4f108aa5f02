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
Examples = Annotated[Path, typer.Argument(help="JSON Lines, CoNLL, or a Label Studio export.")]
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

    def read(self) -> "Rules":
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

    def or_model(self, model: Path | None) -> "Rules | Tagger":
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
        typer.Option(
            help="encoder (default), light (default without torch), large, transformer or spacy."
        ),
    ] = None,
    encoder: Annotated[
        list[str] | None, typer.Option(help="A Hugging Face name or folder.")
    ] = None,
    pipeline: Annotated[
        str, typer.Option(help="For spacy: the one to start from.")
    ] = "en_core_web_sm",
    epochs: Annotated[int | None, typer.Option(min=1, help="For transformer and spacy.")] = None,
) -> None:
    """Train a tagger for the labels that the examples have."""
    from e2l import ner

    settings, found = (
        ner.Settings(tagger, rules.read(), tuple(encoder or ()), pipeline, epochs),
        ner.read_examples(examples),
    )
    model.mkdir(parents=True, exist_ok=True)
    trained = ner.train(found, settings, lambda note: typer.echo(note, err=True))
    ner.save(trained, model)
    typer.echo(
        f"Trained {trained.settings.tagger} on {len(found):,} examples for "
        f"{', '.join(trained.labels)}.",
        err=True,
    )


@app.command()
@grouping_options
def tag(
    texts: Annotated[Path, typer.Argument(help="As for train, or a text file with a text a line.")],
    rules: RuleOptions,
    model: Model = None,
    out: Annotated[
        Path | None, typer.Option(help="A .jsonl file. Without it, standard output.")
    ] = None,
) -> None:
    """Tag texts, and write them as JSON Lines in the same order."""
    from e2l.files.atomic import replacing
    from e2l.files.write import check_output
    from e2l.ner.examples import as_json_lines, read_examples

    if out:
        check_output(out, [".jsonl"], [texts, rules.patterns])
    lines = as_json_lines(
        rules.or_model(model).tag([each.text for each in read_examples(texts, labelled=False)])
    )
    if out:
        with replacing(out) as file:
            file.write(lines)
    else:
        typer.echo(lines, nl=False)


@app.command()
@grouping_options
def evaluate(examples: Examples, rules: RuleOptions, model: Model = None) -> None:
    """Score a tagger or rules on exact spans, for each label."""
    from e2l import ner

    gold, table = ner.read_examples(examples), Table("Label", "Precision", "Recall", "F1", "Spans")
    for label, each in ner.score(
        rules.or_model(model).tag([each.text for each in gold]), gold
    ).items():
        table.add_row(
            Text(label),
            *(f"{value:.3f}" for value in (each.precision, each.recall, each.f1)),
            str(each.spans),
        )
    Console().print(table)
