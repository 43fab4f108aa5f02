"""A stand-in for the server of label-studio-ml 2, which PyPI does not have.

It calls a model in the order that the library's source does, and through the same public names.
"""

import json
import sys
from collections import defaultdict
from types import SimpleNamespace

from flask import Flask, request

VALUES = defaultdict(dict)


class LabelStudioMLBase:
    def __init__(self, project_id="", label_config=None):
        self.project_id, self.label_config = project_id, label_config
        self.setup()

    def get(self, key):
        return VALUES[self.project_id].get(key)

    def set(self, key, value):
        assert isinstance(value, str)
        VALUES[self.project_id][key] = value

    def set_extra_params(self, extra_params):
        self.set("extra_params", extra_params)

    @property
    def extra_params(self):
        return json.loads(self.get("extra_params") or "{}")


def serve(port):
    sys.modules["label_studio_ml.model"] = SimpleNamespace(LabelStudioMLBase=LabelStudioMLBase)
    from ml_backend.model import E2LModel

    app = Flask(__name__)
    app.add_url_rule("/health", "health", lambda: {"model_class": E2LModel.__name__})

    def model(config_key):
        return E2LModel(request.json["project"].partition(".")[0], request.json.get(config_key))

    @app.post("/setup")
    def setup():
        asked = model("schema")
        if request.json["extra_params"]:
            asked.set_extra_params(request.json["extra_params"])
        return {"model_version": asked.get("model_version")}

    @app.post("/predict")
    def predict():
        return {"results": model("label_config").predict(request.json["tasks"], context=None)}

    @app.post("/webhook")
    def webhook():
        event, project = request.json["action"], request.json["project"]
        if event not in ("ANNOTATION_CREATED", "ANNOTATION_UPDATED", "START_TRAINING"):
            return {}
        return E2LModel(str(project["id"]), project["label_config"]).fit(event, request.json)

    app.run(port=port)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
