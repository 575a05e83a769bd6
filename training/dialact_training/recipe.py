"""A recipe: the TOML file that says how a model is made."""

import tomllib
from pathlib import Path
from typing import Annotated, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from dialact.errors import DataError
from dialact.input.request import Request
from dialact_training.data.corpora import corpus_of
from dialact_training.data.dataset import Ontology
from dialact_training.learners import AnyLearner

T = TypeVar("T")


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    data: str | None = None  # a file, or CORPUS[:SPLIT[:VIEW]]
    views: tuple[str, ...] = ()
    text_column: str | None = None
    label_column: str | None = None
    grammar: str | None = None
    ontology: str | None = None
    learner: AnyLearner | None = None  # chosen from the data if absent
    # The share of right held-out answers that may be refused, to keep wrong ones out.
    refuse_right: Annotated[float, Meta(ge=0, lt=1)] = 0.015
    # Sentences that the data lacks, with their semantics. `{slot}` stands for any of its values.
    templates: dict[str, str] = {}
    spellings: dict[str, str] = {}
    examples: tuple[Request, ...] = ()


def _read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), shape)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise DataError(f"{path}: {error}") from None


def read_recipe(path: Path) -> Recipe:
    """Read a recipe, whose paths are relative to its own folder."""
    recipe = _read_toml(path, Recipe)

    def beside(name: str | None) -> str | None:
        return name and str(path.parent / name)

    data = recipe.data if recipe.data and corpus_of(recipe.data) else beside(recipe.data)
    return replace(
        recipe, data=data, grammar=beside(recipe.grammar), ontology=beside(recipe.ontology)
    )


def extend_ontology(ontology: Ontology, path: Path) -> Ontology:
    """Add the values and synonyms of a file of `[slot]` tables with `value = [synonyms]` lines."""
    extended = {slot: dict(values) for slot, values in ontology.items()}
    for slot, values in _read_toml(path, Ontology).items():
        known = extended.setdefault(slot, {})
        for value, synonyms in values.items():
            known[value.lower()] = (*known.get(value.lower(), ()), *synonyms)
    return extended


def recipe_for(source: str, name: str) -> Recipe:
    """The recipe for what `dialact train` was given: a recipe, a grammar's folder, or data."""
    path = Path(source)
    if corpus_of(source):
        return Recipe(name=name, data=source)
    if path.suffix.lower() == ".toml":
        return read_recipe(path)
    if path.is_dir() and any(file.suffix.lower() == ".gra" for file in path.iterdir()):
        return Recipe(name=name, grammar=source)
    return Recipe(name=name, data=source)


def with_learner(recipe: Recipe, kind: str | None, penalty: str | None) -> Recipe:
    """The recipe with another kind of learner, or another penalty."""
    if not kind and not penalty:
        return recipe
    kinds = [learner.__struct_config__.tag for learner in get_args(AnyLearner)]
    if kind and kind not in kinds:
        raise DataError(f"unknown learner {kind!r}; choose from {', '.join(kinds)}")
    settings = msgspec.to_builtins(recipe.learner) or {"kind": "log_linear"}
    if kind and kind != settings["kind"]:
        settings = {"kind": kind}
    if penalty:
        settings["penalty"] = penalty
    try:
        return replace(recipe, learner=msgspec.convert(settings, AnyLearner))
    except msgspec.ValidationError as error:
        raise DataError(f"the {settings['kind']} learner cannot take that: {error}") from None
