"""Which tag of a label config, and which column of the tasks, plays which part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from e2l.errors import InputError
from e2l.files import headers
from ml_backend.studio import label_config
from ml_backend.studio.label_config import ConfigTag
from ml_backend.studio.params import Params

_CLUSTER_KINDS = ("textarea", "choices", "taxonomy", "number")
_CLUSTER_CONTROLS = (*headers.CLUSTER, "group", "group_id")
_NAME_CONTROLS = ("name", "entity_name", "cluster_name", "canonical_name", "entity_label")
_FOR_REMARKS = re.compile(r"comment|note|remark|feedback|reason", re.IGNORECASE)
_EVIDENCE_LABELS = ("evidence", "relevant", "name")


@dataclass(frozen=True)
class Layout:
    job: str
    text: ConfigTag
    cluster_column: str | None
    cluster: ConfigTag | None
    name: ConfigTag | None
    spans: ConfigTag | None
    alternatives: ConfigTag | None
    pick: ConfigTag | None
    findings: ConfigTag | None
    flags: ConfigTag | None
    verdict: ConfigTag | None
    parts: ConfigTag | None
    same_as: ConfigTag | None

    @property
    def view(self) -> str:
        if self.job == "tagging":
            return "spans"
        return "cluster" if self.verdict and self.parts else "record"

    @cached_property
    def evidence_labels(self) -> list[str]:
        """The labels that mean evidence. Suggestions use the first."""
        labels = self.spans.options({}) if self.spans else []
        if self.job == "tagging":
            return labels
        return [
            found for name in _EVIDENCE_LABELS for found in headers.matching(labels, [name])
        ] or labels[:1]


class _Controls:
    """The controls that have no part yet."""

    def __init__(self, tags: Sequence[ConfigTag]) -> None:
        self.left = [
            tag for tag in tags if tag.to_name and tag.attributes.get("perregion") != "true"
        ]

    def take(self, kinds: Sequence[str], names: Sequence[str]) -> ConfigTag | None:
        for tag in self.left:
            if tag.kind in kinds and headers.matching([tag.name], names):
                self.left.remove(tag)
                return tag
        return None

    def take_chosen(self, param: str, chosen: str | None, kinds: Sequence[str]) -> ConfigTag | None:
        tag = self.take(kinds, [chosen]) if chosen else None
        if chosen and not tag:
            raise InputError(
                f"The extra param {param} is {chosen!r}, "
                f"but the label config has no {' or '.join(kinds)} of that name."
            )
        return tag

    def take_sole(self, kinds: Sequence[str]) -> ConfigTag | None:
        names = [
            tag.name for tag in self.left if tag.kind in kinds and not _FOR_REMARKS.search(tag.name)
        ]
        return self.take(kinds, names) if len(names) == 1 else None


def resolve(config: str, params: Params, data_columns: Sequence[str] | None) -> Layout:
    """`data_columns` is None while the project has no tasks, whose columns could settle things."""
    tags = label_config.parse(config)
    controls = _Controls(tags)
    take = controls.take
    column = _cluster_column(tags, params, data_columns or [])
    name = controls.take_chosen("name_control", params.name_control, ["textarea"])
    cluster = controls.take_chosen("cluster_control", params.cluster_control, _CLUSTER_KINDS)
    alternatives, findings = take(["textarea"], ["alternatives"]), take(["textarea"], ["findings"])
    pick, flags = take(["choices"], ["pick"]), take(["choices"], ["flags"])
    parts, same_as = take(["textarea"], ["parts"]), take(["textarea"], ["same_as"])
    verdict = take(["choices"], ["verdict"]) if parts else None
    name = name or take(["textarea"], _NAME_CONTROLS)
    # Beside a cluster column, a TextArea called "entity" asks for the entity's name.
    name = name or (take(["textarea"], ["entity"]) if column else None)
    cluster = cluster or take(_CLUSTER_KINDS, _CLUSTER_CONTROLS)
    labels = [tag for tag in controls.left if tag.kind == "labels" and tag.paths]
    # Beside span labels, a lone Choices is some other question, not the cluster.
    tagging = params.job == "tagging" or bool(
        labels and not (params.job or name or cluster or column)
    )
    if not (cluster or column or tagging):
        cluster = controls.take_sole(["choices", "taxonomy", "number"]) or controls.take_sole(
            ["textarea"]
        )
    name = None if tagging else name or controls.take_sole(["textarea"])

    text = _text(tags, params, column, [*labels, *filter(None, (name, cluster))])
    spans = next((tag for tag in labels if text and tag.to_name == text.name), None)
    missing = []
    if not text:
        missing.append('a Text tag that shows the record, with a value such as "$text"')
    if tagging and not spans:
        missing.append("Labels for the text")
    elif not (name or cluster or spans):
        missing.append(
            'somewhere to put a suggestion: a TextArea called "name", or Labels for the text'
        )
    if not (tagging or cluster or column or data_columns is None):
        missing.append(
            "the clusters: a task column called cluster_id (the extra param cluster_column "
            "names another), "
            'or a TextArea, Choices, Taxonomy or Number called "cluster"'
        )
    if verdict and data_columns and "records" not in data_columns:
        missing.append("tasks for the cluster view, which `e2l-studio push` makes")
    if missing or not text:
        raise InputError(f"E2L cannot work with this project. It lacks {'; and '.join(missing)}.")
    return Layout(
        "tagging" if tagging else "naming",
        text,
        column,
        cluster,
        name,
        spans,
        alternatives,
        pick,
        findings,
        flags,
        verdict,
        parts,
        same_as,
    )


def _cluster_column(
    tags: Sequence[ConfigTag], params: Params, data_columns: Sequence[str]
) -> str | None:
    if params.cluster_column:
        return (
            headers.named(data_columns, params.cluster_column)
            if data_columns
            else params.cluster_column
        )
    shown = list(dict.fromkeys(name for tag in tags for name in tag.variables))
    found = headers.matching(data_columns, headers.CLUSTER)
    found = [name for name in found if name in shown] or found
    if len(found) > 1:
        raise InputError(
            f"Any of the task columns {', '.join(found)} could hold the cluster id. "
            f'Choose one in the extra params, such as {{"cluster_column": "{found[0]}"}}.'
        )
    return next(iter(found or headers.matching(shown, headers.CLUSTER) * (not data_columns)), None)


def _text(
    tags: Sequence[ConfigTag], params: Params, column: str | None, controls: Sequence[ConfigTag]
) -> ConfigTag | None:
    texts = {
        tag.name: tag
        for tag in tags
        if tag.kind == "text"
        and set(tag.variables) - {column}
        and tag.attributes.get("valuetype") != "url"
    }
    if params.text_tag:
        return texts.get(params.text_tag)
    return next(
        (texts[name] for name in [*(tag.to_name for tag in controls), *texts] if name in texts),
        None,
    )
