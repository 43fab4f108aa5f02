"""From a file's bytes to its text."""

import gzip
import logging
import os
import zlib
from pathlib import Path

import chardet

from e2l.errors import InputError

MOST_UNPACKED_BYTES = 2**32
_UNICODE = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32-le",
    "utf-32-be",
)
# DOS and most ISO code pages are left out: they claim English text with a few signs in it.
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp874", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *("iso8859-2", "koi8-r", "koi8-u", "mac-roman"),
)


def decode(path: Path) -> str:
    raw = read_bytes(path)
    named = os.environ.get("E2L_ENCODING")
    encoding = chardet.detect(
        raw,
        max_bytes=len(raw) + 1,
        include_encodings=[*_UNICODE, *([_known(named)] if named else _CODE_PAGES)],
        no_match_encoding=named or "cp1252",
    )["encoding"]
    if encoding is None or not raw or raw.isspace():
        raise InputError(f"{path} is empty or not text. Save it as CSV, Excel, Parquet or JSON.")
    try:
        text = raw.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} mixes encodings near byte {error.start}. Save it as UTF-8."
        ) from error
    if not named and encoding.lower() not in _UNICODE:
        logging.getLogger(__name__).warning(
            "%s is not Unicode, and was read as %s. If its letters look wrong, save it as UTF-8, "
            "or name its encoding, as in E2L_ENCODING=cp1250.",
            path,
            encoding,
        )
    return text


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    pieces, size = [], 0
    try:
        with gzip.open(path) as file:
            while size <= MOST_UNPACKED_BYTES and (piece := file.read(2**24)):
                pieces.append(piece)
                size += len(piece)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Copy it again.") from error
    if size > MOST_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than 4 GiB. Save it as Parquet.")
    return b"".join(pieces)


def suffix_of(path: Path) -> str:
    """`.csv` for `pairs.CSV.gz` too."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _known(encoding: str) -> str:
    try:
        chardet.detect(b"", include_encodings=[*_UNICODE, encoding], no_match_encoding=encoding)
    except ValueError as error:
        raise InputError(
            f"E2L_ENCODING is {encoding!r}, which is not known. Use a name such as cp1250."
        ) from error
    return encoding
