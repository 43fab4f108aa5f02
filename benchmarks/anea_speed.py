"""`e2l categories` against spaCy loading and parsing the same texts, both as new processes.

python -m benchmarks.anea_speed FOLDER DOMAIN...
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.run_speed import command

PARSE = (
    "import json, spacy, sys; "
    "list(spacy.load('de_core_news_md').pipe(json.load(open(sys.argv[1]))))"
)


def main(folder: Path, domain: str) -> None:
    texts, lexicon = (
        folder / "anea" / domain / "texts.json",
        folder / "anea/lexicon/dewiktionary_glosses.tsv.gz",
    )
    with tempfile.TemporaryDirectory() as scratch:
        tenfold = Path(scratch, "tenfold.json")
        tenfold.write_text(json.dumps(json.loads(texts.read_text()) * 10))
        options = (
            "--lexicon",
            lexicon,
            "--index-folder",
            scratch,
            "--out",
            Path(scratch, "out.json"),
        )
        # The best of three runs, so the first one's indexing does not count.
        once, ten = (
            command(Path(sys.executable).with_name("e2l"), "categories", each, *options)
            for each in (texts, tenfold)
        )
    parse = command(sys.executable, "-c", PARSE, texts)
    print(
        f"{domain}: {once:.1f} s, {once / parse:.2f}x spaCy's; ten times the text {ten / once:.1f}x"
    )


if __name__ == "__main__":
    for domain in sys.argv[2:]:
        main(Path(sys.argv[1]), domain)
