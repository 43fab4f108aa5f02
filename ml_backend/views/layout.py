"""Which tag of a label config, and which column of the tasks, plays which part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from e2l.files import headers
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag

_EVIDENCE_LABELS = ("evidence", "relevant", "name")


@dataclass(frozen=True)
class Layout:
    view: str
    job: str
    texts: tuple[ConfigTag, ...]
    """The Text tags that show records, the main one first."""
    labels: tuple[ConfigTag, ...] = ()
    """The Labels on them."""
    name: ConfigTag | None = None
    cluster: ConfigTag | None = None
    cluster_column: str | None = None
    controls: Mapping[str, ConfigTag] = field(default_factory=dict)
    """Those that the view knows by a fixed name."""

    @property
    def text(self) -> ConfigTag:
        return self.texts[0]

    def control(self, name: str) -> ConfigTag | None:
        return self.controls.get(name)

    def text_named(self, name: str) -> ConfigTag:
        return next((tag for tag in self.texts if tag.name == name), self.text)

    def labels_for(self, text: str, label: str, data: Json) -> ConfigTag | None:
        for tag in self.labels:
            if text in targets(tag) and label in tag.options(data):
                return tag
        return None

    @cached_property
    def evidence_labels(self) -> list[str]:
        """The labels that mean evidence. Suggestions use the first."""
        labels = [label for tag in self.labels for label in tag.options({})]
        if self.job == "tagging":
            return labels
        found = [each for name in _EVIDENCE_LABELS for each in headers.matching(labels, [name])]
        return found or labels[:1]

    def describe(self) -> str:
        """For `doctor` and `status`."""
        shown = dict.fromkeys(
            each.partition("[")[0] for tag in self.texts for each in tag.variables
        )
        uses: dict[str, Sequence[str | None]] = {
            "Texts come from the column": list(shown),
            "Clusters come from the column": [self.cluster_column],
            "Clusters are given in the control": [self.cluster.name] if self.cluster else [],
            "Names go to": [self.name.name] if self.name else [],
            "Spans go to": [tag.name for tag in self.labels],
        }
        said = [f"{use} {headers.listed(n)}." for use, own in uses.items() if (n := _given(own))]
        return " ".join([f"The job is {self.job}, in the {self.view} view.", *said])


def targets(control: ConfigTag) -> list[str]:
    return [name.strip() for name in control.attributes.get("toname", "").split(",")]


def _given(names: Sequence[str | None]) -> list[str]:
    return [name for name in names if name]
