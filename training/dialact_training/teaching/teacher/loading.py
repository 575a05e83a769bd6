"""Finds a teacher's files, in a folder or on the Hugging Face hub."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from dialact.errors import DataError
from dialact_training.teaching.teacher.encoder import Teacher

DEFAULT_TEACHER = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

_TOKENIZER = "tokenizer.json"
# As Transformers.js and Optimum name them. The 8-bit one comes first, as it is the fastest.
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDS = f"a teacher needs {_TOKENIZER}, and one of {', '.join(_NETWORKS)}"
_PATIENCE = 5  # seconds, for the hub's first answer

_log = logging.getLogger(__name__)


def load_teacher(name: str | None = None, sample: Sequence[str] = ()) -> Teacher | None:
    """The teacher in a folder or on the hub, or None for "none".

    Without a name, it is DIALACT_TEACHER's or else the default, which alone may be missing.
    `sample` has words of the bot's language.
    """
    name = name or os.environ.get("DIALACT_TEACHER")
    if name:
        return None if name.lower() == "none" else _load(name, sample)
    try:
        return _load(DEFAULT_TEACHER, sample)
    except DataError as error:
        _log.warning("%s. Training without a teacher, which needs more examples.", error)
        return None


def _load(name: str, sample: Sequence[str]) -> Teacher:
    folder = Path(name).expanduser()
    local = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises on overlong names)
    try:
        if local:
            # The model card is public, so it gets the folder's name without its path.
            return Teacher(folder.resolve().name, _files_in(folder), None, sample)
        name, _, revision = name.partition("@")
        pinned = DEFAULT_REVISION if name == DEFAULT_TEACHER else None
        folder = _download(name, revision or pinned)
        return Teacher(name, _files_in(folder), folder.name, sample)
    except Exception as error:  # the hub, the tokenizer and ONNX Runtime share no narrower base
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        where = "" if local else "it is no folder, and the Hugging Face hub did not give it: "
        raise DataError(f"cannot load the teacher {name}: {where}{cause}") from None


def _needed(files: Sequence[str]) -> list[str]:
    """The tokenizer, the network, and then files such as `model.onnx_data` with its weights."""
    network = next((name for name in _NETWORKS if name in files), None)
    if not network or _TOKENIZER not in files:
        raise DataError(_NEEDS)
    return [_TOKENIZER, *sorted(name for name in files if name.startswith(network))]


def _files_in(folder: Path) -> list[Path]:
    found = (path for pattern in ("*", "onnx/*") for path in folder.glob(pattern))
    return [folder / name for name in _needed([p.relative_to(folder).as_posix() for p in found])]


def _download(name: str, revision: str | None) -> Path:
    """The folder of the hub's cache that holds the files. Its name is their commit."""
    import huggingface_hub as hub

    # A cached copy is used as it is, so that the same data keeps giving the same model.
    tokenizer, *networks = (
        hub.try_to_load_from_cache(name, file, revision=revision)
        for file in (_TOKENIZER, *_NETWORKS)
    )
    if not (isinstance(tokenizer, str) and any(isinstance(each, str) for each in networks)):
        # Unlike a download, this question is not retried, so an offline machine fails at once.
        listed = hub.model_info(name, revision=revision, timeout=_PATIENCE).siblings or ()
        # The tokenizer comes last, so a download that was cut short is taken up again.
        for file in reversed(_needed([each.rfilename for each in listed])):
            tokenizer = hub.hf_hub_download(name, file, revision=revision)
    return Path(str(tokenizer)).parent
