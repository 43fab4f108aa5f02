"""What the commands share: plain errors, and the options that choose records and parts."""

import atexit
import gc
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from e2l.errors import InputError

if TYPE_CHECKING:
    from e2l.files.columns import Columns
    from e2l.files.table import Table
    from e2l.options import Options
    from e2l.records import Record


def new_app() -> typer.Typer:
    return typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def collect_rarely() -> None:
    """Looking for cycles among the imports, and again on exit, is a sixth of a small run."""
    gc.set_threshold(20_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "torch" not in sys.modules:  # its compiler would print every uncollected object as a leak
        gc.freeze()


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


def say(message: str) -> None:
    typer.echo(message, err=True)


def _column(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Columns")


def _part(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Method", show_default=False)


@dataclass(frozen=True)
class ColumnOptions:
    name_column: Annotated[
        list[str] | None, _column("Holds the name. Repeat for its parts, in their order.")
    ] = None
    text_column: Annotated[list[str] | None, _column("Use only this field. Repeat for more.")] = (
        None
    )
    all_columns: Annotated[
        bool, _column("Use every field but ids and scores.", "--all-columns")
    ] = False
    cluster_column: Annotated[str | None, _column("Holds the cluster ids.")] = None
    id_column: Annotated[str | None, _column("Holds the record ids.")] = None

    def columns(self) -> Columns:
        from e2l.files.columns import Columns

        text, name = self.text_column or (), self.name_column or ()
        return Columns(text, self.cluster_column, self.id_column, name, self.all_columns)

    def read(self, path: Path) -> tuple[Table, list[Record]]:
        """Also says which columns are used for what."""
        from e2l.files.read import read_table
        from e2l.files.rows import from_columns
        from e2l.records import checked

        table = read_table(path, self.cluster_column)
        chosen = self.columns().resolve(table)
        say(chosen.describe())
        return table, checked(from_columns(table, chosen))


@dataclass(frozen=True)
class MethodOptions:
    """An option left at None keeps its default, or its preset's value."""

    entities: Annotated[str | None, _part("Label only these ids, joined by commas.")] = None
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
    seed: Annotated[int | None, _part("For the training of bert and glove (0).")] = None

    def options(self) -> Options:
        from e2l.options import Options

        changes = self.given()
        return (
            Options.preset(changes.pop("preset"), **changes) if self.preset else Options(**changes)
        )

    def given(self) -> dict[str, Any]:
        ids = tuple(filter(None, map(str.strip, (self.entities or "").split(","))))
        chosen = vars(self) | {"entities": ids or None}
        return {name: value for name, value in chosen.items() if value is not None}


def grouping_options(command: Callable[..., None]) -> Callable[..., None]:
    """Make options of the fields of a command's dataclass parameters; report errors plainly."""
    own = inspect.signature(command).parameters
    grouped: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }

    def run(**given: Any) -> None:
        for name, group in grouped.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        with plain_errors():
            command(**given)

    flat = [each for name, each in own.items() if name not in grouped]
    flat += [
        each for group in grouped.values() for each in inspect.signature(group).parameters.values()
    ]
    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    return run
