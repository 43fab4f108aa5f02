"""The ids of records and clusters, as matchers and spreadsheets write them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from e2l.records import as_texts

# What DBSCAN, R, SQL, pandas and spreadsheets write for a row that matched nothing.
NO_CLUSTER = frozenset(["-1", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"])
# 1.000 is a thousand in much of the world, so three zeros stay.
_WHOLE_DECIMAL = re.compile(r"-?\d+[.,](?!000$)0+")
_TRUE_DECIMAL = re.compile(r"-?\d+[.,]\d*[1-9]\d*")


def as_ids(values: Iterable[object], fractional: bool = False) -> list[str | None]:
    """7.0 is 7, unless the column has an id such as 7.5; `fractional` says so of rows elsewhere."""
    ids = list(map(str.strip, as_texts(values)))
    if not fractional and any(map(_WHOLE_DECIMAL.fullmatch, ids)) and not has_fractions(ids):
        ids = list(map(_whole, ids))
    return [key or None for key in ids]


def shortened(key: str) -> str:
    """7.0 as 7, and crm:7.0 as crm:7."""
    source, colon, own = key.rpartition(":")
    return source + colon + _whole(own)


def _whole(key: str) -> str:
    return key.rstrip("0")[:-1] if key.endswith("0") and _WHOLE_DECIMAL.fullmatch(key) else key


def with_shortened[Value](by_id: dict[str, Value]) -> dict[str, Value]:
    """A file of names or labels may have the 7.0 without the 7.5, and is then read with 7."""
    more = {short: value for key, value in by_id.items() if (short := shortened(key)) != key}
    return more | by_id if more else by_id


def respelt(keys: Sequence[str], known: Collection[str]) -> Sequence[str]:
    """Ids that refer to the `known` ones, as those are written."""
    written = with_shortened({key: key for key in known})
    return [written.get(key, key) for key in keys]


def rekeyed(names: Mapping[str, str], known: Collection[str]) -> dict[str, str]:
    return dict(zip(respelt(list(names), known), names.values(), strict=True)) if names else {}


def as_cluster_ids(values: Iterable[object], fractional: bool = False) -> list[str | None]:
    ids = as_ids(values, fractional)
    marks = {key for key in set(ids) if key and key.casefold() in NO_CLUSTER}
    return [None if key in marks else key for key in ids] if marks else ids


def has_fractions(ids: Iterable[str]) -> bool:
    return any(map(_TRUE_DECIMAL.fullmatch, ids))


def told_apart(
    ids: Sequence[str | None], texts: Sequence[str], clusters: Sequence[str | None]
) -> list[str | None]:
    """A repeated id becomes `7`, `7#2`, `7#3`, in an order that the rows' own cannot affect."""
    counts, found, rows = Counter(ids), list(ids), defaultdict(list)
    if len(counts) == len(ids):
        return found
    for row, key in enumerate(ids):
        if key is not None and counts[key] > 1:
            rows[key].append(row)
    for key, own in rows.items():
        own.sort(key=lambda row: (texts[row], clusters[row] or ""))
        for number, row in enumerate(own[1:], 2):
            found[row] = f"{key}#{number}"
    return found
