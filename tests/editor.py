"""A task's results, changed as Label Studio's editor changes them."""

from copy import deepcopy

from ml_backend.studio import label_config
from ml_backend.views.held import id_of
from ml_backend.views.offer import Offer


class Editor:
    def __init__(self, config, task, results):
        self.task, self.annotation = task, None
        self._tags = {tag.name: tag for tag in label_config.parse(config)}
        self.results = [deepcopy(each) | {"origin": "prediction"} for each in results]
        self.offer = Offer.among(results, "text")

    def submitted(self):
        return deepcopy(self.results)

    def __getitem__(self, control):
        values = (each["value"] for each in self.results if each["from_name"] == control)
        return [
            text for value in values for text in value.get("labels") or next(iter(value.values()))
        ]

    def set(self, **controls):
        """A text, several, or None to empty the control."""
        for name, given in controls.items():
            tag, texts = self._tags[name], [given] if isinstance(given, str) else given
            old = next((each for each in self.results if each["from_name"] == name), None)
            self.results = [each for each in self.results if each is not old]
            new = {"from_name": name, "to_name": tag.to_name, "type": tag.kind, "origin": "manual"}
            value = {"value": {"text" if tag.kind == "textarea" else tag.kind: texts}}
            if texts:
                self.results.append(
                    (old | {"origin": "prediction-changed"} if old else new) | value
                )
        return self

    @property
    def places(self):
        """In the cluster views, where each record was offered, by its id."""
        return {id_of(key): place for key, place in self.offer.lines.items()}

    def put(self, place, *record_ids):
        """Press a line's button, or on the released screen mark one of its letters."""
        for row in (list(self.places).index(str(key)) for key in record_ids):
            if "group1" in self._tags:
                self.set(**{f"group{row + 1}": place})
                continue
            start = sum(len(line) + 1 for line in self.task["data"]["text"].split("\n")[:row]) + 4
            label = "Wrong record" if place == "Out" else f"Part {place}"
            value = {"start": start, "end": start + 1, "labels": [label]}
            self.results.append({"from_name": "label", "origin": "manual", "value": value})
        return self

    def slot_of(self, record_id):
        """The number of the candidate that shows this record."""
        for slot, place in self.offer.places.items():
            if slot.startswith("→") and str(record_id) in map(id_of, place.records):
                return slot[1:]
        return None
