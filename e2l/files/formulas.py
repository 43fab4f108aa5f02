"""Keeping a spreadsheet from running a CSV file's text as a formula."""

import re

# Apostrophes count too, so that a text which starts with its own reads back whole.
_FORMULA = re.compile(r"'*(?:(?![-+]?[\d.]+\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
