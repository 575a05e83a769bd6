"""Weighs what each hypothesis would mean against the recogniser's scores for its values.

This small log-linear model gives each pooled value its log odds against no value.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.features.hypotheses import word_counts
from dialact.features.span_words import Feature, frame_features
from dialact.features.vocabulary import ROOT, Tally, Vocabulary
from dialact.input.turn import Turn
from dialact.readings.decoding.candidates import Candidate, PooledValue
from dialact.readings.decoding.frames import Frame
from dialact.scorers.weights import WeightTable
from dialact.slots.roles import Role

BELIEF = ("belief", "log odds against no value")
BELIEF_SCALE = 4.0  # brings it to the size of the other features
VALUE, VALUE_WORDS = "value", "value with"  # the features of these sets start with the value
_HELD, _LACKED = ("frame", "holds its slot"), ("frame", "lacks its slot")
_WORDS_DEPTH = 5
_EPSILON = 1e-3
_LEAST_SHARE = 0.02  # of a value's belief, that any of its roles has

Counts = tuple[NDArray[np.intp], NDArray[np.float64]]


def _step(posterior: float) -> str:
    """A posterior as one of a few steps: even ones near 1, then one for each factor of e."""
    if posterior > 0.37:
        return ">0.95" if posterior > 0.95 else ">0.7" if posterior > 0.7 else ">0.37"
    return f"<e-{int(-math.log(max(posterior, _EPSILON**2)))}"


def _as_arrays(counts: dict[int, float]) -> Counts:
    size = len(counts)
    return np.fromiter(counts, np.intp, size), np.fromiter(counts.values(), np.float64, size)


def value_features(
    pooled: Sequence[PooledValue], turn: Turn, vocabulary: Vocabulary
) -> Iterator[Counts]:
    """For each pooled value, the evidence that it was meant."""
    kind, counted = turn.kind, word_counts(turn.hypotheses[:_WORDS_DEPTH]) if pooled else {}
    words = {word: math.sqrt(count) for word, count in counted.items()}
    first_group: dict[str, int] = {}
    unfilled = [1.0] * len(pooled)  # for each group, the belief that it holds no value
    for entry in pooled:
        unfilled[entry.group] = max(unfilled[entry.group] - entry.belief, 0.0)
    for entry in pooled:
        counts: dict[int, float] = {}
        tally = Tally(vocabulary.children, ROOT, counts)
        add, value, belief = tally.add, entry.candidate.value, entry.belief
        for path, against in (BELIEF, unfilled[entry.group]), (("belief", "log odds"), 1 - belief):
            add(path, math.log((belief + _EPSILON) / (against + _EPSILON)) / BELIEF_SCALE)
        if first_group.setdefault(entry.slot, entry.group) != entry.group:
            add(("belief", "a further value of its slot", kind))
        if entry.in_list:
            # That free text was heard says nothing of whether it is a value.
            is_free = not (entry.listed or entry.candidate.resolved)
            add(("in list", "posterior"), belief**2 if is_free else math.sqrt(entry.in_list))
            add(("in list", kind, _step(entry.in_list)))
            add(("in context", _step(belief / entry.in_list) if entry.read else "unread"))
        if entry.in_network:
            add(("in network", "posterior"), math.sqrt(entry.in_network))
        if kind == "network":
            add(("in network", "listed" if entry.in_list else "alone", _step(entry.in_network)))
        for item in turn.context.system_act:
            if item.slot == entry.slot:
                same = item.value == (value or "").lower()
                add(("prompted", item.act, "this value" if same else "its slot"))
        if entry.listed and value:
            add((VALUE, value, entry.slot))
            if (any_value := tally.below(VALUE_WORDS)) and (own := any_value.below(value)):
                own.add_each(words)
        yield _as_arrays(counts)


def frame_paths(frame: Frame, slot: str, *, strongest: bool) -> list[Feature]:
    """The features of a frame, for the likeliest value or for another."""
    if frame.holds is not None:
        return [_HELD if any(role.slot == slot for role in frame.holds) else _LACKED]
    paths = frame_features(frame.act, frame.items)
    return paths + [("strongest", *path) for path in paths] if strongest else paths


def count_paths(paths: Sequence[Feature], vocabulary: Vocabulary) -> Counts:
    counts: dict[int, float] = {}
    for path in paths:
        Tally(vocabulary.children, ROOT, counts).add(path)
    return _as_arrays(counts)


class PoolingModel:
    def __init__(self, table: WeightTable, slots: Sequence[str], roles: Sequence[Role]) -> None:
        self._table, self._roles = table, roles
        self._column = {slot: column for column, slot in enumerate(slots)}
        self._roles_of = {s: [n for n, role in enumerate(roles) if role.slot == s] for s in slots}
        self._held, self._lacked = (self._sums([path]) for path in (_HELD, _LACKED))
        self._shifts: dict[tuple[Frame, bool], list[float]] = {}

    def _sums(self, paths: Sequence[Feature]) -> list[float]:
        sums: list[float] = self._table.sums(*count_paths(paths, self._table.vocabulary)).tolist()
        return sums

    def weigh(self, pooled: Sequence[PooledValue], turn: Turn) -> None:
        """Give each value its log odds, apart from what a frame adds, and its roles' shares."""
        evidence = value_features(pooled, turn, self._table.vocabulary)
        for entry, found in zip(pooled, evidence, strict=True):
            entry.log_odds = self._table.sums(*found).item(self._column[entry.slot])
            meant, roles = entry.meant or {entry.candidate.role: 1.0}, self._roles_of[entry.slot]
            scale = (1 - _LEAST_SHARE) / (sum(meant.values()) or 1.0)
            entry.shares = {r: meant.get(r, 0.0) * scale + _LEAST_SHARE / len(roles) for r in roles}

    def evidence(self, pooled: Sequence[PooledValue]) -> list[float]:
        """What each role adds to a frame that holds it: the log-sum of its values' odds."""
        odds = [0.0] * len(self._roles)
        for entry in pooled:
            own = math.exp(min(entry.log_odds + self._held[self._column[entry.slot]], 50.0))
            for role, share in entry.shares.items():
                odds[role] += own * share
        return [*map(math.log1p, odds)]

    def shift(self, frame: Frame, entry: PooledValue, role: int) -> float:
        """What a frame, and a role within it, add to a value's log odds."""
        column, roles, share = self._column[entry.slot], self._roles, entry.shares[role]
        if frame.holds is None:
            if (shifts := self._shifts.get((frame, entry.strongest))) is None:
                paths = frame_paths(frame, entry.slot, strongest=entry.strongest)
                shifts = self._shifts[frame, entry.strongest] = self._sums(paths)
            return shifts[column] + math.log(share)
        if roles[role] not in frame.holds:
            return self._lacked[column] + math.log(share)
        held = sum([each for other, each in entry.shares.items() if roles[other] in frame.holds])
        return self._held[column] + math.log(share / held)

    def candidates(self, pooled: Sequence[PooledValue], frames: Sequence[Frame]) -> list[Candidate]:
        """Each value in each role that it may well have, with rival values side by side."""
        held = {role for frame in frames for role in frame.holds or ()}
        return [
            replace(entry.candidate, role=role, log_odds=entry.log_odds, pooled=entry)
            for entry in sorted(pooled, key=lambda entry: entry.group)
            for role, share in entry.shares.items()
            if share > _LEAST_SHARE * 2 or self._roles[role] in held
        ]

    def factors(
        self, pooled: Sequence[PooledValue], candidate: Candidate, frame: Frame, turn: Turn
    ) -> Iterator[tuple[str, float, float]]:
        """The (feature, value, weight) factors of a candidate's log odds."""
        evidence = value_features(pooled, turn, self._table.vocabulary)
        for entry, found in zip(pooled, evidence, strict=True):
            if entry is candidate.pooled:
                yield from self._table.factors(*found, self._column[entry.slot])
                yield "the rest of the reading", 1.0, self.shift(frame, entry, candidate.role)
