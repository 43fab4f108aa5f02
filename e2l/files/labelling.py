"""Writing a labelling in pieces: each shard encodes its own, and one process joins them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from e2l.files import delimited, write
from e2l.files.atomic import replacing
from e2l.files.table import Table
from e2l.records import Record
from e2l.results import Labelling, Member

RecordsById = Mapping[str, Record]
_COLUMNS = {
    **dict.fromkeys(("record_id", "entity_id", "text", "name"), "string"),
    "confidence": "double",
    "confirmed": "bool",
    "alternatives": "string",
    "merged": "bool",
    "merge_score": "double",
    **dict.fromkeys(("part", "same_as", "evidence"), "string"),
    "stray": "bool",
    "stray_score": "double",
    "better_entity": "string",
    "repaired_id": "string",
    "priority": "double",
    "candidates": "string",
}


@dataclass(frozen=True)
class Format:
    encode: Callable[[Labelling, RecordsById], Any]
    join: Callable[[Iterable[Any], BinaryIO], object]
    """Takes the pieces with entities before those with records that have no cluster."""
    streams: bool = True
    """Whether it holds only one piece at a time."""

    @classmethod
    def of(cls, path: Path) -> Format:
        return FORMATS[path.suffix.lower()]

    def save(self, pieces: Iterable[Any], path: Path) -> None:
        with replacing(path) as file:
            self.join(pieces, file)


def _rows(labelling: Labelling, records: RecordsById) -> Iterator[tuple[object, ...]]:
    def own(member: Member) -> tuple[object, ...]:
        text = records[member.record_id].text
        evidence = " | ".join([text[span.start : span.end] for span in member.spans])
        return evidence, member.stray, member.stray_score, member.better_entity, member.repaired_id

    for entity in labelling.entities:
        naming = entity.name, entity.confidence, entity.confirmed, " | ".join(entity.alternatives)
        shared, twins = (*naming, entity.merged, entity.merge_score), " | ".join(entity.same_as)
        offered = " | ".join(each.entity_id for each in entity.candidates)
        parts = {key: part.name for part in entity.parts for key in part.record_ids}
        for member in entity.records:
            key = member.record_id
            yield (
                key,
                entity.entity_id,
                records[key].text,
                *shared,
                parts.get(key),
                twins,
                *own(member),
                entity.priority,
                offered,
            )
    for member in labelling.unclustered:
        text = records[member.record_id].text
        yield member.record_id, None, text, *[None] * 8, *own(member), None, None


def _encode_json(labelling: Labelling, records: RecordsById) -> list[bytes]:
    return [msgspec.json.encode(each)[1:-1] for each in (labelling.entities, labelling.unclustered)]


def _join_json(pieces: Iterable[list[bytes]], file: BinaryIO) -> None:
    second_key, comma = b'],"unclustered":[', b""
    file.write(b'{"entities":[')
    for entities, unclustered in pieces:
        if entities:
            file.writelines([comma, entities])
            comma = b","
        if unclustered:
            file.writelines([second_key or b",", unclustered])
            second_key = b""
    file.write(second_key + b"]}\n")


def _join_csv(pieces: Iterable[bytes], file: BinaryIO) -> None:
    file.writelines(chain([delimited.write(Table(list(_COLUMNS), []))], pieces))


def _encode_parquet(labelling: Labelling, records: RecordsById) -> Any:
    return import_module("e2l.files.parquet").typed(_COLUMNS, list(_rows(labelling, records)))


def _join_parquet(pieces: Iterable[Any], file: BinaryIO) -> None:
    import_module("e2l.files.parquet").write_pieces(_COLUMNS, pieces, file)


def _join_excel(pieces: Iterable[list[Any]], file: BinaryIO) -> None:
    file.write(write.encode(Table(list(_COLUMNS), list(chain(*pieces))), ".xlsx"))


def _join_report(pieces: Iterable[tuple[Labelling, RecordsById]], file: BinaryIO) -> None:
    labellings, records = zip(*pieces, strict=True)
    everything = {key: record for piece in records for key, record in piece.items()}
    render = import_module("e2l.files.report").render
    file.write(render(Labelling.joined(labellings), everything).encode())


FORMATS = {
    ".csv": Format(lambda *piece: delimited.lines(_rows(*piece)), _join_csv),
    ".xlsx": Format(lambda *piece: list(_rows(*piece)), _join_excel, streams=False),
    ".parquet": Format(_encode_parquet, _join_parquet),
    ".json": Format(_encode_json, _join_json),
    ".html": Format(lambda *piece: piece, _join_report, streams=False),
}
