"""Turn text into vectors with a local ONNX model."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from memvault.errors import InvalidInputError
from memvault.index import model_files as models
from memvault.system import files
from memvault.text import has_cjk

Vector = NDArray[np.float32]

_MOST_TOKENS = 256
_NOT_LATIN = r"[^\W\d_a-zA-Z\xaa-\u024f\u1e00-\u1eff]"
_MOST_UNREAD = 0.3  # the share of a text's words that an English model may skip
_CHINESE_SAMPLE = "数据库的迁移脚本需要测试"
# Models rate unrelated texts as a little alike, and Chinese ones more so. These measure by how much.
_UNRELATED = (
    ("Invoices are rounded to whole cents.", "发票金额精确到分。"),
    ("Which port does the server listen on?", "服务器监听哪个端口？"),
    ("She painted the lake at sunrise.", "她在日出时画了那片湖。"),
    ("Use four spaces for indentation.", "缩进使用四个空格。"),
    ("The train to the coast was late.", "去海边的火车晚点了。"),
    ("How do I reset a forgotten password?", "忘记密码后如何重置？"),
)
# Small multilingual models are vaguer than English ones: their similarities scatter more, and rank less well.
_MULTILINGUAL_MARGIN = 0.08
_MULTILINGUAL_TRUST = 0.5


class Embedding(NamedTuple):
    """A text as a model reads it."""

    tokens: Vector  # a line for each token
    spans: NDArray[np.int64]  # the start and end of each token in the text
    weights: Vector  # how much each token counts in the text's vector

    @property
    def vector(self) -> Vector:
        """The vector of the whole text, of length 1."""
        return unit(self.weights @ self.tokens)


def unit(vectors: Vector) -> Vector:
    """A vector, or each line of a matrix, scaled to length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


class Embedder(Protocol):
    """A model that gives texts of like meaning vectors that point the same way."""

    @property
    def name(self) -> str:
        """Changes whenever the vectors would."""

    @property
    def trust(self) -> float:
        """How much its similarities count beside keywords when hits are ranked, up to 1."""

    def baseline(self, text: str) -> float:
        """The cosine of this text with an unrelated one."""

    def readable(self, text: str) -> str:
        """The text with spaces for what the model can't read; empty if that is too little to stand for it."""

    def embed(self, text: str) -> Embedding:
        """Read a text. Several threads may do so at once."""


class OnnxEmbedder:
    """A sentence-transformers model in a folder."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # otherwise importing onnxruntime sends usage reports
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a pool spins between calls, and gains little on texts this short
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # both hoard memory for each text length
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()  # for builds that ignore the variable
        file = models.onnx_file(folder) or folder
        try:
            self._session = onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(folder / models.TOKENIZER))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self._inputs = [described.name for described in self._session.get_inputs()]
            self._first_token_only = files.read_json(folder / models.POOLING).get("pooling_mode_cls_token", False)
            self._multilingual = self._reads_chinese()
            self._baselines = [
                self._measure_baseline(texts) for texts in list(zip(*_UNRELATED, strict=True))[: 1 + self._multilingual]
            ]
        except Exception:  # both libraries raise plain exceptions
            raise InvalidInputError(
                f"the model in {folder} can't be run: delete or replace it, then run `memvault reindex`"
            ) from None
        self.trust = _MULTILINGUAL_TRUST if self._multilingual else 1.0
        self.name = f"{folder.name} {file.stat().st_size} {self._baselines[0]:.3f}"

    def baseline(self, text: str) -> float:
        """Measured when the model is loaded, so that one threshold suits any model."""
        return self._baselines[-1 if has_cjk(text) else 0]

    def readable(self, text: str) -> str:
        """An English model rates any two Chinese texts as alike, so it gets only text that is mostly in its script."""
        if text.isascii() or self._multilingual:
            return text
        latin, unread = re.subn(_NOT_LATIN, " ", text)
        unread_words, read_words = unread / 2, len(re.findall(r"[^\W\d_]+", latin))
        return latin if read_words and unread_words <= _MOST_UNREAD * (unread_words + read_words) else ""

    def embed(self, text: str) -> Embedding:
        """One text at a time: an 8-bit model scales by the whole batch, which would make vectors depend on company."""
        encoding = self._tokenizer.encode(text)
        ids = np.array([encoding.ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        by_token = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        weights = np.ones(len(by_token), dtype=np.float32)
        weights[1:] = not self._first_token_only
        return Embedding(by_token, np.array(encoding.offsets), weights)

    def _measure_baseline(self, texts: Sequence[str]) -> float:
        vectors = np.array([self.embed(text).vector for text in texts])
        mean = float((vectors @ vectors.T)[np.triu_indices(len(texts), 1)].mean())
        return min(mean + _MULTILINGUAL_MARGIN * self._multilingual * (1 - mean), 0.99)

    def _reads_chinese(self) -> bool:
        """A vocabulary without Chinese spells it in unknown tokens or in bytes."""
        ids = self._tokenizer.encode(_CHINESE_SAMPLE, add_special_tokens=False).ids
        spelt = self._tokenizer.decode(ids, skip_special_tokens=True).replace(" ", "")
        return bool(spelt == _CHINESE_SAMPLE) and len(ids) <= len(_CHINESE_SAMPLE) + 1
