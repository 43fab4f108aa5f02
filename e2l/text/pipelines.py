"""spaCy's trained pipelines."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from e2l.errors import InputError


def require_source(name: str) -> None:
    """Check quickly that a name is an installed pipeline, or a path."""
    if Path(name).exists() or (name.isidentifier() and find_spec(name)):
        return
    if name.isidentifier():
        raise InputError(
            f"The spaCy pipeline {name} is not installed. Run: python -m spacy download {name}"
        )
    raise InputError(f"There is no file or folder {name}.")


@lru_cache(4)
def load_pipeline(name: str) -> Any:
    require_source(name)
    import spacy  # takes a second or more, and the default path has no use for it

    try:
        return spacy.load(name)
    except OSError as error:
        raise InputError(
            f"{name} is not a spaCy pipeline. Use one such as en_core_web_sm."
        ) from error
