"""A vector for each word, from a pretrained encoder that is not trained further."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
import transformers

from e2l.arrays.groups import Floats
from e2l.explain.classifiers import neural
from e2l.ner import pieces
from e2l.ner.alignment import Words
from e2l.text import hub


@lru_cache(4)
def load(name: str) -> tuple[Any, Any]:
    network = hub.load(transformers.AutoModel, name, use_safetensors=True, dtype=torch.float32)
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    return hub.load(transformers.AutoTokenizer, name).backend_tokenizer, network.to(neural.device())


def vectors(name: str, texts: Sequence[str], words: Sequence[Words]) -> Floats:
    tokenizer, network = load(name)

    def upper_layers(inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        layers = network(**inputs, output_hidden_states=True).hidden_states
        upper = torch.stack(layers[len(layers) // 2 :]).float()
        return torch.nn.functional.layer_norm(upper, upper.shape[-1:]).mean(dim=0)

    found = pieces.windows(tokenizer, texts, words)
    return pieces.per_word(upper_layers, found, sum(map(len, words)), network.config.hidden_size)
