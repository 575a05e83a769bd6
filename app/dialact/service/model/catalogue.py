"""The models that a caller may name: the bundled ones, and those in the model directory."""

from pathlib import Path

from dialact.artifact import BUNDLED, SUFFIX, locate
from dialact.service.problems import HTTPError


def _models(model_dir: Path | None) -> dict[str, Path]:
    folders = [BUNDLED, model_dir] if model_dir else [BUNDLED]
    files = (path for folder in folders for path in folder.glob(f"*{SUFFIX}"))
    return {path.stem: path for path in files if path.is_file() and path.stem.isprintable()}


def named_model(name: str, model_dir: Path | None) -> Path:
    """A caller's name is only ever looked up in a listing, so it cannot reach other files."""
    models = _models(model_dir)
    if path := models.get(name.removesuffix(SUFFIX)):
        return path
    choices = ", ".join(sorted(models)) or "none"
    hint = "" if model_dir else "; start the service with --model-dir to offer more"
    raise HTTPError(404, f"no such model; the models here are: {choices}{hint}", field="model")


def first_model(model: str, model_dir: Path | None) -> Path:
    """The operator may also give a path."""
    return _models(model_dir).get(model) or locate(model)
