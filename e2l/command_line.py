"""What the commands share: plain errors, and the options that choose records and parts."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from e2l.errors import InputError

if TYPE_CHECKING:
    from e2l.options import Options
    from e2l.records import Record


def new_app() -> typer.Typer:
    return typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report what the user can mend in one line, without a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from error


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)


def _column(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Columns")


def _part(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Method", show_default=False)


@dataclass(frozen=True)
class Job:
    """A file of records and what to do with it. An option left at None keeps its default."""

    file: Annotated[Path, typer.Argument(metavar="RECORDS", help="A text and a cluster id a row.")]
    names: Annotated[Path | None, typer.Option(help="Confirmed names: entity_id, name.")] = None
    entities: Annotated[str | None, typer.Option(help="Only these ids, joined by commas.")] = None
    text_column: Annotated[list[str] | None, _column("Holds the text. Repeat to join several.")] = (
        None
    )
    cluster_column: Annotated[str | None, _column("Holds the cluster ids.")] = None
    id_column: Annotated[str | None, _column("Holds the record ids.")] = None
    preset: Annotated[
        str | None, _part("paper-bert or paper-glove, explained by our fast LIME.")
    ] = None
    classifier: Annotated[
        str | None,
        _part("bayes (default), logistic, pairwise, bert or glove. Several joined by + vote."),
    ] = None
    explainer: Annotated[str | None, _part("lime (default), lime-reference, shap or anchors.")] = (
        None
    )
    composer: Annotated[str | None, _part("runs (default), or top-k: the paper's label.")] = None
    k: Annotated[int | None, _part("Terms in the top-k label (3).", "-k")] = None
    beta: Annotated[float | None, _part("Share of a record's relevance to keep (0.9).")] = None
    language: Annotated[str | None, _part("Of the stop words, such as de or en,fr (en).")] = None
    alternatives: Annotated[int | None, _part("Other names to offer (2).")] = None
    tokens: Annotated[str | None, _part("words (default), or chunks for noun chunks.")] = None
    group_by: Annotated[
        str | None, _part("Explain for the given (default) or predicted entity.")
    ] = None
    sample_records: Annotated[bool | None, _part("Explain at most 100 records an entity.")] = None
    sample_tokens: Annotated[bool | None, _part("Explain at most 30 tokens a record.")] = None
    encoder: Annotated[str | None, _part("For bert: a Hugging Face name or folder.")] = None
    vectors: Annotated[str | None, _part("For glove: a GloVe file or spaCy pipeline.")] = None
    parser: Annotated[str | None, _part("The spaCy pipeline for noun chunks.")] = None
    epochs: Annotated[int | None, _part("For bert and glove.")] = None

    def options(self) -> "Options":
        from e2l.options import Options

        chosen = {field.name: getattr(self, field.name) for field in fields(Options)}
        chosen["entities"] = tuple(filter(None, map(str.strip, (self.entities or "").split(","))))
        changes = {name: value for name, value in chosen.items() if value is not None}
        return Options.preset(self.preset, **changes) if self.preset else Options(**changes)

    def records(self) -> "list[Record]":
        from e2l.files.read import read_records

        return read_records(self.file, self.text_column or (), self.cluster_column, self.id_column)

    def confirmed(self) -> dict[str, str]:
        from e2l.files.read import read_names

        return read_names(self.names) if self.names else {}


def with_job(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command, whose first parameter is a Job, the Job's fields as its own options."""
    shared = inspect.signature(Job).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    def run(**given: Any) -> None:
        with plain_errors():
            command(Job(**{name: given.pop(name) for name in shared}), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    return run
