"""A sentence model on ONNX Runtime, which gives texts of like meaning vectors that point the same way."""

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
from autok.numeric.arrays import Floats
from autok.numeric.parallel import parallel_map
from autok.text.model_files import SETTING, ModelFiles, configured_model, find_model

_TRUNCATION = Truncation(512)  # tokens; the most that models of the BERT family take
_MULTILINGUAL_VOCABULARY = 100_000  # English models have 30,000 to 50,000 tokens, and the others 110,000 up
_TEXTS_IN_A_TASK = 16  # enough to hide the cost of handing work to a thread


class Embedder:
    """Safe to use from several threads."""

    def __init__(self, files: ModelFiles) -> None:
        network = files.network.read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # cores are spent on different texts, within the job's allowance
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        self.name = files.name
        self.digest = sha256(network + files.tokenizer.read_bytes()).hexdigest()
        self.width = len(self._vector("text"))

    @property
    def is_multilingual(self) -> bool:
        return self._tokenizer.get_vocab_size() >= _MULTILINGUAL_VOCABULARY

    def embed(self, texts: Sequence[str]) -> Floats:
        """A vector of unit length for each text."""
        tasks = [texts[start : start + _TEXTS_IN_A_TASK] for start in range(0, len(texts), _TEXTS_IN_A_TASK)]
        return np.concatenate(parallel_map(lambda task: np.array(list(map(self._vector, task))), tasks))

    def _vector(self, text: str) -> Floats:
        # A quantised model scales its activations by the whole batch, which would let a text's companions
        # change about one label in a hundred. Alone, a text always gets the same vector.
        encoding = self._tokenizer.encode(text, padding=None, truncation=_TRUNCATION)
        ids = np.array([encoding.ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        vector: Floats = tokens.reshape(-1, tokens.shape[-1]).sum(axis=0)
        return vector / np.linalg.norm(vector)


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
