"""Gives a turn that exactly matches a training sentence that sentence's label."""

from enum import IntEnum
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.acts import NULL, Item, Reading, in_order, spell
from dialact.input.tokens import Words
from dialact.input.turn import Turn
from dialact.result import Parse, ScoredItem, Verdict
from dialact.scorers import Scores
from dialact.scorers.weights import check_array

LABEL_CERTAINTY = 0.99  # not 1, since people make mistakes in labelling too
HASH_BYTES = 8


class Values(IntEnum):
    """Whether the model reads a sentence's values correctly. The values are not stored."""

    NONE = 0  # its label has none, so any that the model finds are dropped
    READ = 1  # the model reads them as they were labelled
    MISREAD = 2


class Label(NamedTuple):
    act: str
    values: Values


def sentence_hash(words: Words, prompt: tuple[Item, ...], salt: bytes) -> bytes:
    """The prompt counts without its values, so `confirm(day=monday)` stands for any day."""
    text = " ".join(words)
    for item in prompt:
        text += f"\n{item.act}({item.slot})"
    return blake2b(salt + text.encode(errors="replace"), digest_size=HASH_BYTES).digest()


class TrainingSentences(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """Salted hashes of the user's sentences, from which the sentences cannot be read back."""

    salt: bytes
    acts: tuple[str, ...]
    hashes: NDArray[Any]  # (sentences, HASH_BYTES)
    labels: NDArray[Any]  # (sentences,), positions in `acts`
    values: NDArray[Any]  # (sentences,), members of `Values`

    def __post_init__(self) -> None:
        count = self.labels.size
        check_array("hashes", self.hashes, (count, HASH_BYTES), below=256)
        check_array("labels", self.labels, (count,), below=len(self.acts))
        check_array("values", self.values, (count,), below=len(Values))

    @cached_property
    def _labels(self) -> dict[bytes, Label]:
        rows = zip(self.hashes.tolist(), self.labels.tolist(), self.values.tolist(), strict=True)
        return {bytes(key): Label(self.acts[act], Values(values)) for key, act, values in rows}

    def label_of(self, turn: Turn) -> Label | None:
        """A sentence that was labelled without a prompt keeps its label after any."""
        words, prompt = turn.words, turn.context.system_act
        if not prompt:
            return self._labels.get(sentence_hash(words, (), self.salt))
        for key in prompt, ():
            if label := self._labels.get(sentence_hash(words, key, self.salt)):
                return label
        return None


def relabelled(scores: Scores, acts: tuple[str, ...], label: Label) -> Scores:
    """The reading with the label's act. It is refused only if its values are misread."""
    probs, position = scores.acts, acts.index(label.act)
    read_as = acts[probs.argmax()]
    if read_as != label.act:
        probs = np.pad(probs, (0, len(acts) - len(probs))) * (1 - LABEL_CERTAINTY)
        probs[position] += LABEL_CERTAINTY
    items = scores.items
    if label.values == Values.NONE and scores.parses:
        items = () if label.act == NULL else (ScoredItem(label.act, None, None, LABEL_CERTAINTY),)
    elif read_as != label.act:
        items = tuple([replace(i, act=label.act) if i.act == read_as else i for i in items])
    parses, meant = scores.parses, in_order({Item(i.act, i.slot, i.value) for i in items})
    if parses and (read_as != label.act or set(meant) != set(parses[0].items)):
        parses = (Parse(spell(Reading(label.act, meant)), LABEL_CERTAINTY, meant),)
    elif parses:
        items = scores.items  # they say the same, and keep the model's own probabilities
    held = {item.act for item in items} - {label.act}
    further = tuple([act for act in scores.further_acts if act in held])
    refusal: Verdict | None = "incomplete" if label.values == Values.MISREAD else None
    return replace(
        scores,
        acts=probs,
        items=items,
        parses=parses,
        refusal=refusal,
        problem=scores.problem if refusal else None,
        further_acts=further,
    )
