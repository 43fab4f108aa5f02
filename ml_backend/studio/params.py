"""A project's options, from the extra params of its model connection."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import msgspec

from e2l import ner
from e2l.errors import InputError
from e2l.files import headers
from e2l.options import Options, preset_values

_EXAMPLE = '{"k": 3, "language": "de"}'


@dataclass(frozen=True)
class Params(Options):
    """The engine's options, and names that settle an ambiguous config or data."""

    job: Literal["naming", "tagging"] | None = None
    tagger: str | None = None
    encoders: tuple[str, ...] = ()
    rules: str | None = None
    """By default music if the config has its three labels. An empty name means none."""
    patterns: tuple[dict[str, Any], ...] = ()
    word_lists: dict[str, list[str]] = field(default_factory=dict)
    text_tag: str | None = None
    name_control: str | None = None
    cluster_control: str | None = None
    cluster_column: str | None = None

    def tagging(self, labels: Sequence[str]) -> ner.Settings:
        musical = len(headers.matching(labels, ["title", "person", "version"])) == 3
        rules = ner.Rules(
            "music" if self.rules is None and musical else self.rules,
            self.patterns,
            self.word_lists,
        )
        return ner.Settings(self.tagger, rules, self.encoders, self.parser, self.epochs).settled()

    def require(self) -> None:
        super().require()
        self.tagging([])

    @property
    def options(self) -> Options:
        return Options(**{each.name: getattr(self, each.name) for each in fields(Options)})


def stored_params(params: Params) -> dict[str, Any]:
    """As a project's state holds them."""
    return msgspec.json.decode(msgspec.json.encode(params))


def parse_params(given: object) -> Params:
    """Label Studio sends null, a JSON string or an object."""
    try:
        values = msgspec.json.decode(given.strip() or "null") if isinstance(given, str) else given
        values = values or {}
    except msgspec.DecodeError, UnicodeError, RecursionError:
        values = None
    if not isinstance(values, dict):
        raise InputError(f"The extra params must be a JSON object such as {_EXAMPLE}.")
    known = ["preset", *(each.name for each in fields(Params))]
    if unknown := sorted(values.keys() - set(known)):
        raise InputError(
            f"Unknown extra params: {', '.join(unknown)}. The known ones are: {', '.join(known)}."
        )
    values = (preset_values(str(values["preset"])) if "preset" in values else {}) | values
    try:
        return msgspec.convert(values, Params, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The extra params are not usable: {error}") from error
