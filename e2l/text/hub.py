"""Pretrained models from Hugging Face, or from a folder."""

import sys
from typing import Any

import torch
from transformers import AutoConfig
from transformers.utils import logging

from e2l.errors import InputError


def load(auto_class: Any, name: str, **settings: Any) -> Any:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]  # a new head is expected
    try:
        return auto_class.from_pretrained(name, trust_remote_code=False, **settings)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the model {name!r}. Give the name of a model on huggingface.co, or a "
            f"folder that holds one with safetensors weights. {str(error).splitlines()[0]}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]


def load_with_head(auto_class: Any, name: str, classes: int) -> Any:
    return load(
        auto_class,
        name,
        num_labels=classes,
        ignore_mismatched_sizes=True,
        use_safetensors=True,
        dtype=torch.float32,
    )


def design_of(network: Any) -> dict[str, Any]:
    config = network.config
    return config.to_dict() | {"id2label": None, "label2id": None, "num_labels": config.num_labels}


def rebuild(auto_class: Any, design: dict[str, Any]) -> Any:
    """The network without its weights, and without a download."""
    return auto_class.from_config(AutoConfig.for_model(**design))
