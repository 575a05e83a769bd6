"""The models of speech that come with dialact. `python -m dialact_training.speech` builds them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import dialact_models
from dialact.speech import Speech
from dialact.speech.clauses import Tagger
from dialact.speech.cues import Cues
from dialact.speech.fluency import Fluency
from dialact.speech.negation import Negation

SHIPPED = Path(dialact_models.__file__).parent / "speech"
LANGUAGES = ("en",)

_ARRAYS = ("vectors", "marks", "entry", "layers", "exit")


def read_table(language: str) -> dict[str, Any]:
    return tomllib.loads((SHIPPED / f"{language}.toml").read_text(encoding="utf-8"))


def word_set(listed: str | list[str]) -> frozenset[str]:
    return frozenset(listed.split() if isinstance(listed, str) else listed)


def read_fluency(language: str) -> Fluency:
    table = read_table(language)
    return Fluency(*(word_set(table[name]) for name in Fluency.__struct_fields__))


def read_negation(language: str) -> Negation:
    table = read_table(language)
    return Negation(*(word_set(table[name]) for name in Negation.__struct_fields__))


@cache
def load_speech(language: str, folder: Path = SHIPPED) -> Speech:
    with np.load(folder / f"{language}.npz") as stored:
        tagger = Tagger(stored["words"].tolist(), *(stored[name] for name in _ARRAYS))
        cues = Cues(dict(zip(stored["cues"].tolist(), stored["weights"].tolist(), strict=True)))
    dangling = word_set(read_table(language)["dangling"])
    return Speech(read_fluency(language), cues, tagger, read_negation(language), dangling)


def save_speech(cues: Cues, tagger: Tagger, path: Path) -> None:
    arrays = {name: getattr(tagger, name) for name in _ARRAYS}
    weights = list(cues.weights.values())
    np.savez_compressed(
        path, words=tagger.words, cues=list(cues.weights), weights=weights, **arrays
    )
