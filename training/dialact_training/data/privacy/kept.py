"""Which numbers and addresses are the bot's own values, and so are not replaced."""

from collections import defaultdict
from collections.abc import Iterator

from dialact.input.tokens import words_of
from dialact.slots.kinds import SlotKind
from dialact_training.data.dataset import Dataset, Example, Span
from dialact_training.data.privacy.numbers import may_be_private, secrets_in
from dialact_training.learners.mentions.kinds import infer_kinds
from dialact_training.learners.mentions.placing import place_values
from dialact_training.teaching.typed_values import guess_language

_PUBLIC_KINDS = ("list", "date", "time", "duration", "money")


def _secrets(phrase: str) -> set[str]:
    return secrets_in(phrase) if may_be_private(words_of(phrase)) else set()


def _has_values_and_secrets(example: Example) -> bool:
    values = [item.value for item in example.items or () if item.value]
    return bool(values) and any(map(_secrets, (example.turn.hypotheses[0].said(), *values)))


class SlotValues:
    """The labelled values and the slots' kinds, as training would find them without the filter."""

    def __init__(self, data: Dataset) -> None:
        self._ontology = data.ontology
        self._examples = [*data.train, *data.dev]
        self.kinds: dict[str, SlotKind] = data.kinds
        # Placing values takes time, and most data has nothing private beside a value.
        if any(map(_has_values_and_secrets, self._examples)):
            language = data.language or guess_language(each.turn.words for each in data.train)
            self._examples = place_values(data, language)
            self.kinds = data.kinds | infer_kinds(data, self._examples[: len(data.train)], language)
        self.public_slots = {slot for slot, kind in self.kinds.items() if kind in _PUBLIC_KINDS}

    def public_spans(self) -> list[list[Span]]:
        """For each example, the values that are no secret because of their slot's kind."""
        return [[s for s in e.spans or () if s.slot in self.public_slots] for e in self._examples]

    def kept_secrets(self) -> dict[str, set[str]]:
        """By slot, the digits and addresses that look private, but that a model needs."""
        kept: dict[str, set[str]] = defaultdict(set)
        for slot, phrase in set(self._kept_phrases()):
            if secrets := _secrets(phrase):
                kept[slot] |= secrets
        return kept

    def _kept_phrases(self) -> Iterator[tuple[str, str]]:
        for slot, values in self._ontology.items():
            for value, synonyms in values.items():
                yield from ((slot, phrase) for phrase in (value, *synonyms))
        for example in self._examples:
            for item in example.items or ():
                if item.slot and item.value and item.slot in self.public_slots:
                    yield item.slot, item.value
            for span in example.spans or ():
                words = example.turn.hypotheses[0].said()[span.start : span.end]
                if span.slot in self.public_slots:
                    yield span.slot, words
                elif span.value and not _secrets(words):
                    # No caller said it: it is the bot's own code, as in [kettle](id:104587).
                    yield span.slot, span.value
