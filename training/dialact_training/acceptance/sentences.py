"""Stores the labels of the user's own sentences, and finds those that the weights get wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from dialact.acceptance import TrainingSentences
from dialact.acceptance.sentences import HASH_BYTES, Label, Values, relabelled, sentence_hash
from dialact.acts import NULL, Item
from dialact.artifact import Artifact
from dialact.classifier import Classifier
from dialact.scorers import Scores
from dialact_training.data.dataset import Dataset, Example
from dialact_training.evaluation.judging import is_right
from dialact_training.evaluation.outcomes import Outcome
from dialact_training.progress import progress

_MOST_SENTENCES = 20_000  # the last of any more, since corrections are added at the end
_SALT_BYTES = 16
_SHOWN, _SHOWN_CHARACTERS = 10, 70


class Disagreement(NamedTuple):
    """One of the user's examples that the weights alone misread or refuse."""

    text: str
    label: str
    fault: str
    mended: bool  # whether the sentence itself is served with its label all the same


def with_training_sentences(
    artifact: Artifact, data: Dataset, own: Dataset
) -> tuple[Artifact, list[Disagreement]]:
    """`own` has the sentences as the user gave them, and `data` after the privacy filter.

    A corpus with a dev split is left to the weights: it has noisy labels, which they outvote.
    """
    if data.dev:
        return artifact, []
    classifier = Classifier(artifact, "")
    # A sentence that the filter changed holds a private number, and not even its hash is kept.
    kept = {example.turn.hypotheses[0].text for example in data.train}
    examples = [e for e in own.train if _is_own_sentence(e) and e.turn.hypotheses[0].text in kept]
    examples = examples[-_MOST_SENTENCES:]
    if not examples:
        return artifact, []
    # The salt comes from all the sentences, so that the same data gives the same file.
    every = "\n".join(" ".join(example.turn.words) for example in examples)
    salt = blake2b(every.encode(errors="replace"), digest_size=_SALT_BYTES).digest()
    acts = tuple(dict.fromkeys((*classifier.acts, *data.acts)))

    labels: defaultdict[bytes, set[Label]] = defaultdict(set)
    faults = []
    for example in progress(examples, "Checking the examples"):
        turn, scores = classifier.read(example.turn)
        assert scores
        key = sentence_hash(turn.words, turn.context.system_act, salt)
        labels[key].add(_label(example, scores, acts))
        if fault := _fault(Outcome(example, classifier.result_of(turn, scores))):
            faults.append((example, key, fault))

    # A sentence that was given two labels has neither.
    agreed = {key: next(iter(each)) for key, each in sorted(labels.items()) if len(each) == 1}
    disagreements = [
        Disagreement(
            example.turn.hypotheses[0].said(),
            example.act,
            fault if key in agreed else f"{fault}; another row gives it another label",
            mended=key in agreed and agreed[key].values != Values.MISREAD,
        )
        for example, key, fault in faults
    ]
    return replace(artifact, sentences=_stored(agreed, salt)), disagreements


def _is_own_sentence(example: Example) -> bool:
    turn = example.turn
    is_sentence = bool(turn.words) and turn.context.previous_words is None
    return is_sentence and not (example.made_up or example.written) and turn.network is None


def _label(example: Example, scores: Scores, acts: tuple[str, ...]) -> Label:
    """The reading is kept as it is, if that is right once it has the label's act."""
    as_read = Label(example.act, Values.READ)
    found = relabelled(scores, acts, as_read).items if scores.parses else None
    if example.act != NULL and is_right(example, example.act, found):
        return as_read
    has_values = example.act != NULL and not {Item(example.act)}.issuperset(example.items or ())
    return Label(example.act, Values.MISREAD if has_values else Values.NONE)


def _fault(outcome: Outcome) -> str | None:
    result = outcome.result
    if outcome.true.act == NULL:
        return f"accepted as {result.act!r}" if result.accepted else None
    if not outcome.act_right:
        return f"read as {result.act!r}"
    if not outcome.all_right:
        return f"read as {result.parses[0].semantics!r}"
    return None if result.accepted else f"refused as {result.verdict}"


def _stored(labels: dict[bytes, Label], salt: bytes) -> TrainingSentences | None:
    if not labels:
        return None
    acts = sorted({label.act for label in labels.values()})
    position = {act: place for place, act in enumerate(acts)}
    return TrainingSentences(
        salt,
        tuple(acts),
        np.frombuffer(b"".join(labels), np.uint8).reshape(-1, HASH_BYTES),
        np.array([position[label.act] for label in labels.values()], np.min_scalar_type(len(acts))),
        np.array([label.values for label in labels.values()], np.uint8),
    )


def describe_disagreements(found: Sequence[Disagreement]) -> Iterator[str]:
    headings = {
        False: "Examples that the model misreads or refuses ({:,}); check their labels:",
        True: "Examples that are understood only word for word ({:,}); add more like them:",
    }
    for mended, heading in headings.items():
        if listed := [each for each in found if each.mended == mended]:
            yield heading.format(len(listed))
            # Misreadings come before refusals, since they do more harm.
            listed.sort(key=lambda each: each.fault.startswith("refused"))
            for each in listed[:_SHOWN]:
                yield f"  {each.text[:_SHOWN_CHARACTERS]!r}, labelled {each.label!r}: {each.fault}"
            if len(listed) > _SHOWN:
                yield f"  and {len(listed) - _SHOWN:,} more"
