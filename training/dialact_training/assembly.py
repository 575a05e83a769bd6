"""From a recipe to the examples that a model is fitted on."""

from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from dialact.errors import DataError
from dialact.input.spellings import Spellings
from dialact.polarity import Polarity
from dialact.slots.kinds import PatternKind, split_language_tag
from dialact.slots.typed import PatternFinder
from dialact_training.data.corpora import load_sources
from dialact_training.data.dataset import Dataset
from dialact_training.data.privacy import without_private_numbers
from dialact_training.data.readers import read_unlabelled
from dialact_training.recipe import Recipe, extend_ontology
from dialact_training.teaching.packs import included
from dialact_training.teaching.templates import expand_templates

MAX_UNLABELLED = 200_000  # turns; any more are left unread


def read_data(recipe: Recipe) -> Dataset:
    """The user's own turns, values and kinds of slot."""
    if not (recipe.sources or recipe.templates or recipe.include):
        raise DataError("a recipe needs `data`, `templates` or `grammar`")
    data = Dataset(())
    if recipe.sources:
        data = load_sources(
            recipe.sources,
            "train",
            views=recipe.views,
            text_column=recipe.text_column,
            label_column=recipe.label_column,
            language=recipe.language,
        )
    for slot, kind in recipe.kinds.items():
        try:
            isinstance(kind, PatternKind) and PatternFinder(kind.pattern)
        except ValueError as error:
            raise DataError(f"the pattern of the slot {slot!r}: {error}") from None
    ontology, (language, region) = data.ontology, split_language_tag(recipe.language or "")
    unlabelled = read_unlabelled(Path(recipe.unlabelled)) if recipe.unlabelled else ()
    return replace(
        data,
        ontology=extend_ontology(ontology, Path(recipe.ontology)) if recipe.ontology else ontology,
        kinds=data.kinds | recipe.kinds,
        options=recipe.options,
        language=language or data.language,
        region=region or data.region,
        unlabelled=list(islice(unlabelled, MAX_UNLABELLED)),
    )


def assemble(recipe: Recipe, data: Dataset) -> tuple[Dataset, Polarity | None]:
    """`data` with the recipe's templates and packs, and the replies' check if it has them."""
    data = without_private_numbers(data)
    made = expand_templates(recipe.templates, data, recipe.expansion_rules)
    data = replace(data, train=[*data.train, *made])
    packed, polarity = included(recipe.include, data)
    data = replace(data, train=[*data.train, *packed])
    if recipe.spellings:
        respell = Spellings(recipe.spellings).apply
        train, dev = ([replace(e, turn=respell(e.turn)) for e in p] for p in (data.train, data.dev))
        data = replace(data, train=train, dev=dev, unlabelled=list(map(respell, data.unlabelled)))
    return data, polarity
