"""Looking words up in one or more lexicons, each indexed once into SQLite."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from e2l.anea.sources import WHERE_TO_GET, Sense, is_wiktextract, read_senses
from e2l.errors import InputError

FORMAT = 2
_SENSE = msgspec.json.Decoder(Sense)


class Lexicon:
    def __init__(
        self, files: Sequence[str | os.PathLike[str]], index_folder: str | os.PathLike[str]
    ) -> None:
        if not files:
            raise InputError(f"ANEA needs a lexicon: --lexicon FILE. {WHERE_TO_GET}")
        self._indexes = [sqlite3.connect(_index(Path(file), Path(index_folder))) for file in files]
        self._senses: dict[str, list[Sense]] = {}

    def senses(self, word: str) -> list[Sense]:
        if word not in self._senses:
            query = "SELECT sense FROM senses WHERE word = ? ORDER BY rowid"
            self._senses[word] = [
                _SENSE.decode(row)
                for index in self._indexes
                for (row,) in index.execute(query, (word,))
            ]
        return self._senses[word]

    def base(self, word: str) -> str | None:
        """The word if it has a page, or the word that its page says it is a form of."""
        senses = self.senses(word)
        return (
            word
            if any(not each.base for each in senses)
            else next((each.base for each in senses), None)
        )


def _index(file: Path, folder: Path) -> Path:
    if not file.is_file():
        raise InputError(f"There is no lexicon {file}. {WHERE_TO_GET}")
    identity = f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"
    digest = hashlib.blake2b(os.fsencode(identity), digest_size=8).hexdigest()
    path = folder / f"lexicon-{FORMAT}-{digest}.sqlite"
    # Format 1 is the same, but lacks wiktextract's topics.
    if (first := folder / f"lexicon-1-{digest}.sqlite").exists() and not is_wiktextract(file):
        return first
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            with closing(sqlite3.connect(Path(scratch, "index"))) as db, db:
                db.execute("CREATE TABLE senses (word TEXT, sense BLOB)")
                rows = ((word, msgspec.json.encode(sense)) for word, sense in read_senses(file))
                if not db.executemany("INSERT INTO senses VALUES (?, ?)", rows).rowcount:
                    raise InputError(f"{file} holds no German nouns. {WHERE_TO_GET}")
                db.execute("CREATE INDEX words ON senses (word)")
            Path(scratch, "index").replace(path)
    return path
