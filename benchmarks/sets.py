"""The data sets that the benchmarks read: FOLDER/NAME/records.csv, with gold.csv where named."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks import synthetic
from e2l import Record, read_records
from e2l.corpus import Corpus
from e2l.files.names import read_names
from e2l.run.shards import undivided

_SYNTHETIC_ENTITIES = 600


def load(folder: Path, name: str) -> tuple[list[Record], dict[str, str]]:
    """A set's records, and the names that it has."""
    if name in (*synthetic.DOMAINS, *synthetic.UNSEEN_DOMAINS):
        rows, names = synthetic.generate(name, _SYNTHETIC_ENTITIES)
        return [Record(**row) for row in rows], names  # type: ignore[arg-type]
    records = read_records(folder / name / "records.csv")
    if (folder / name / "gold.csv").exists():
        return records, read_names(folder / name / "gold.csv")
    clusters = by_entity(records)
    if name == "nonprofits":  # its records are names already
        texts = {
            key: Counter(record.text for record in members) for key, members in clusters.items()
        }
        return records, {key: counts.most_common(1)[0][0] for key, counts in texts.items()}
    # Model-labelled, as positions: the nth cluster of the file, its nth record, and the offsets.
    names, ids = {}, list(clusters)
    with Path(__file__).with_name("model_labelled_names.csv").open() as file:
        for row in csv.DictReader(file):
            if row["set"] == name:
                key = ids[int(row["cluster"])]
                names[key] = clusters[key][int(row["record"])].text[
                    int(row["start"]) : int(row["end"])
                ]
    return records, names


def by_entity(records: Iterable[Record]) -> dict[str, list[Record]]:
    clusters = defaultdict(list)
    for record in records:
        clusters[str(record.entity_id)].append(record)
    return dict(clusters)


def prepare(records: Sequence[Record]) -> tuple[Corpus, list[Record], list[str]]:
    """The corpus, and the records and entity ids in its order."""
    plan, shard = undivided(records)
    return shard.as_corpus("en"), shard.records, plan.ids
