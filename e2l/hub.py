"""Pretrained models from Hugging Face, or from a folder."""

from typing import Any

from transformers.utils import logging

from e2l.errors import InputError


def load(auto_class: Any, name: str, **settings: Any) -> Any:
    verbosity = logging.get_verbosity()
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
