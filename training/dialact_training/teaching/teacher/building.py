"""Makes the default teacher's word table. models/vectors/README.md has the command.

A transformer's vector of a word on its own says little about what the word adds to a sentence.
So the vectors are first regressed on the teacher's vectors of sentences, and then fine-tuned to
tell the requests of the model-written phone lines apart.
"""

import csv
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import cg
from scipy.special import softmax

from dialact.acts import INFORM, NULL
from dialact.input.tokens import Words, words_of
from dialact_training.data.dataset import Indices
from dialact_training.data.phone_lines import read_caller_turns, read_clause
from dialact_training.teaching.frames import BLANK, frames
from dialact_training.teaching.teacher import DEFAULT_TEACHER, Teacher, load_teacher
from dialact_training.teaching.teacher.shipped import WordTables, save_tables
from dialact_training.teaching.teacher.vocabulary import whole_words
from dialact_training.teaching.teacher.word_table import (
    SIZE,
    Vectors,
    WordTable,
    principal_axes,
    rank_weights,
    unit_rows,
)

_SAID_TWICE = 6_000  # the commonest words are in two made-up sentences, and the rest in one
_LONGEST_FRAME, _WORDS_PER_FRAME = 7, 4
_ROUNDS = 3
_WEIGHT_RIDGE, _MAP_RIDGE = 0.3, 4.0
_PIECE = 20_000

_EPISODES, _RATE = 30, 0.04
_SHARPNESS = 10.0  # turns a cosine into a logit
_OUT_OF_SCOPE = 0.35  # the cosine that an act must beat
_SWAPPED = 0.3  # the share of examples that an episode asks about, and of turns that it learns from
_DROPOUT = 0.2


def filled_frames(words: Sequence[str]) -> Iterator[str]:
    """Sentences that between them say every word."""
    chance, short = Random(0), [frame for frame in frames() if len(frame) <= _LONGEST_FRAME]
    unsaid = chance.sample(words, len(words)) + chance.sample(words[:_SAID_TWICE], _SAID_TWICE)
    while unsaid:
        frame, sentence = chance.choice(short), []
        size = max(1, round(_WORDS_PER_FRAME / max(frame.count(BLANK), 1)))
        for word in frame:
            sentence += [unsaid.pop() for _ in unsaid[:size]] if word == BLANK else [word]
        yield " ".join(sentence)


def regress(table: WordTable, sentences: Sequence[Words], targets: Vectors) -> WordTable:
    """Fit a weight for each word and one linear map for all, by alternating least squares.

    `table` has the teacher's own vectors of the words, and `targets` those of the sentences.
    """
    counts, readings = table.counts(sentences), table.vectors - table.vectors.mean(axis=0)
    centre, identity = targets.mean(axis=0), np.eye(readings.shape[1], dtype=np.float32)
    weights = prior = rank_weights(len(readings))
    mapped = readings
    for _ in range(_ROUNDS):
        # Only a sum's direction matters, so each is brought to the typical length.
        lengths = np.linalg.norm(counts @ (weights[:, None] * mapped), axis=1).clip(0.3)
        scaled = diags_array(np.median(lengths) / lengths) @ counts
        sums = scaled @ (weights[:, None] * readings)
        mapping = np.linalg.solve(
            sums.T @ sums + _MAP_RIDGE * identity,
            2 * sums.T @ (targets - centre) + _MAP_RIDGE / 2 * identity,
        )
        mapped = readings @ mapping
        residuals = 2 * (targets - centre) - scaled @ (prior[:, None] * mapped)
        weights = prior + _weight_changes(scaled, mapped, residuals)

    vectors = weights[:, None] * mapped
    axes = principal_axes(unit_rows(vectors), SIZE)
    # The teacher makes too little of small words such as "off" and "again", which decide acts.
    lengths = np.sqrt(np.linalg.norm(vectors @ axes, axis=1, keepdims=True))
    return WordTable(
        table.words, unit_rows(vectors @ axes) * lengths / lengths.mean(), centre, axes
    )


def _weight_changes(counts: csr_array, vectors: Vectors, residuals: Vectors) -> Vectors:
    """Ridge regression of the sentences' `residuals` on their words' vectors."""
    pairs = (counts.T @ counts).tocoo()
    for at in range(0, pairs.nnz, _PIECE):
        piece = slice(at, at + _PIECE)
        pairs.data[piece] *= (vectors[pairs.row[piece]] * vectors[pairs.col[piece]]).sum(axis=1)
    ridge = np.full(len(vectors), _WEIGHT_RIDGE * np.square(vectors).sum(axis=1).mean())
    normal = (pairs + diags_array(ridge)).tocsr()
    pulls = ((counts.T @ residuals) * vectors).sum(axis=1)
    return np.asarray(cg(normal, pulls, M=diags_array(1 / normal.diagonal()))[0], np.float32)


class _Bot(NamedTuple):
    sentences: list[Words]
    labels: Indices  # -1 is out of scope
    typed: int  # how many of the first sentences are its owner's examples


def _read_bot(folder: Path) -> _Bot:
    with (folder / "train.csv").open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["intent"] not in (INFORM, NULL)]
    said = [(read_clause(row["intent"], row["text"]).text, row["intent"]) for row in rows]
    acts = sorted({act for _, act in said})
    said += [(act.replace("_", " "), act) for act in acts]
    typed = len(said)
    for turn in read_caller_turns(folder / "turns.txt"):
        act = turn.act or NULL
        tags = (act, "more") if turn.act else (NULL,)
        text = " ".join(clause.text for clause in turn.clauses if clause.tag in tags)
        if text and not turn.second_act and act in (*acts, NULL):
            said.append((text, act))
    labels = np.array([-1 if act == NULL else acts.index(act) for _, act in said])
    return _Bot([words_of(text) for text, _ in said], labels, typed)


def prototype_gradient(sums: Vectors, labels: Indices, is_example: NDArray[np.bool_]) -> Vectors:
    """The gradient, by each sentence's sum, of the log loss of the nearest-prototype rule.

    The examples make the prototypes, and the other sentences are classified (Snell et al. 2017).
    """

    def through_length(gradient: Vectors, vectors: Vectors) -> Vectors:
        units, lengths = unit_rows(vectors), np.linalg.norm(vectors, axis=1, keepdims=True)
        along = units * (gradient * units).sum(axis=1, keepdims=True)
        return np.asarray((gradient - along) / np.where(lengths > 0, lengths, np.inf))

    units, members = unit_rows(sums), np.eye(labels.max() + 1, dtype=np.float32)[labels[is_example]]
    totals, asked = members.T @ units[is_example], units[~is_example]
    cosines = np.c_[asked @ unit_rows(totals).T, np.full(len(asked), _OUT_OF_SCOPE, np.float32)]
    errors = softmax(_SHARPNESS * cosines, axis=1)
    errors[np.arange(len(asked)), labels[~is_example]] -= 1
    errors = _SHARPNESS * errors[:, :-1]
    gradient = np.empty_like(units)
    gradient[is_example] = members @ through_length(errors.T @ asked, totals)
    gradient[~is_example] = errors @ unit_rows(totals)
    return through_length(gradient, sums)


def fine_tune(table: WordTable, folders: Sequence[Path]) -> WordTable:
    """Move the words that the bots in `folders` have, so that a few examples classify the rest."""
    bots = [_read_bot(folder) for folder in folders]
    counted = [table.counts(bot.sentences) for bot in bots]
    uses = np.sum([counts.sum(axis=0) for counts in counted], axis=0)
    said = np.flatnonzero(uses)
    counted, vectors = [counts[:, said] for counts in counted], table.vectors[said]
    rates, random = _RATE / (3 + np.sqrt(uses[said]))[:, None], np.random.default_rng(0)
    for _ in range(_EPISODES):
        gradient = np.zeros_like(vectors)
        for (_, labels, typed), counts in zip(bots, counted, strict=True):
            shown = counts.copy()
            shown.data *= random.random(shown.nnz) > _DROPOUT
            swapped = random.random(len(labels)) < _SWAPPED
            is_example = ((np.arange(len(labels)) < typed) ^ swapped) & (labels >= 0)
            gradient += shown.T @ prototype_gradient(shown @ vectors, labels, is_example)
        vectors -= rates * gradient
    tuned = table.vectors.copy()
    tuned[said] = vectors
    return replace(table, vectors=tuned)


def build_tables(teacher: Teacher, sources: Path) -> WordTables:
    """`sources` is the folder `models` of the repository."""
    bots = sorted(path.parent for path in sources.glob("bots/*/turns.txt"))
    turns = [
        t.text for path in sorted(sources.glob("turns/*.txt")) for t in read_caller_turns(path)
    ]
    uses = Counter(word for text in turns for word in words_of(text) if word.isalpha())
    spoken = [word for word, count in uses.most_common() if count > 1]
    tokens = [word for word in whole_words(teacher.tokenizer) if word.isascii()]
    listed = [*tokens, *(sources / "vectors" / "words.txt").read_text("utf-8").split()]
    words, texts = list(dict.fromkeys([*spoken, *listed])), [*filled_frames(listed), *turns]
    alone = WordTable(
        words, teacher.encode(words), np.zeros(0, np.float32), np.zeros(0, np.float32)
    )
    general = regress(alone, list(map(words_of, texts)), teacher.encode(texts))
    return WordTables(general, fine_tune(general, bots))


if __name__ == "__main__":
    default, folder = load_teacher(DEFAULT_TEACHER), Path(sys.argv[1])
    assert default is not None
    save_tables(build_tables(default, folder), folder / "dialact_models" / "vectors" / "en.npz")
