"""Networks that torch runs: unusual encoders, and the fine-tuned tagger."""

from typing import Any

import torch
import transformers

from e2l.arrays.groups import Bools, Floats, Ints
from e2l.explain.classifiers import neural
from e2l.text import hub


def load(name: str) -> tuple[Any, Any]:
    network = hub.load(transformers.AutoModel, name, use_safetensors=True, dtype=torch.float32)
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    network.to(neural.device())

    def layers(ids: Ints, real: Bools) -> list[Floats]:
        with torch.no_grad(), precision():
            found = network(**inputs(ids, real), output_hidden_states=True).hidden_states
        return [each.float().cpu().numpy() for each in found[1:]]

    return hub.load(transformers.AutoTokenizer, name).backend_tokenizer, layers


def inputs(ids: Ints, real: Bools) -> dict[str, torch.Tensor]:
    return {
        "input_ids": torch.tensor(ids, device=neural.device()),
        "attention_mask": torch.tensor(real, device=neural.device()).long(),
    }


def precision() -> torch.autocast:
    return torch.autocast(neural.device().type, torch.bfloat16, enabled=neural.has_fast_bfloat16())
