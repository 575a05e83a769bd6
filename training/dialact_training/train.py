"""From a recipe to an artifact."""

import logging
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from dialact.acts import NULL
from dialact.artifact import Artifact
from dialact.classifier import context_names
from dialact.errors import DataError
from dialact.input.tokens import words_of
from dialact.rules import Rules
from dialact.rules.phoenix import read_sources
from dialact.scorers import Scorer
from dialact.scorers.mentions import MentionScorer
from dialact_training.acceptance import fit_acceptance
from dialact_training.acceptance.sentences import (
    Disagreement,
    describe_disagreements,
    with_training_sentences,
)
from dialact_training.acceptance.thresholds import check_thresholds, grammar_thresholds
from dialact_training.assembly import assemble, read_data
from dialact_training.data.corpora import corpus_of
from dialact_training.data.dataset import Dataset
from dialact_training.evaluation.held_out import HeldOut, held_out_turns, summarise
from dialact_training.learners import AnyLearner
from dialact_training.learners.defaults import choose_learner
from dialact_training.learners.distillation import Dropout
from dialact_training.learners.mentions import fit_readings
from dialact_training.recipe import Recipe
from dialact_training.teaching.teacher import load_teacher
from dialact_training.teaching.templates import template_examples

_log = logging.getLogger(__name__)


class Trained(NamedTuple):
    artifact: Artifact
    held_out: HeldOut | None  # None for a grammar alone
    data: Dataset
    disagreements: Sequence[Disagreement] = ()  # own examples that the weights misread or refuse

    def describe(self) -> Iterator[str]:
        """What `dialact train` says of the model's quality."""
        yield from describe_disagreements(self.disagreements)
        yield from self.held_out.describe() if self.held_out else ()


def train(
    recipe: Recipe,
    data: Dataset | None = None,
    *,
    learner: str | None = None,
    penalty: str | None = None,
) -> Trained:
    """Follow a recipe. `data` stands in for its files; `learner` and `penalty` are options."""
    grammar = read_sources(Path(recipe.grammar)) if recipe.grammar else {}
    rules = Rules(grammar) if grammar else None
    for warning in rules.warnings if rules else ():
        _log.warning("%s", warning)
    examples = tuple(msgspec.to_builtins(recipe.examples))
    provenance: dict[str, Any] = {"dialact": version("dialact")}
    common: dict[str, Any] = {
        "name": recipe.name,
        "grammar": grammar,
        "spellings": recipe.spellings,
    }
    if rules and data is None and not (recipe.sources or recipe.templates or recipe.include):
        if learner or penalty:
            raise DataError("a grammar alone has no learner or penalty; give data too")
        words = tuple(sorted(rules.words))
        limits = grammar_thresholds(recipe, rules)
        artifact = Artifact(
            **common, thresholds=limits, known_words=words, examples=examples, provenance=provenance
        )
        return Trained(artifact, None, Dataset(()))

    own = data or read_data(recipe)
    data, polarity = assemble(recipe, own)
    if len(data.acts) < 2:
        found = ", ".join(data.acts) or "none"
        raise DataError(f"training needs at least two different labels, and found {found}")
    check_thresholds(recipe, data, rules)
    chosen = choose_learner(recipe.learner, data, learner, penalty)
    data = _with_teacher(recipe, data, chosen)
    has_items = any(example.items for example in data.train)
    fitted = fit_readings(data, chosen) if has_items else chosen.fit(data)
    turns, known_words = (
        held_out_turns(data, fitted.scorer.acts, fitted.held_out),
        _known_words(data),
    )
    held_out = summarise(turns)
    acceptance = fit_acceptance(recipe, data, fitted.scorer, turns, known_words, rules)
    provenance |= {
        "data": ", ".join(each if corpus_of(each) else Path(each).name for each in recipe.sources),
        "credit": data.credit,
        "teacher": data.teacher and data.teacher.name,
        "teacher_revision": data.teacher and data.teacher.revision,
        "training_turns": len(own.train),
        "made_up_turns": len(data.train) - len(own.train),
        "learner": msgspec.to_builtins(chosen),
        "tuning": fitted.details,
        "held_out_accuracy": round(held_out.accuracy, 4),
        "acceptance": acceptance.details,
    }
    artifact = Artifact(
        **common,
        scorer=fitted.scorer,
        speech=data.speech,
        polarity=polarity,
        thresholds=acceptance.thresholds,
        certainty=acceptance.certainty,
        known_words=known_words,
        known_context=_known_context(data, fitted.scorer),
        examples=examples or template_examples(recipe.templates, own, recipe.expansion_rules),
        rasa=own.rasa,
        provenance=provenance,
    )
    artifact, disagreements = with_training_sentences(artifact, data, own)
    return Trained(artifact, held_out, data, disagreements)


def _known_context(data: Dataset, scorer: Scorer) -> tuple[str, ...]:
    """The examples' context, and the prompts that need no examples: those for each slot."""
    names = {name for example in data.train for name in context_names(example.turn)}
    acts = ("request", "confirm") if data.speech and data.speech.replies else ("request",)
    slots = scorer.answers if isinstance(scorer, MentionScorer) else ()
    return tuple(sorted(names.union(f"{act}({slot.lower()})" for act in acts for slot in slots)))


def _with_teacher(recipe: Recipe, data: Dataset, learner: AnyLearner) -> Dataset:
    """The default teacher is fetched only where it can teach: the student, or open slots."""
    is_student = isinstance(learner, Dropout)
    marked = "text" in data.kinds.values() or any(e.spans and not e.made_up for e in data.train)
    teacher = data.teacher
    if teacher is None and (is_student or marked or recipe.teacher):
        said = [word for e in data.train if not e.made_up for word in e.turn.words]
        teacher = load_teacher(recipe.teacher, said)
    if data.unlabelled and not (teacher and is_student):
        raise DataError("unlabelled turns need a teacher, and the default learner for typed text")
    return replace(data, teacher=teacher)


def _known_words(data: Dataset) -> tuple[str, ...]:
    meant = (e for e in data.train if not (e.made_up and e.act == NULL))  # those may be gibberish
    words = {word for e in meant for h in e.turn.hypotheses for word in h.words}
    for values in data.ontology.values():
        for value, synonyms in values.items():
            words.update(words_of(" ".join((value, *synonyms))))
    return tuple(sorted(words))
