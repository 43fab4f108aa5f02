"""Working out a user's own label config: whether it names or tags, and with which controls."""

import re
from collections.abc import Mapping, Sequence

from e2l.errors import InputError
from e2l.files import headers
from ml_backend.studio.label_config import ConfigTag
from ml_backend.studio.params import Params
from ml_backend.views.layout import Layout, targets

_CLUSTER_KINDS = ("textarea", "choices", "taxonomy", "number")
_GROUP = ("group", "group_id")
_CLUSTER_CONTROLS = (*headers.CLUSTER, *_GROUP)
_NAME_CONTROLS = ("name", "entity_name", "cluster_name", "canonical_name", "entity_label")
_FOR_REMARKS = re.compile(r"comment|note|remark|feedback|reason", re.IGNORECASE)
_FOR_EVIDENCE = ("evidence", "relevant")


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


def infer(
    tags: Sequence[ConfigTag],
    params: Params,
    data_columns: Sequence[str] | None,
    fixed: Mapping[str, str],
) -> Layout:
    """`data_columns` is None while the project has no tasks, whose columns could settle things.

    `fixed` has the kind of each control that is known by its name.
    """
    controls = _Controls(tags)
    take = controls.take
    name = controls.take_chosen("name_control", params.name_control, ["textarea"])
    cluster = controls.take_chosen("cluster_control", params.cluster_control, _CLUSTER_KINDS)
    known = {role: tag for role, kind in fixed.items() if (tag := take([kind], [role]))}
    name = name or take(["textarea"], _NAME_CONTROLS)
    labels = [tag for tag in controls.left if tag.kind == "labels" and tag.paths]
    column = _cluster_column(tags, params, data_columns or [])
    # Beside a cluster column, a TextArea called "entity" asks for the entity's name.
    name = name or (take(["textarea"], ["entity"]) if column else None)
    cluster = cluster or take(_CLUSTER_KINDS, _CLUSTER_CONTROLS)
    if _is_tagging(params, labels, bool(name or cluster), column):
        name = cluster = column = None
        view, job = "spans", "tagging"
    else:
        if not (cluster or column):
            choice = controls.take_sole(["choices", "taxonomy", "number"])
            cluster = choice or controls.take_sole(["textarea"])
        name = name or controls.take_sole(["textarea"])
        view, job = "record", "naming"
    texts = _texts(tags, params, column, [*labels, *filter(None, (name, cluster))])
    texts = texts[:1] if job == "tagging" else texts
    on_texts = tuple(tag for tag in labels if {text.name for text in texts} & {*targets(tag)})
    layout = Layout(view, job, texts, on_texts, name, cluster, column, known)
    if missing := _lacking(layout, tags, data_columns):
        raise InputError(f"E2L cannot work with this project. It lacks {'; and '.join(missing)}.")
    return layout


def _is_tagging(
    params: Params, labels: Sequence[ConfigTag], has_controls: bool, column: str | None
) -> bool:
    if params.job or not labels or has_controls or params.cluster_column:
        return params.job == "tagging"
    # In a tagging project, a column called "entity" or "group" is as likely to be a remark.
    clear_column = column and not headers.matching([column], ["entity", "group"])
    values = [path[-1] for tag in labels for path in tag.paths]
    return not (clear_column or headers.matching(values, _FOR_EVIDENCE))


def _lacking(
    layout: Layout, tags: Sequence[ConfigTag], data_columns: Sequence[str] | None
) -> list[str]:
    missing = []
    if not layout.texts and any(tag.attributes.get("valuetype") == "url" for tag in tags):
        return [
            'the texts themselves: with valueType="url" the tasks hold only addresses, which the '
            "backend does not fetch. Put each text in its task"
        ]
    if not layout.texts:
        missing.append('a Text tag that shows the record, with a value such as "$text"')
    if layout.job == "tagging":
        return missing if layout.labels else [*missing, "Labels for the text"]
    if not (layout.name or layout.cluster or layout.labels):
        missing.append(
            'somewhere to put a suggestion: a TextArea called "name", or Labels for the text'
        )
    if not (layout.cluster or layout.cluster_column or data_columns is None):
        missing.append(
            "the clusters: a task column called cluster_id (the extra param cluster_column names "
            f"another; the tasks have {headers.listed(data_columns)}), "
            'or a TextArea, Choices, Taxonomy or Number called "cluster"'
        )
    return missing


def _cluster_column(
    tags: Sequence[ConfigTag], params: Params, data_columns: Sequence[str]
) -> str | None:
    if params.cluster_column:
        chosen = params.cluster_column
        return headers.named(data_columns, chosen) if data_columns else chosen
    shown = list(dict.fromkeys(name for tag in tags for name in tag.variables))
    found = headers.matching(data_columns, headers.CLUSTER) or headers.matching(
        data_columns, _GROUP
    )
    found = [name for name in found if name in shown] or found
    if len(found) > 1:
        raise InputError(
            f"Any of the task columns {', '.join(found)} could hold the cluster id. "
            f'Choose one in the extra params, such as {{"cluster_column": "{found[0]}"}}.'
        )
    if not data_columns:
        found = headers.matching(shown, headers.CLUSTER)
    return next(iter(found), None)


def _texts(
    tags: Sequence[ConfigTag], params: Params, column: str | None, controls: Sequence[ConfigTag]
) -> tuple[ConfigTag, ...]:
    """The one that the controls point to comes first."""
    texts = {
        tag.name: tag
        for tag in tags
        if tag.kind == "text"
        and set(tag.variables) - {column}
        and tag.attributes.get("valuetype") != "url"
    }
    if params.text_tag:
        return tuple(tag for tag in texts.values() if tag.name == params.text_tag)
    first = [tag.to_name for tag in controls if tag.to_name in texts][:1]
    fields = [
        name
        for name, tag in texts.items()
        if not headers.matching(tag.variables, [*headers.RECORD_ID, *headers.SOURCE])
    ]
    return tuple(texts[name] for name in dict.fromkeys([*first, *(fields or texts)]))
