"""A project's `config.yml`. Rasa skips its whole pipeline once another server parses for it."""

import re
import zoneinfo
from typing import Any, NamedTuple

import msgspec
import yaml
from msgspec import Struct

from dialact.errors import DataError
from dialact.rasa_settings import DIMENSIONS, DIMENSIONS_OF_ANY_LANGUAGE, RasaSettings
from dialact.slots.kinds import split_language_tag
from dialact_training.data.readers.source import Source, log

_DUCKLING = ("DucklingEntityExtractor", "DucklingHTTPExtractor")  # the second is Rasa 1's name
# Rasa's own components that only learn from the training data, which dialact learns from too.
_REPLACED = re.compile(
    r"""(Whitespace|Jieba|Mitie|Spacy|ConveRT|LanguageModel)Tokenizer
    | (Spacy|Mitie|HFTransformers)NLP
    | (Regex|LexicalSyntactic|CountVectors|LanguageModel|ConveRT|Spacy|Mitie)Featurizer
    | (DIET|Fallback|LogisticRegression|(Sklearn|Mitie|Keyword|Embedding)Intent)Classifier
    | (CRF|Mitie|Regex)EntityExtractor | EntitySynonymMapper | ResponseSelector""",
    re.VERBOSE,
)


class _Component(Struct):
    name: str
    dimensions: list[str] | int | None = None  # a custom featurizer may mean a vector's size
    locale: str | None = None
    timezone: str | None = None

    @property
    def entities(self) -> list[str]:
        return self.dimensions if isinstance(self.dimensions, list) else []


class _Config(Struct):
    language: str | bool | None = None  # YAML 1.1 takes the Norwegian `no` for false
    pipeline: list[_Component] | str | None = None  # Rasa 1 could name a ready-made one


class Config(NamedTuple):
    language: str | None = None
    settings: RasaSettings = RasaSettings()


def read_config(source: Source) -> Config:
    try:
        document: Any = yaml.safe_load(source.read())
        config = msgspec.convert(document or {}, _Config)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise DataError(f"{source.path}: {error}") from None
    language = "no" if config.language is False else str(config.language or "en")
    settings = RasaSettings()
    for component in config.pipeline if isinstance(config.pipeline, list) else ():
        name = re.sub(r"^rasa\..*\.", "", component.name)  # it may be given by its module's path
        if name in _DUCKLING:
            settings = _with_duckling(source, settings, component, language)
        elif not _REPLACED.fullmatch(name):
            wanted = f" ({', '.join(component.entities)})" if component.entities else ""
            log.warning(
                "%s: Rasa will not run %s%s once `nlu.url` points at dialact, so what it adds is "
                "lost; mark such entities in the examples",
                *(source.path, name, wanted),
            )
    # `rasa init` writes `en`, and projects in other languages often leave it, so it says little.
    return Config(None if language == "en" else language, settings)


def _with_duckling(
    source: Source, settings: RasaSettings, duckling: _Component, language: str
) -> RasaSettings:
    locale = duckling.locale or language
    given = DIMENSIONS if split_language_tag(locale)[0] == "en" else DIMENSIONS_OF_ANY_LANGUAGE
    wanted = duckling.entities or given  # Duckling gives all, unless some are named
    lost = [name for name in wanted if name not in given]
    if lost or not duckling.entities:
        log.warning(
            "%s: of Duckling's dimensions, dialact gives only %s in this language, so %s will be "
            "lost once `nlu.url` points at it",
            *(source.path, ", ".join(given), ", ".join(lost) or "the others"),
        )
    timezone = duckling.timezone or settings.timezone
    if timezone and timezone not in zoneinfo.available_timezones():
        log.warning("%s: the time zone %r is unknown; using the server's", source.path, timezone)
        timezone = None
    dimensions = tuple(sorted({*settings.dimensions, *wanted} - {*lost}))
    return RasaSettings(dimensions, locale, timezone)
