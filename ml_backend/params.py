"""A project's options, from the extra params of its model connection."""

import json
from dataclasses import dataclass, fields

import msgspec

from e2l.errors import InputError
from e2l.options import Options, preset_values

_EXAMPLE = '{"k": 3, "language": "de"}'


@dataclass(frozen=True)
class Params(Options):
    """The engine's options, and names that settle an ambiguous config or data."""

    text_tag: str | None = None
    name_control: str | None = None
    cluster_control: str | None = None
    cluster_column: str | None = None

    @property
    def options(self) -> Options:
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})


def parse_params(given: object) -> Params:
    """Label Studio sends null, a JSON string or an object."""
    try:
        values = (json.loads(given.strip() or "null") if isinstance(given, str) else given) or {}
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError(f"The extra params must be a JSON object such as {_EXAMPLE}.")
    known = ["preset", *(field.name for field in fields(Params))]
    if unknown := sorted(values.keys() - set(known)):
        raise InputError(
            f"Unknown extra params: {', '.join(unknown)}. The known ones are: {', '.join(known)}."
        )
    values = (preset_values(str(values["preset"])) if "preset" in values else {}) | values
    try:
        return msgspec.convert(values, Params, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The extra params are not usable: {error}") from error
