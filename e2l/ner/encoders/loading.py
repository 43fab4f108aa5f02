"""Finding an encoder's files, on Hugging Face or in a folder."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tokenizers

from e2l.arrays.groups import Bools, Floats, Ints
from e2l.errors import InputError
from e2l.ner.encoders.network import BertNetwork, can_run

Layers = Callable[[Ints, Bools], Iterable[Floats]]
"""As `BertNetwork.layers`."""


@lru_cache(4)
def load(name: str) -> tuple[Any, Layers]:
    """Its `tokenizers.Tokenizer` and its layers. Only an unusual model needs torch."""
    try:
        config_file = _file(name, "config.json")
        config = json.loads(config_file.read_bytes()) if config_file else {}
        if (
            can_run(config)
            and (tokenizer := _file(name, "tokenizer.json"))
            and (weights := _file(name, "model.safetensors"))
        ):
            network = BertNetwork.read(config, weights)
            return tokenizers.Tokenizer.from_file(str(tokenizer)), network.layers
    except Exception as error:  # the hub's client and tokenizers raise many kinds
        raise _unusable(name, str(error).strip().partition("\n")[0]) from error
    if not config:
        raise _unusable(name, "It has no config.json.")
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"Without torch, an encoder must be a BERT, DistilBERT, RoBERTa or MPNet with "
            f"tokenizer.json and model.safetensors, and {name!r} is not. "
            "Run: pip install torch transformers"
        )
    from e2l.ner.encoders import with_torch

    return with_torch.load(name)


def _file(name: str, file: str) -> Path | None:
    """Once a file is downloaded, the hub is not asked again: a saved tagger needs it unchanged."""
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).exists() else None
    import huggingface_hub  # slow to import

    if isinstance(saved := huggingface_hub.try_to_load_from_cache(name, file), str):
        return Path(saved)
    try:
        return Path(huggingface_hub.hf_hub_download(name, file))
    except huggingface_hub.errors.RemoteEntryNotFoundError:
        return None


def _unusable(name: str, cause: str) -> InputError:
    return InputError(
        f"Cannot load the encoder {name!r}. Give the name of a model on huggingface.co or a folder "
        f"that holds one, or choose the tagger light, which downloads nothing. {cause}"
    )
