"""Finds a teacher's files, in a folder or on the Hugging Face hub."""

import logging
import os
from pathlib import Path

from dialact.errors import DataError
from dialact_training.teaching.teacher.encoder import Teacher

DEFAULT_TEACHER = "Xenova/all-MiniLM-L6-v2"

_TOKENIZER = "tokenizer.json"
# As Transformers.js and Optimum name them. The 8-bit one comes first, as it is the fastest.
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDS = f"a teacher needs {_TOKENIZER}, and one of {', '.join(_NETWORKS)}"
_PATIENCE = 5  # seconds, for the hub's first answer

_log = logging.getLogger(__name__)


def load_teacher(name: str | None = None) -> Teacher | None:
    """The teacher in a folder or on the hub, or None for "none".

    Without a name, it is DIALACT_TEACHER's or else the default, which alone may be missing.
    """
    name = name or os.environ.get("DIALACT_TEACHER")
    if name:
        return None if name.lower() == "none" else _load(name)
    try:
        return _load(DEFAULT_TEACHER)
    except DataError as error:
        _log.warning("%s. Training without a teacher, which needs more examples.", error)
        return None


def _load(name: str) -> Teacher:
    folder = Path(name).expanduser()
    local = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises on overlong names)
    try:
        if local:
            # The model card is public, so it gets the folder's name without its path.
            return Teacher(folder.resolve().name, *_files_in(folder))
        return Teacher(name, *_download(name))
    except Exception as error:  # the hub, the tokenizer and ONNX Runtime share no narrower base
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        where = "" if local else "it is no folder, and the Hugging Face hub did not give it: "
        raise DataError(f"cannot load the teacher {name}: {where}{cause}") from None


def _files_in(folder: Path) -> tuple[Path, Path]:
    networks = [folder / file for file in _NETWORKS if (folder / file).is_file()]
    if not networks or not (folder / _TOKENIZER).is_file():
        raise DataError(_NEEDS)
    return folder / _TOKENIZER, networks[0]


def _download(name: str) -> tuple[Path, Path]:
    import huggingface_hub as hub

    # A cached copy is used as it is, so that the same data keeps giving the same model.
    cached = [hub.try_to_load_from_cache(name, file) for file in (_TOKENIZER, *_NETWORKS)]
    networks = [path for path in cached[1:] if isinstance(path, str)]
    if isinstance(cached[0], str) and networks:
        return Path(cached[0]), Path(networks[0])
    # Unlike a download, this question is not retried, so a machine that is offline fails at once.
    files = {file.rfilename for file in hub.model_info(name, timeout=_PATIENCE).siblings or ()}
    networks = [file for file in _NETWORKS if file in files]
    if not networks or _TOKENIZER not in files:
        raise DataError(_NEEDS)
    return Path(hub.hf_hub_download(name, _TOKENIZER)), Path(hub.hf_hub_download(name, networks[0]))
