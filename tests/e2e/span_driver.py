"""Spans as Label Studio's results."""


def span_results(example, control="label"):
    return [
        {
            "from_name": control,
            "to_name": "text",
            "type": "labels",
            "value": {"start": tag.start, "end": tag.end, "labels": [tag.label]},
        }
        for tag in example.tags
    ]


def spans(prediction):
    return prediction and [
        (each["value"]["text"], *each["value"]["labels"]) for each in prediction["result"]
    ]


def edited(prediction, changes):
    """As the editor submits it, with some phrases relabelled, or removed by None."""
    results = []
    for each in prediction["result"]:
        (old,) = each["value"]["labels"]
        if label := changes.get(each["value"]["text"], old):
            origin = "prediction" if label == old else "prediction-changed"
            results.append(each | {"origin": origin, "value": each["value"] | {"labels": [label]}})
    return results
