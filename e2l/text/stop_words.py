"""spaCy's stop words, read without the seconds that importing spaCy takes."""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from e2l.errors import InputError
from e2l.text.words import fold


@cache
def _lists() -> dict[str, Path]:
    spacy = find_spec("spacy")
    if spacy is None or spacy.origin is None:
        raise ModuleNotFoundError("E2L takes its stop words from spaCy: pip install spacy")
    files = Path(spacy.origin).parent.glob("lang/*/stop_words.py")
    return {file.parent.name: file for file in files}


@cache
def stop_words(languages: str) -> frozenset[str]:
    """The folded stop words of one language code, or of several joined by commas."""
    words = {fold("&")}
    for code in languages.lower().replace(",", " ").split():
        if code not in _lists():
            raise InputError(
                f"There are no stop words for the language {code!r}. "
                f"Use one of: {', '.join(sorted(_lists()))}."
            )
        words.update(map(fold, runpy.run_path(str(_lists()[code]))["STOP_WORDS"]))
    return frozenset(words)
