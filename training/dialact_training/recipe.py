"""A recipe: the TOML file that says how a model is made."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from dialact.errors import DataError
from dialact.input.request import Request
from dialact.slots.kinds import PatternKind, SlotKind, TypeOptions, ValueType
from dialact_training.data.corpora import corpus_of
from dialact_training.data.dataset import Ontology
from dialact_training.learners import AnyLearner
from dialact_training.teaching.packs import is_pack_file
from dialact_training.teaching.templates import Template
from dialact_training.toml import read_toml


class SlotTable(TypeOptions, frozen=True, forbid_unknown_fields=True):
    """A slot that is given as a table: a pattern, or a type with its options."""

    type: ValueType | None = None
    pattern: str | None = None

    def __post_init__(self) -> None:
        if (self.type is None) == (self.pattern is None):
            raise ValueError("give a slot's table either `type` or `pattern`")

    @property
    def kind(self) -> SlotKind:
        return self.type or PatternKind(self.pattern or "")


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    about: str | None = None  # what the bot is for, which `dialact write` tells the writer
    data: str | tuple[str, ...] = ()  # files, folders, or CORPUS[:SPLIT[:VIEW]]
    views: tuple[str, ...] = ()
    text_column: str | None = None
    label_column: str | None = None
    language: str | None = None  # guessed from the data if absent
    grammar: str | None = None
    ontology: str | None = None
    # The other slots get their kinds from the data.
    slots: dict[str, Literal["list", "text"] | ValueType | SlotTable] = {}
    learner: AnyLearner | None = None  # chosen from the data if absent
    teacher: str | None = None  # a model's name, a folder or "none"
    unlabelled: str | None = None
    # The share of right held-out answers that may be refused, to keep wrong ones out.
    refuse_right: Annotated[float, Meta(ge=0, lt=1)] | None = None
    thresholds: dict[str, Annotated[float, Meta(ge=0, le=1)]] = {}  # the least certainty, by act
    templates: dict[str, str | Template] = {}
    expansion_rules: dict[str, str] = {}
    include: tuple[str, ...] = ()
    spellings: dict[str, str] = {}
    examples: tuple[Request, ...] = ()

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.data,) if isinstance(self.data, str) else self.data

    @property
    def kinds(self) -> dict[str, SlotKind]:
        return {slot: k if isinstance(k, str) else k.kind for slot, k in self.slots.items()}

    @property
    def options(self) -> dict[str, TypeOptions]:
        tables = {slot: k for slot, k in self.slots.items() if isinstance(k, SlotTable) and k.type}
        return {slot: TypeOptions(table.tense, table.ranges) for slot, table in tables.items()}


def read_recipe(path: Path) -> Recipe:
    """Read a recipe, whose paths are relative to its own folder."""
    recipe = read_toml(path, Recipe)

    def beside(name: str) -> str:
        return str(path.parent / name)

    teacher = recipe.teacher
    return replace(
        recipe,
        data=tuple(source if corpus_of(source) else beside(source) for source in recipe.sources),
        grammar=recipe.grammar and beside(recipe.grammar),
        ontology=recipe.ontology and beside(recipe.ontology),
        unlabelled=recipe.unlabelled and beside(recipe.unlabelled),
        teacher=beside(teacher) if teacher and Path(beside(teacher)).is_dir() else teacher,
        include=tuple(beside(name) if is_pack_file(name) else name for name in recipe.include),
    )


def extend_ontology(ontology: Ontology, path: Path) -> Ontology:
    """Add the values and synonyms of a file of `[slot]` tables with `value = [synonyms]` lines."""
    extended = {slot: dict(values) for slot, values in ontology.items()}
    for slot, values in read_toml(path, Ontology).items():
        known = extended.setdefault(slot, {})
        spelled = {value.lower(): value for value in known}
        for value, synonyms in values.items():
            known[value] = (*known.pop(spelled.pop(value.lower(), value), ()), *synonyms)
    return extended


def _is_grammar(source: str) -> bool:
    path = Path(source)
    return path.is_dir() and any(file.suffix.lower() == ".gra" for file in path.iterdir())


def recipe_for(sources: Sequence[str], name: str) -> Recipe:
    """The recipe for what `dialact train` was given: data, a recipe, a grammar's folder."""
    paths = [source for source in sources if not corpus_of(source)]
    recipes = [source for source in paths if source.lower().endswith(".toml")]
    grammars = list(filter(_is_grammar, paths))
    for kind, found in ("recipe", recipes), ("grammar", grammars):
        if len(found) > 1:
            raise DataError(f"give one {kind}, not {' and '.join(found)}")
    recipe = read_recipe(Path(recipes[0])) if recipes else Recipe(name=name)
    data = (*recipe.sources, *(source for source in sources if source not in recipes + grammars))
    return replace(recipe, data=data, grammar=grammars[0] if grammars else recipe.grammar)
