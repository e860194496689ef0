"""Where embedding models live, and fetching them. Only `download` touches the network."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from memvault.errors import InvalidInputError, MemvaultError
from memvault.index import Progress
from memvault.system import files

State = Literal["off", "no-extra", "not-downloaded", "ready"]

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
_CONFIG = "config.json"
_CHECKPOINT = "model.safetensors"
_ONNX_FILES = (  # best first; ONNX Runtime runs each of them on any processor
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)


def state(name: str, home: Path) -> State:
    """Whether the model can be used, or what it lacks."""
    if name.lower() in ("", "none"):
        return "off"
    if not all(map(find_spec, ("onnxruntime", "tokenizers"))):
        return "no-extra"
    return "ready" if locate(name, home) else "not-downloaded"


def locate(name: str, home: Path) -> Path | None:
    """The folder that holds the model ready to run."""
    folders = (_own_folder(name), _stored(name, home))
    return next((folder for folder in folders if folder and onnx_file(folder) and (folder / TOKENIZER).is_file()), None)


def onnx_file(folder: Path) -> Path | None:
    """The best ONNX file in a model's folder."""
    return next((folder / name for name in _ONNX_FILES if (folder / name).is_file()), None)


def download(name: str, home: Path, progress: Progress | None = None) -> Path:
    """Make a model ready to run, from the Hugging Face hub or from a folder, and return its folder.

    A BERT model without an ONNX file is converted. A model appears whole or not at all.
    """
    import shutil

    if state(name, home) == "off":
        raise InvalidInputError("embeddings.model is none: set it to a hub name or a folder")
    if state(name, home) == "no-extra":
        raise InvalidInputError("search by meaning needs more packages: install memvault[semantic]")
    target = _stored(name, home)
    with files.lock(home / "models" / "download.lock", 3600):
        if ready := locate(name, home):
            return ready
        partial = target.with_name(f"{target.name}.partial")  # kept after a failure, so that a new try resumes
        source = _own_folder(name) or _fetch(name, partial, progress)
        if not source.is_dir():
            raise InvalidInputError(f"embeddings.model is {name}, but there is no such folder: correct the setting")
        if not (onnx_file(source) and (source / TOKENIZER).is_file()):
            _convert(name, source, partial)
        (partial / _CHECKPOINT).unlink(missing_ok=True)
        for leftover in (partial / ".cache", target):
            shutil.rmtree(leftover, ignore_errors=True)
        partial.rename(target)
    return target


def _own_folder(name: str) -> Path | None:
    """A relative name is never a folder: a cloned project could supply one."""
    path = Path(os.path.expanduser(name))
    return path if path.is_absolute() else None


def _stored(name: str, home: Path) -> Path:
    return home / "models" / re.sub(r"[^\w.-]", "--", name).strip(".")[-150:]


def _fetch(name: str, folder: Path, progress: Progress | None) -> Path:
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise InvalidInputError(f"{name!r} is not a model: set embeddings.model to a hub name or a folder's full path")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        offered = list_repo_files(name)
        weights = next((file for file in (*_ONNX_FILES, _CHECKPOINT) if file in offered), None)
        if not weights or TOKENIZER not in offered:
            raise _unusable(name)
        if weights == _CHECKPOINT:
            _require_converter(name)
        for file in (_CONFIG, POOLING, TOKENIZER, weights):
            if file in offered:
                hf_hub_download(name, file, local_dir=folder, tqdm_class=_reporter(file, progress))
    except MemvaultError:
        raise
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise MemvaultError(
            f"can't download {name} ({cause}): check the name and the network, then run `memvault reindex`"
        ) from None
    return folder


def _reporter(file: str, progress: Progress | None) -> Any:
    """A progress bar for the hub's client that draws nothing."""
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if progress:
                progress(file, int(self.n), int(self.total or 0))

    return Reporter


def _convert(name: str, source: Path, target: Path) -> None:
    config = files.read_json(source / _CONFIG)
    if config.get("model_type") != "bert" or not all((source / file).is_file() for file in (_CHECKPOINT, TOKENIZER)):
        raise _unusable(name)
    _require_converter(name)
    from safetensors import SafetensorError

    from memvault.index import bert

    for file in (TOKENIZER, POOLING):
        if (source / file).is_file():
            files.write_atomic(target / file, (source / file).read_bytes())
    try:
        model = bert.convert(source / _CHECKPOINT, config)
    except (KeyError, SafetensorError):
        raise _unusable(name) from None
    files.write_atomic(target / "model.onnx", model)


def _require_converter(name: str) -> None:
    if not all(map(find_spec, ("onnx", "safetensors"))):
        raise InvalidInputError(f"{name} has no ONNX file: install memvault[multilingual], which converts it")


def _unusable(name: str) -> InvalidInputError:
    needs = f"{TOKENIZER} and an ONNX file or a BERT {_CHECKPOINT}"
    return InvalidInputError(f"{name} is not a model that memvault can run: choose one with {needs}")
