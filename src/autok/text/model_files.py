"""Find the sentence model's two files: in a folder, in the hub's cache, or by downloading them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autok.errors import InputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
SETTING = "AUTOK_TEXT_MODEL"

_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_ADVICE = f"Set {SETTING} to a folder that holds its {_TOKENIZER} and {_NETWORKS[0]}"


class ModelFiles(NamedTuple):
    name: str  # the hub's, or the folder's without its path
    tokenizer: Path
    network: Path


def configured_model() -> str:
    return os.environ.get(SETTING) or DEFAULT_MODEL


def find_model(source: str) -> ModelFiles:
    """`source` is a folder or a name on Hugging Face. A model that is already cached needs no network."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        networks = [folder / name for name in _NETWORKS if (folder / name).is_file()]
        if not networks or not (folder / _TOKENIZER).is_file():
            raise InputError(f"the folder {folder.name!r} has no text model. {_ADVICE}")
        return ModelFiles(folder.resolve().name, folder / _TOKENIZER, networks[0])
    try:
        return _from_cache(source) or _download(source)
    except Exception as failure:  # the hub's errors and its HTTP client's have no common base
        message = f"the text model {source!r} is not a folder, and could not be fetched from Hugging Face"
        raise InputError(f"{message} ({type(failure).__name__}). {_ADVICE}") from failure


def _from_cache(name: str) -> ModelFiles | None:
    """`hf_hub_download` would contact the hub even when told to use local files only."""
    from huggingface_hub import try_to_load_from_cache

    tokenizer, *networks = (try_to_load_from_cache(name, file) for file in (_TOKENIZER, *_NETWORKS))
    network = next((path for path in networks if isinstance(path, str)), None)
    return (
        ModelFiles(name, Path(tokenizer), Path(network)) if network and isinstance(tokenizer, str) else None
    )


def _download(name: str) -> ModelFiles:
    from huggingface_hub import errors, hf_hub_download

    tokenizer = hf_hub_download(name, _TOKENIZER)
    for network in _NETWORKS:
        with suppress(errors.RemoteEntryNotFoundError):
            return ModelFiles(name, Path(tokenizer), Path(hf_hub_download(name, network)))
    raise FileNotFoundError(f"{name} has no ONNX file")
