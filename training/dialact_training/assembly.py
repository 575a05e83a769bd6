"""From a recipe to the examples that a model is fitted on."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from dialact.errors import DataError
from dialact.input.spellings import Spellings
from dialact.input.turn import Turn
from dialact.slots.kinds import PatternKind, split_language_tag
from dialact.slots.typed import PatternFinder
from dialact.speech import Speech
from dialact.speech.polarity import Polarity
from dialact_training.data.corpora import load_sources
from dialact_training.data.dataset import Dataset, Example
from dialact_training.data.privacy import without_private_numbers
from dialact_training.data.readers import read_unlabelled
from dialact_training.recipe import Recipe, extend_ontology
from dialact_training.speech.adapting import adapted, own_speech, wants_speech
from dialact_training.speech.replies import REPLIES_LANGUAGE, fit_polarity, reply_labels
from dialact_training.teaching.packs import REPLIES, included
from dialact_training.teaching.templates import expand_templates
from dialact_training.teaching.typed_values import guess_language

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
        train=_without_outranked(data.train),
        ontology=extend_ontology(ontology, Path(recipe.ontology)) if recipe.ontology else ontology,
        kinds=data.kinds | recipe.kinds,
        options=recipe.options,
        language=language or data.language,
        region=region or data.region,
        unlabelled=list(islice(unlabelled, MAX_UNLABELLED)),
    )


def _without_outranked(examples: Sequence[Example]) -> list[Example]:
    """A model-written row gives way to a row of the user's own with the same words."""
    own = {example.turn.words for example in examples if not example.written}
    return [each for each in examples if not (each.written and each.turn.words in own)]


def assemble(recipe: Recipe, data: Dataset) -> tuple[Dataset, Polarity | None]:
    """`data` with the recipe's templates and packs, and the models of speech that suit it.

    Its turns are then as serving would hand them to the scorer. With the replies, there is also
    their check on yes and no.
    """
    data = without_private_numbers(data)
    made = expand_templates(recipe.templates, data, recipe.expansion_rules)
    data = replace(data, train=[*data.train, *made])
    data = replace(data, train=[*data.train, *included(recipe.include, data)])
    if recipe.spellings:
        data = _with_turns(data, Spellings(recipe.spellings).apply)
    language = data.language or guess_language(example.turn.words for example in data.train)
    if REPLIES in recipe.include:  # they are English, and a part of its models of speech
        speech: Speech | None = own_speech(data, REPLIES_LANGUAGE)
    else:
        speech = own_speech(data, language) if wants_speech(data, language) else None
    if speech is None:
        return data, None
    data = _with_turns(data, speech.fluency.apply)
    speech, polarity = adapted(speech, data.train), None
    if REPLIES in recipe.include:
        speech = replace(speech, replies=reply_labels(data.train, speech))
        polarity = fit_polarity(speech.replies["affirm"], speech.replies["negate"], data.train)
    return replace(data, speech=speech), polarity


def _with_turns(data: Dataset, change: Callable[[Turn], Turn]) -> Dataset:
    train, dev = (
        [replace(e, turn=change(e.turn)) for e in part] for part in (data.train, data.dev)
    )
    return replace(data, train=train, dev=dev, unlabelled=list(map(change, data.unlabelled)))
