"""Rasa's training data: intents become acts, and entities become items and an ontology."""

import logging
from collections import defaultdict
from pathlib import Path

from dialact.acts import Argument, in_order, user_items
from dialact.errors import DataError
from dialact_training.data.dataset import Dataset, Example, Ontology
from dialact_training.data.readers.rasa_files import NluData
from dialact_training.data.readers.rasa_markup import Mention
from dialact_training.data.readers.source import group_of

_log = logging.getLogger(__name__)


class _Values:
    """Which value each phrase stands for."""

    def __init__(self, data: NluData) -> None:
        self._data = data
        self.mentions = [mention for example in data.examples for mention in example.mentions]
        self._inline = {(m.entity, m.words): m.value for m in self.mentions if m.value}

    def of_phrase(self, entity: str, phrase: str) -> str:
        return self._inline.get((entity, phrase)) or self._data.synonyms.get(phrase, phrase)

    def of(self, mention: Mention) -> str:
        return mention.value or self.of_phrase(mention.entity, mention.words)

    def ontology(self) -> Ontology:
        phrases: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for mention in self.mentions:
            phrases[mention.entity][self.of(mention)].add(mention.words)
        for entity, listed in self._data.lookups.items():
            if entity not in phrases:
                _log.warning("skipping the lookup %r: no example has that entity", entity)
                continue
            for phrase in listed:
                phrases[entity][self.of_phrase(entity, phrase)].add(phrase)
        for entity, values in phrases.items():
            for phrase, value in self._data.synonyms.items():
                if value in values and self.of_phrase(entity, phrase) == value:
                    values[value].add(phrase)
        # An entity's roles share its values: a city that one can leave, one can go to.
        return {
            slot: {
                value: tuple(sorted(synonyms - {value}))
                for value, synonyms in sorted(phrases[entity].items())
            }
            for slot, entity in sorted({(m.slot, m.entity) for m in self.mentions})
        }


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".yml", ".yaml")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def read_rasa(path: Path) -> Dataset:
    """Read one file, or every YAML file in a folder."""
    data = NluData()
    for file in _files(path):
        data.add_file(file)
    if not data.examples:
        raise DataError(f"{path} has no Rasa training data: no intent's examples under `nlu:`")
    values = _Values(data)
    examples = []
    for turn, intent, mentions in data.examples:
        arguments = [Argument(mention.slot, values.of(mention)) for mention in mentions]
        items = in_order(user_items(intent, arguments)) if values.mentions else None
        examples.append(Example(turn, intent, items, group_of(turn)))
    return Dataset(examples, ontology=values.ontology())
