"""From a recipe to an artifact."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from dialact.acts import NULL
from dialact.artifact import Artifact
from dialact.classifier import context_names
from dialact.errors import DataError
from dialact.input.spellings import Spellings
from dialact.input.tokens import words_of
from dialact.rules import Rules
from dialact.rules.phoenix import read_sources
from dialact_training.data.corpora import corpus_of, load_data
from dialact_training.data.dataset import Dataset, Example
from dialact_training.fitting.thresholds import fit_thresholds
from dialact_training.learners.defaults import default_learner
from dialact_training.recipe import Recipe, extend_ontology
from dialact_training.teaching.templates import expand_templates

_EXAMPLES = 8


class Trained(NamedTuple):
    artifact: Artifact
    held_out: list[tuple[str, str]]  # the true and the predicted act of each held-out turn
    warnings: tuple[str, ...]  # mistakes in the grammar that Phoenix lets pass


def load_dataset(recipe: Recipe) -> Dataset:
    if recipe.data is None:
        raise DataError("a recipe needs `data`, `grammar` or both")
    data = load_data(
        recipe.data,
        "train",
        views=recipe.views,
        text_column=recipe.text_column,
        label_column=recipe.label_column,
    )
    if recipe.ontology:
        data = replace(data, ontology=extend_ontology(data.ontology, Path(recipe.ontology)))
    if recipe.templates:
        data = replace(data, train=[*data.train, *expand_templates(recipe.templates, data)])
    return data


def train(recipe: Recipe, data: Dataset | None = None) -> Trained:
    """Follow a recipe. `data`, if given, stands in for the recipe's own."""
    grammar = read_sources(Path(recipe.grammar)) if recipe.grammar else {}
    rules = Rules(grammar) if grammar else None
    warnings = rules.warnings if rules else ()
    examples = tuple(msgspec.to_builtins(recipe.examples))
    provenance: dict[str, Any] = {"dialact": version("dialact")}
    common: dict[str, Any] = {
        "name": recipe.name,
        "grammar": grammar,
        "spellings": recipe.spellings,
    }
    if rules and data is None and recipe.data is None:
        words = tuple(sorted(rules.words))
        artifact = Artifact(**common, known_words=words, examples=examples, provenance=provenance)
        return Trained(artifact, [], warnings)

    data = _respell(data or load_dataset(recipe), Spellings(recipe.spellings))
    if len(data.acts) < 2:
        found = ", ".join(data.acts) or "none"
        raise DataError(f"training needs at least two different labels, and found {found}")
    learner = recipe.learner or default_learner(data)
    fitted = learner.fit(data)
    held_out = [
        (example.act, data.acts[scores.acts.argmax()])
        for example, scores in zip(data.held_out, fitted.held_out, strict=True)
    ]
    provenance |= {
        "data": recipe.data and (recipe.data if corpus_of(recipe.data) else Path(recipe.data).name),
        "credit": data.credit,
        "training_turns": len(data.train),
        "learner": msgspec.to_builtins(learner),
        "tuning": fitted.details,
        "held_out_accuracy": round(sum(true == act for true, act in held_out) / len(held_out), 4),
    }
    artifact = Artifact(
        **common,
        scorer=fitted.scorer,
        thresholds=fit_thresholds(data, fitted.held_out, rules, recipe.refuse_right),
        known_words=_known_words(data),
        known_context=tuple(sorted({name for e in data.train for name in context_names(e.turn)})),
        examples=examples or _typical_requests(data.train),
        provenance=provenance,
    )
    return Trained(artifact, held_out, warnings)


def _respell(data: Dataset, spellings: Spellings) -> Dataset:
    train, dev = (
        [replace(example, turn=spellings.apply(example.turn)) for example in part]
        for part in (data.train, data.dev)
    )
    return replace(data, train=train, dev=dev)


def _known_words(data: Dataset) -> tuple[str, ...]:
    words = {word for e in data.train for h in e.turn.hypotheses for word in h.words}
    for values in data.ontology.values():
        for value, synonyms in values.items():
            words.update(words_of(" ".join((value, *synonyms))))
    return tuple(sorted(words))


def _typical_requests(examples: Sequence[Example]) -> tuple[dict[str, Any], ...]:
    """For each of the commonest acts, the sentence whose rarest word is least rare.

    The model card shows these to every caller, so names and numbers are best kept out.
    """
    spoken = [example for example in examples if example.turn.words and example.act != NULL]
    frequency = Counter(word for example in spoken for word in example.turn.words)
    requests = []
    for act, _ in Counter(example.act for example in spoken).most_common(_EXAMPLES):
        sentences = (example.turn.words for example in spoken if example.act == act)
        typical = max(sentences, key=lambda words: min(frequency[word] for word in words))
        requests.append({"text": " ".join(typical)})
    return tuple(requests)
