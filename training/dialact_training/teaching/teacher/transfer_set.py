"""The sentences that a student is distilled on, and the acts that the teacher gives them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from dialact.input.tokens import Words
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.teaching.act_names import act_names
from dialact_training.teaching.teacher.augmentation import MadeUp, Variations
from dialact_training.teaching.teacher.encoder import Teacher
from dialact_training.teaching.teacher.head import Head, fit_head, nearest_others, surest_guesses
from dialact_training.teaching.teacher.word_table import Vectors, unit_rows

# The teacher reads a few thousand tokens a second on a core, which is most of the training time.
_MOST_TOKENS = 800_000  # of variations
_TOKENS_PER_ACT = 9_000
# Fine-tuned word vectors tell this many acts apart better than variations would teach them to.
_FEW_ACTS = 25
_MOST_EXAMPLES = 20_000
_MADE_UP_PER_ACT = 1_000
_MOST_UNLABELLED = 20_000
_MOST_GUESSED = 10_000
_LEAST_GUESSED = 10  # turns an act; with fewer, a turn's neighbours are of other acts
_WRITTEN_WEIGHT, _GUESS_WEIGHT = 0.5, 0.2  # beside one of the user's own examples
_LONGEST = 60  # words; a sentence is cut to this
_NO_ROW = -1
_SOURCES = 3


@dataclass
class TransferSet:
    """First the examples and the acts' names, then unlabelled turns, and then variations."""

    acts: int
    sentences: list[Words]
    labels: Indices  # of the examples
    weights: Vectors  # of the examples
    unlabelled: int  # how many there are
    sources: Indices  # (sentences, 3): the rows of `data.train` that each is made of, or -1
    vectors: Vectors  # the teacher's

    def made_of(self, rows: Indices) -> Indices:
        """The sentences that come from no training turn but `rows`."""
        return np.flatnonzero(np.isin(self.sources, np.r_[rows, _NO_ROW]).all(axis=1))

    def head(self, examples: Indices) -> Head:
        """Fitted to some of the examples, then also to its surest guesses at unlabelled turns."""
        certain = np.eye(self.acts, dtype=np.float32)
        vectors, labels = self.vectors[examples], self.labels[examples]
        targets = certain[labels] * self.weights[examples, None]
        head = fit_head(vectors, targets)
        heard = self.vectors[len(self.labels) :][: min(self.unlabelled, _MOST_GUESSED)]
        if len(heard) < _LEAST_GUESSED * self.acts:
            return head
        rows, guesses = surest_guesses(head.probabilities(heard), nearest_others(heard))
        return fit_head(
            np.r_[vectors, heard[rows]], np.r_[targets, _GUESS_WEIGHT * certain[guesses]]
        )


def transfer_set(data: Dataset, teacher: Teacher) -> TransferSet:
    rows, names = _chosen_rows(data), act_names(data.acts)
    examples = [data.train[row] for row in rows]
    sentences = [words[:_LONGEST] for words in (*(e.turn.words for e in examples), *names.values())]
    labels = [*data.labels(examples).tolist(), *names]
    own = _encode(teacher, sentences, "The teacher reads the examples")

    heard = list(dict.fromkeys(turn.words[:_LONGEST] for turn in data.unlabelled if turn.words))
    Random(0).shuffle(heard)
    unlabelled = _within(_MOST_TOKENS / 2, map(MadeUp, heard[:_MOST_UNLABELLED]))
    # Real turns teach more than variations do, so they take their place.
    spare = _MOST_TOKENS - 2 * sum(2 + len(each.words) for each in unlabelled)
    few = _FEW_ACTS if teacher.tables.are_fine_tuned else 0
    wanted = _TOKENS_PER_ACT * min(len(data.acts), 1.5 * (len(data.acts) - few))
    more = unlabelled
    if (budget := min(wanted, spare)) > 0:
        # A sentence's topic is its own meaning and its act's name, but no other turn's.
        named = np.zeros((len(data.acts), own.shape[1]), np.float32)
        named[list(names)] = own[len(examples) :]
        topics = teacher.tables.general.project(unit_rows(own + named[labels]))
        more = more + _within(budget, Variations(teacher, sentences, labels, topics))

    sources = [(row,) for row in range(len(sentences))] + [each.sources for each in more]
    padded = np.array([(*each, *[_NO_ROW] * _SOURCES)[:_SOURCES] for each in sources], np.intp)
    made_up = [each.words for each in more]
    return TransferSet(
        len(data.acts),
        sentences + made_up,
        np.array(labels, np.intp),
        np.array([_WRITTEN_WEIGHT if e.written else 1 for e in examples] + [1] * len(names), "f4"),
        len(unlabelled),
        np.array([*rows, *[_NO_ROW] * (len(names) + 1)])[padded.reshape(-1, _SOURCES)],
        np.r_[own, _encode(teacher, made_up, "The teacher labels more sentences")],
    )


def _encode(teacher: Teacher, sentences: Sequence[Words], doing: str) -> Vectors:
    return teacher.encode([" ".join(words) for words in sentences], doing)


def _chosen_rows(data: Dataset) -> list[int]:
    """One row for each distinct sentence and act, the user's own first, within the limits."""
    order = list(range(len(data.train)))
    Random(0).shuffle(order)
    order.sort(key=lambda row: (data.train[row].made_up, data.train[row].written))
    share = min(_MADE_UP_PER_ACT, _MOST_EXAMPLES // len(data.acts))
    chosen: dict[tuple[Words, str], int] = {}
    taken: Counter[str] = Counter()
    for row in order:
        example = data.train[row]
        key = example.turn.words, example.act
        spare = not example.made_up and len(chosen) < _MOST_EXAMPLES
        if key[0] and key not in chosen and (spare or taken[example.act] < share):
            chosen[key] = row
            taken[example.act] += 1
    return sorted(chosen.values())


def _within(budget: float, sentences: Iterable[MadeUp]) -> list[MadeUp]:
    """The first sentences, up to about `budget` tokens."""
    taken = []
    for sentence in sentences:
        # Each has two marks, and a word is a token or, in another language, several.
        budget -= 2 + max(len(sentence.words), len("".join(sentence.words)) / 4)
        if budget < 0:
            break
        taken.append(sentence)
    return taken
