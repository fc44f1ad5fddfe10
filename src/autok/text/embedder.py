"""A sentence model on ONNX Runtime, which gives texts of like meaning vectors that point the same way."""

import math
import os
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256

# Unless this is set when it is imported, ONNX Runtime stores an ID for the machine and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from autok.errors import InputError
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import unit_length
from autok.numeric.parallel import parallel_map
from autok.text.model_files import SETTING, ModelFiles, configured_model, find_model
from autok.text.quantisation import with_fixed_ranges

_TRUNCATION = Truncation(512)  # tokens; the most that models of the BERT family take
_MULTILINGUAL_VOCABULARY = 100_000  # English models have 30,000 to 50,000 tokens, and the others 110,000 up
_TOKENS_IN_A_BATCH = 400  # enough to share the cost of reading the weights, and few enough for the cache
# Its words are embedded one by one to measure the ranges of activations, which are widest in short texts.
_SAMPLE = (
    "Where is my order? I paid $25 on 3 May, and it hasn't come. The court ruled that the company must pay. "
    "How do I sort a list in Python? Great food, friendly staff!"
)


class Embedder:
    """Safe to use from several threads."""

    def __init__(self, files: ModelFiles) -> None:
        network = files.network.read_bytes()
        self.name = files.name
        self.digest = sha256(network + files.tokenizer.read_bytes()).hexdigest()
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        opening, *words, closing = self._tokens(_SAMPLE)
        sample = np.array([[opening, word, closing] for word in words], np.int64)
        fixed = with_fixed_ranges(network, lambda probe, names: _run(_session(probe), sample, names))
        self._session = _session(fixed)
        self.width = self.embed(["text"]).shape[1]

    @property
    def is_multilingual(self) -> bool:
        return self._tokenizer.get_vocab_size() >= _MULTILINGUAL_VOCABULARY

    def embed(self, texts: Sequence[str]) -> Floats:
        """A vector of unit length for each text, which does not depend on the other texts."""
        tokens = list(map(self._tokens, texts))
        batches = _batches(np.array(list(map(len, tokens))))
        vectors = parallel_map(lambda rows: self._vectors([tokens[row] for row in rows]), batches)
        return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, padding=None, truncation=_TRUNCATION).ids

    def _vectors(self, tokens: list[list[int]]) -> Floats:
        outputs = _run(self._session, np.array(tokens, np.int64))[0]
        return unit_length(outputs.reshape(len(tokens), -1, outputs.shape[-1]).sum(axis=1))


def _batches(lengths: Ints) -> list[Ints]:
    """Texts of one length go together, so none is padded. The largest come first, so threads end together."""
    batches = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(rows, min(len(rows), math.ceil(len(rows) * length / _TOKENS_IN_A_BATCH)))
    return sorted(batches, key=lambda rows: -lengths[rows].sum())


def _session(network: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # cores are spent on different texts, within the job's allowance
    onnxruntime.disable_telemetry_events()
    # Once fixed scales are folded, ONNX Runtime no longer fuses them with the products that they belong to.
    return onnxruntime.InferenceSession(
        network, options, providers=["CPUExecutionProvider"], disabled_optimizers=["ConstantFolding"]
    )


def _run(session: onnxruntime.InferenceSession, ids: Ints, outputs: list[str] | None = None) -> list[Floats]:
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return list(session.run(outputs, {each.name: inputs[each.name] for each in session.get_inputs()}))


def load_embedder() -> Embedder:
    """The model that the environment names, loaded once."""
    return _load(configured_model())


@lru_cache(maxsize=1)
def _load(source: str) -> Embedder:
    files = find_model(source)
    try:
        return Embedder(files)
    except Exception as failure:  # ONNX Runtime's errors have no common base
        message = f"the text model {files.name!r} is damaged, or is not a sentence model. Check {SETTING}"
        raise InputError(message) from failure
