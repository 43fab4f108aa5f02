"""The `e2l categories` command."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from e2l.cli.shared import grouping_options
from e2l.errors import InputError


@grouping_options
def categories(
    texts: Annotated[Path, typer.Argument(help="A JSON list, a folder of .txt files, or a table.")],
    lexicon: Annotated[list[Path] | None, typer.Option(help="Repeat to combine several.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .json file, with the tagged texts too.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="In a table, holds the texts.")] = None,
    drop: Annotated[list[str] | None, typer.Option(help="Leave out these categories: A,B.")] = None,
    rename: Annotated[
        list[str] | None, typer.Option(help="Give a category a label: OLD=NEW.")
    ] = None,
    join: Annotated[
        list[str] | None, typer.Option(help="Make one of several: A,B or A,B=NEW.")
    ] = None,
    method: Annotated[str, typer.Option(help="anea, voting, or the baseline clustering.")] = "anea",
    size: Annotated[int | None, typer.Option(min=5, help="How many terms to categorise.")] = None,
    pipeline: Annotated[
        str, typer.Option(help="A German spaCy pipeline with vectors.")
    ] = "de_core_news_md",
    index_folder: Annotated[Path, typer.Option(help="Keeps each lexicon's index.")] = Path(
        "~/.cache/e2l/lexicons"
    ),
) -> None:
    """Discover the entity categories of German domain texts (ANEA)."""
    from e2l import anea
    from e2l.cli import terminal
    from e2l.files import write
    from e2l.files.read import read_texts, text_files

    if out:
        write.check_output(out, [".json"], text_files(texts) or [texts])
    renamed = _renamed(rename or [], join or [])
    given = read_texts(texts, text_column)
    found = anea.discover(
        given, anea.Lexicon(lexicon or [], index_folder.expanduser()), method, size, pipeline
    )
    if not found.categories:
        raise InputError(
            "No five terms make a category. Give more German text, or a larger lexicon."
        )
    found = found.edited([label for each in drop or () for label in _labels(each)], renamed)
    if out:
        write.save(found.as_json(), out)
        typer.echo(f"Categories: {', '.join(each.label for each in found.categories)}.", err=True)
    else:
        Console().print(terminal.categories(found.categories))


def _renamed(rename: list[str], join: list[str]) -> dict[str, str]:
    """Each old label's new one. Categories that are joined take the first one's, unless told."""
    for each in rename:
        if "=" not in each:
            raise InputError(f"--rename takes the old label and the new, such as {each}=Bauteil.")
    renamed: dict[str, str] = {}
    for each in [*rename, *join]:
        old, named, new = each.partition("=")
        labels = _labels(old)
        if len(labels) < (1 if named else 2):
            raise InputError(f"{each!r} names too few categories. Write A=NEW, A,B or A,B=NEW.")
        renamed |= dict.fromkeys(labels, new if named else renamed.get(labels[0], labels[0]))
    return renamed


def _labels(listed: str) -> list[str]:
    return list(filter(None, map(str.strip, listed.split(","))))
