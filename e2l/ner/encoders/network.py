"""BERT and its close kin in NumPy, from the model's own weights, so that torch is not needed."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from e2l.arrays.groups import Bools, Floats, Ints

# The number of a text's first position. RoBERTa and its heirs count on from the padding's id.
_FIRST_POSITION = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
_NUMBER_KINDS = {"F32": np.float32, "F16": np.float16}
_VOCABULARY = "embeddings.word_embeddings.weight"
# The families have the same weights under different names.
_RENAMINGS = (
    (r"^(bert|distilbert|roberta|mpnet)\.", ""),
    (r"^(encoder|transformer)\.(layer\.)?", ""),
    (r"attention\.(self\.query|q_lin|attn\.q)", "query"),
    (r"attention\.(self\.key|k_lin|attn\.k)", "key"),
    (r"attention\.(self\.value|v_lin|attn\.v)", "value"),
    (r"attention\.(output\.dense|out_lin|attn\.o)", "attended"),
    (r"attention\.(output\.)?LayerNorm|sa_layer_norm", "first_norm"),
    (r"intermediate\.dense|ffn\.lin1", "widen"),
    (r"output\.dense|ffn\.lin2", "narrow"),
    (r"output\.LayerNorm|output_layer_norm", "second_norm"),
    (r"gamma$", "weight"),
    (r"beta$", "bias"),
)


def can_run(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _FIRST_POSITION
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and (config.get("dtype") or config.get("torch_dtype")) != "bfloat16"
    )


@dataclass(frozen=True)
class BertNetwork:
    config: Mapping[str, Any]
    weights: Mapping[str, Floats]

    @classmethod
    def read(cls, config: Mapping[str, Any], path: Path) -> BertNetwork:
        """The vocabulary's vectors are mapped, not read: most of them are never looked up."""
        weights: dict[str, Floats] = {}
        with path.open("rb") as file:
            header = file.read(int.from_bytes(file.read(8), "little"))
        for name, about in json.loads(header).items():
            if (kind := _NUMBER_KINDS.get(about.get("dtype"))) and about["shape"]:
                for pattern, plain in _RENAMINGS:
                    name = re.sub(pattern, plain, name)
                start, shape = 8 + len(header) + about["data_offsets"][0], tuple(about["shape"])
                if name == _VOCABULARY:
                    weights[name] = np.asarray(np.memmap(path, kind, "r", start, shape))
                elif re.match(r"\d|embeddings|relative", name):
                    numbers: Floats = np.fromfile(path, kind, prod(shape), offset=start)
                    weights[name] = numbers.reshape(shape).astype(np.float32, copy=False)
        return cls(config, weights)

    def layers(self, ids: Ints, real: Bools) -> Iterator[Floats]:
        """Each layer's output [text, piece, dimension] for `ids[text, piece]`.

        Padding is not `real`. Attention is worked out as [text, head, piece, other piece].
        """
        config, (texts, length) = self.config, ids.shape
        heads = config.get("num_attention_heads") or config["n_heads"]
        bias = np.where(real, np.float32(0), np.float32(-1e9))[:, None, None, :]
        if "relative_attention_bias.weight" in self.weights:
            by_distance = self.weights["relative_attention_bias.weight"]
            bias = bias + by_distance[_distance_buckets(length)].transpose(2, 0, 1)
        hidden = self._embed(ids).reshape(texts * length, -1)
        for layer in range(config.get("num_hidden_layers") or config["n_layers"]):
            query, key, value = (
                self._linear(f"{layer}.{name}", hidden)
                .reshape(texts, length, heads, -1)
                .transpose(0, 2, 1, 3)
                for name in ("query", "key", "value")
            )
            attention = _softmax(query * query.shape[-1] ** -0.5 @ key.swapaxes(2, 3) + bias)
            mixed = (attention @ value).transpose(0, 2, 1, 3).reshape(hidden.shape)
            hidden = self._norm(
                f"{layer}.first_norm", hidden + self._linear(f"{layer}.attended", mixed)
            )
            wide = _gelu(self._linear(f"{layer}.widen", hidden))
            hidden = self._norm(
                f"{layer}.second_norm", hidden + self._linear(f"{layer}.narrow", wide)
            )
            yield hidden.reshape(texts, length, -1)

    def _embed(self, ids: Ints) -> Floats:
        first = _FIRST_POSITION[self.config["model_type"]]
        found = (
            self.weights[_VOCABULARY][ids]
            + self.weights["embeddings.position_embeddings.weight"][first : first + ids.shape[1]]
        )
        if "embeddings.token_type_embeddings.weight" in self.weights:
            found += self.weights["embeddings.token_type_embeddings.weight"][0]
        return self._norm("embeddings.LayerNorm", found)

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def _norm(self, name: str, inputs: Floats) -> Floats:
        outputs = standardised(inputs, self.config.get("layer_norm_eps", 1e-12))
        outputs *= self.weights[f"{name}.weight"]
        outputs += self.weights[f"{name}.bias"]
        return outputs


def standardised(inputs: Floats, least_variance: float = 1e-5) -> Floats:
    """With mean 0 and variance 1 along the last axis."""
    centred = inputs - inputs.mean(axis=-1, keepdims=True)
    variance = np.vecdot(centred, centred)[..., None] / inputs.shape[-1]
    centred /= np.sqrt(variance + least_variance)
    return centred


def _softmax(scores: Floats) -> Floats:
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(np.maximum(scores, -60, out=scores), out=scores)  # denormal numbers are slow
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores


def _gelu(inputs: Floats) -> Floats:
    """The form with tanh, which is within 0.0005 of the one with erf and many times faster."""
    gate = np.square(inputs)
    gate *= 0.0356774
    gate += 0.7978846
    gate *= inputs
    np.tanh(gate, out=gate)
    gate += 1
    gate *= inputs
    gate *= 0.5
    return gate


def _distance_buckets(length: int) -> Ints:
    """MPNet's, for [piece, other piece]: 16 each way, exact up to 8 apart, then logarithmic."""
    ahead = np.arange(length) - np.arange(length)[:, None]
    apart = np.abs(ahead)
    far = 8 + (np.log2(np.maximum(apart, 8) / 8) * 2).astype(np.int64)
    return np.where(ahead > 0, 16, 0) + np.where(apart < 8, apart, np.minimum(far, 15))
