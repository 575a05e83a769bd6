"""Makes training turns from a recipe's templates, for ways of speaking that the data lacks."""

import random
import re
from collections.abc import Iterator, Mapping

from dialact.acts import read_semantics
from dialact.errors import DataError, TurnError
from dialact.input.tokens import words_of
from dialact.input.turn import Bin, Hypothesis, Turn
from dialact_training.data.dataset import Dataset, Example

# A second value of one slot is written with a digit: "not {food}, {food2}".
_PLACEHOLDER = re.compile(r"\{(\w+?)\d?\}")
_TURNS_PER_COPY = 2_000
_LEAST_COPIES = 5


def expand_templates(templates: Mapping[str, str], data: Dataset) -> Iterator[Example]:
    """Each copy takes its context, and its kind of input, from a turn of the data."""
    chance = random.Random(0)
    for template, semantics in templates.items():
        for _ in range(_LEAST_COPIES + len(data.train) // _TURNS_PER_COPY if data.train else 0):
            text, meaning = template, semantics
            for placeholder in _PLACEHOLDER.finditer(template):
                if not (values := data.ontology.get(placeholder[1])):
                    raise DataError(f"template {template!r}: the ontology has no {placeholder[0]}")
                value = chance.choice(list(values))
                text = text.replace(placeholder[0], value)
                meaning = meaning.replace(placeholder[0], f'"{value}"')
            try:
                act, items = read_semantics(meaning)
            except TurnError as error:
                raise DataError(f"template {template!r}: {error}") from None
            words, model = words_of(text), chance.choice(data.train).turn
            network = model.network and tuple(Bin([(1.0, word)], 0.0) for word in words)
            turn = Turn((Hypothesis(words, 1.0),), network, model.context)
            yield Example(turn, act, items, group=template)
