"""What Rasa's files hold, and its meaning here: intents are acts, and entities are slots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dialact.slots.kinds import PatternKind, SlotKind, split_language_tag
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers.labels import Labelled, Listed, Mark, dataset_of, fold, given
from dialact_training.data.readers.patterns import misfit
from dialact_training.data.readers.rasa.config import Config
from dialact_training.data.readers.source import log

Phrases = dict[str, set[str]]  # by entity


class Nlu:
    """The contents of any number of files, which Rasa takes as one set."""

    def __init__(self) -> None:
        self.config: Config | None = None  # the project's, if the files are in one
        self.examples: list[Labelled] = []
        self.synonyms: dict[str, list[str]] = defaultdict(list)  # by value
        self.lookups: dict[str, list[str]] = defaultdict(list)
        self.regexes: dict[str, list[str]] = defaultdict(list)

    def dataset(self) -> Dataset:
        values = _Values(self)
        annotated: Phrases = defaultdict(set)
        lines = []
        for line in self.examples:
            marks = [values.filled_in(mark, line.text) for mark in line.marks or ()]
            lines.append(line._replace(marks=marks or None))
            for mark in marks:
                annotated[mark.entity].add(line.text[mark.start : mark.end].strip())
        data = dataset_of(lines, self._listed(values, annotated), self._patterns(annotated))
        language, settings = self.config or Config()
        spoken, region = split_language_tag(language or "")
        dotted = tuple(sorted(entity for entity in annotated if "." in entity))
        settings = replace(settings, dotted_entities=dotted)
        return replace(data, language=spoken or None, region=region, rasa=settings)

    def _listed(self, values: "_Values", annotated: Phrases) -> Iterator[Listed]:
        entities = defaultdict(set)  # by value
        for (entity, _), value in values.inline.items():
            entities[value].add(entity)
        for entity in sorted(self.lookups.keys() - annotated.keys()):
            log.warning("skipping the lookup %r: no example has that entity", entity)
        for entity, phrases in annotated.items():
            for phrase in phrases:
                entities[values.of(entity, phrase) or fold(phrase)].add(entity)
            for phrase in self.lookups.get(entity, ()):
                value = values.of(entity, phrase) or fold(phrase)
                entities[value].add(entity)
                yield Listed(entity, value, phrase)
        for name, synonyms in self.synonyms.items():
            value = given(name) or name
            if value not in entities:
                log.warning("skipping the synonym %r: no entity has that value", value)
            for entity in entities[value]:
                meant = (phrase for phrase in synonyms if values.of(entity, phrase) == value)
                yield from (Listed(entity, value, phrase) for phrase in meant)

    def _patterns(self, annotated: Phrases) -> dict[str, SlotKind]:
        """To Rasa a regex is only a hint, so it binds a slot only if the examples obey it."""
        kinds: dict[str, SlotKind] = {}
        for entity, regexes in self.regexes.items():
            pattern = "|".join(regexes)
            if entity not in annotated:
                log.warning("skipping the regex %r: no example has that entity", entity)
            elif reason := misfit(pattern, annotated[entity]):
                log.warning("skipping the regex %r: %s", entity, reason)
            else:
                kinds[entity] = PatternKind(pattern)
        return kinds


def pooled(sources: Sequence[Nlu]) -> list[Dataset]:
    """Lists reach the entities of other sources. A source of acts alone is kept apart."""
    pool, apart = Nlu(), []
    for nlu in sources:
        pool.config = pool.config or nlu.config
        if nlu.examples and not any(line.marks for line in nlu.examples):
            apart.append(dataset_of(nlu.examples))
        else:
            pool.examples += nlu.examples
        for ours, theirs in (
            (pool.synonyms, nlu.synonyms),
            (pool.lookups, nlu.lookups),
            (pool.regexes, nlu.regexes),
        ):
            for name, entries in theirs.items():
                ours[name] += entries
    return [*apart, pool.dataset()] if sources else []


class _Values:
    """The value that the files give for a phrase. An annotation's also declares a synonym."""

    def __init__(self, nlu: Nlu) -> None:
        self.inline = {
            (mark.entity, mark.phrase(line.text)): mark.value
            for line in nlu.examples
            for mark in line.marks or ()
            if mark.value
        }
        self._synonyms = {fold(p): given(name) for name, ps in nlu.synonyms.items() for p in ps}
        # A value that is said in so many words keeps its spelling too.
        self._spellings = {(entity, fold(v)): v for (entity, _), v in self.inline.items()}
        self._names = {fold(name): given(name) for name in nlu.synonyms}

    def of(self, entity: str, phrase: str) -> str | None:
        key = entity, (phrase := fold(phrase))
        said = self.inline.get(key) or self._synonyms.get(phrase)
        return said or self._spellings.get(key) or self._names.get(phrase)

    def filled_in(self, mark: Mark, text: str) -> Mark:
        return mark._replace(value=mark.value or self.of(mark.entity, mark.phrase(text)))
