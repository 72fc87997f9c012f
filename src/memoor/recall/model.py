"""Fetching and running the embedding model. Nothing here is imported by a hook without a server."""

import json
import os
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

# One small product at a time: further BLAS threads would only spin and take memory.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# ONNX Runtime reports to its makers unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
from numpy.typing import NDArray

from memoor.base.files import make_private_folder, write_atomic

Vectors = NDArray[np.float32]

_WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 192
_RETRY_SECONDS = 24 * 3600
_HUB_TIMEOUT_SECONDS = 5


class ModelFiles(NamedTuple):
    tokenizer: str
    weights: str


class Model:
    """A sentence-embedding model in ONNX form, with mean pooling. Threads may share it."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 2
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        self._truncation = Truncation(_MOST_TOKENS)
        # A query is asked of memories, passages and code in turn.
        self.embed = lru_cache(maxsize=2)(self._embed)
        self._begun: tuple[tuple[str, ...], Future[Vectors]] | None = None
        self._beside = ThreadPoolExecutor(1, "memoor-model")

    def begin(self, *texts: str) -> Future[Vectors]:
        """Start on the blend of `texts` in another thread; the runtime releases the interpreter's lock."""
        if self._begun is None or self._begun[0] != texts:
            self._begun = texts, self._beside.submit(lambda: unit(np.sum([*map(self.embed, texts)], axis=0)))
        return self._begun[1]

    def _embed(self, text: str) -> Vectors:
        """A unit vector. Texts are not batched: quantisation would make one's vector depend on the others."""
        start = text[: _MOST_TOKENS * 10].encode("utf-8", "replace").decode()
        encoded = self._tokenizer.encode(start, padding=None, truncation=self._truncation)
        ids = np.array([encoded.ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return unit(states[0].mean(axis=0))


def unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1.0)


def locate(home: Path, name: str, *, retry: bool = False, download: bool = True) -> ModelFiles | None:
    """The files of `name`, a folder or a Hugging Face model, which is downloaded once.

    After a failed download the network is left alone for a day, unless `retry` is set.
    """
    if (folder := Path(name).expanduser()).is_absolute():
        weights = next((folder / file for file in _WEIGHT_FILES if (folder / file).is_file()), None)
        return ModelFiles(str(folder / "tokenizer.json"), str(weights)) if weights else None
    record = home / "cache" / "models" / f"{name.replace('/', '--')}.json"
    with suppress(OSError, ValueError):
        paths: Sequence[str] = json.loads(record.read_bytes())
        if paths and all(map(os.path.isfile, paths)):
            return ModelFiles(*paths)
        if not paths and not retry and abs(time.time() - record.stat().st_mtime) < _RETRY_SECONDS:
            return None
    files = _from_hub(name, cached=True)
    if files is None and not download:
        return None
    files = files or _from_hub(name, cached=False)
    with suppress(OSError):
        make_private_folder(record.parent)
        write_atomic(record, json.dumps(files or []).encode(), durable=False)
    return files


def _from_hub(name: str, *, cached: bool) -> ModelFiles | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    def fetch(file: str) -> str | None:
        try:
            return hf_hub_download(name, file, local_files_only=cached, etag_timeout=_HUB_TIMEOUT_SECONDS)
        except Exception:  # the hub client raises its own errors, its HTTP library's and the system's
            return None

    tokenizer = fetch("tokenizer.json")
    weights = tokenizer and next(filter(None, map(fetch, _WEIGHT_FILES)), None)
    return ModelFiles(tokenizer, weights) if tokenizer and weights else None
