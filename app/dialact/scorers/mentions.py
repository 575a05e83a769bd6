"""A model of whole readings: one scorer gives the frame, and mentions give the values."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from dialact.acts import NULL
from dialact.features.span_words import Path, frame_features, prompt_features
from dialact.features.vocabulary import ROOT, Tally
from dialact.input.turn import Turn
from dialact.result import Evidence
from dialact.scorers.acts import ActScorer
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for
from dialact.scorers.frames import FrameScorer
from dialact.scorers.weights import WeightTable
from dialact.slots.choices import Choices
from dialact.slots.kinds import PatternKind
from dialact.slots.masks import Masker
from dialact.slots.mentions import Sentence, Slots
from dialact.slots.pooling import (
    STRONGEST,
    Claim,
    Heard,
    Pool,
    choices_of,
    hearing_features,
)
from dialact.slots.readings import LEAST_PARSE, Answer, Frame, Weighed, answer
from dialact.slots.spans import SpanModel, SpanWeights

_DEPTH = 10  # hypotheses
_LEAST_HYPOTHESIS = 0.003
_MOST_FRAMES = 4
_LEAST_LOG_ODDS = -9.0


def read_sentences(slots: Slots, turn: Turn) -> list[Sentence]:
    best, *rivals = turn.hypotheses[:_DEPTH]
    return [slots.read(best), *[slots.read(h) for h in rivals if h.prob >= _LEAST_HYPOTHESIS]]


def turn_features(frame: Frame, turn: Turn) -> tuple[Path, ...]:
    """What the span model is told of a turn besides its words."""
    told = frame_features(frame.act, frame.items) if frame.act != NULL else ()
    return *told, *prompt_features(turn.context.system_act)


def hearing_paths(frame: Frame, *, strongest: bool) -> list[Path]:
    """What the pooling model is told of a frame, for the likeliest value or for another."""
    paths = frame_features(frame.act, frame.items)
    return paths + [(STRONGEST, *path) for path in paths] if strongest else paths


class MentionScorer(Scorer, tag="mentions"):
    framer: ActScorer
    frames: tuple[Frame, ...]  # one for each of the framer's outputs
    slot_lists: Slots
    spans: SpanWeights | None = None  # None if no turn was labelled with a value
    hearing: WeightTable | None = None  # a column for each slot

    def __post_init__(self) -> None:
        if len(self.frames) != len(self.framer.acts):
            raise ValueError("the frames do not match their scorer")
        if {frame.act for frame in self.frames} != set(self.acts) or len({*self.acts}) < len(
            self.acts
        ):
            raise ValueError("the frames do not match the acts")
        kinds = self.slot_lists.kinds
        if self.spans and any(role.slot not in kinds for role in self.spans.roles):
            raise ValueError("a role has an unknown slot")
        if self.spans and (not self.hearing or self.hearing.outputs != len(kinds)):
            raise ValueError("the weights do not have one column for each slot")

    @cached_property
    def _model(self) -> SpanModel | None:
        return SpanModel(self.spans, self.slot_lists) if self.spans else None

    @cached_property
    def _pool(self) -> Pool:
        assert self._model
        return Pool(self.slot_lists, self._model)

    @cached_property
    def _masker(self) -> Masker | None:
        return Masker(self.slot_lists) if isinstance(self.framer, FrameScorer) else None

    @cached_property
    def _act_of(self) -> "np.ndarray[tuple[int], np.dtype[np.intp]]":
        position = {act: index for index, act in enumerate(self.acts)}
        return np.array([position[frame.act] for frame in self.frames])

    @cached_property
    def _column(self) -> dict[str, int]:
        return {slot: column for column, slot in enumerate(self.slot_lists.kinds)}

    @cached_property
    def _hearing_shifts(self) -> dict[tuple[Frame, bool], list[float]]:
        return {}

    def _framed(self, turn: Turn, sentences: Sequence[Sentence]) -> Turn:
        return self._masker.mask(turn, sentences) if self._masker else turn

    def frame_probs(self, turn: Turn) -> Floats:
        sentences = read_sentences(self.slot_lists, turn) if self._masker else ()
        return self.framer.score(self._framed(turn, sentences)).acts

    def score(self, turn: Turn) -> Scores:
        sentences = read_sentences(self.slot_lists, turn)
        return self.decode(turn, sentences, self.framer.score(self._framed(turn, sentences)).acts)[
            0
        ]

    def decode(
        self, turn: Turn, sentences: Sequence[Sentence], probs: Floats
    ) -> tuple[Scores, Answer, Frame, list[Heard]]:
        """From the probability of each frame to the answer, and what it rests on."""
        act_of = self._act_of
        acts = np.minimum(np.bincount(act_of, probs), 1.0)
        act = int(acts.argmax())
        likely = (probs >= LEAST_PARSE).nonzero()[0].tolist()
        if len(likely) != 1 or act_of.item(likely[0]) != act:
            own = int((probs * (act_of == act)).argmax())
            likely = sorted({*likely} - {own}, key=probs.item, reverse=True)[: _MOST_FRAMES - 1]
            likely.insert(0, own)
        weighed = [Weighed(self.frames[frame], probs.item(frame), None) for frame in likely]
        valued = [each for each in weighed if each.frame.act != NULL]
        pooled = turn.kind != "text"
        claims: list[Claim] = []
        heard: list[Heard] = []
        if self._model and valued:
            if pooled:
                claims, heard = self._weigh_pooled(turn, sentences, valued)
            else:
                claims = self._weigh_text(turn, sentences[0], valued)
        roles = self.spans.roles if self.spans else ()
        found = answer(weighed, self.acts[act], claims, roles, sentences[0], pooled=pooled)
        scores = Scores(
            acts, found.items, found.parses, found.values_prob, found.complete, likely[0]
        )
        return scores, found, weighed[0].frame, heard

    def _weigh_text(self, turn: Turn, sentence: Sentence, valued: list[Weighed]) -> list[Claim]:
        assert self._model
        first = self._model.kept_row(turn_features(valued[0].frame, turn))
        claims = self._pool.claims(sentence, first, turn)
        if claims:
            valued[0].choices = choices_of(claims, [claim.log_odds for claim in claims])
        for each in valued[1:] if claims else ():
            shift = self._model.kept_row(turn_features(each.frame, turn)) - first
            each.choices = choices_of(claims, [c.log_odds + shift.item(c.role) for c in claims])
        return claims

    def _weigh_pooled(
        self, turn: Turn, sentences: Sequence[Sentence], valued: list[Weighed]
    ) -> tuple[list[Claim], list[Heard]]:
        assert self._model and self.hearing
        heard = self._pool.heard(
            sentences, self._model.kept_row(turn_features(valued[0].frame, turn)), turn
        )
        options = []
        evidence = hearing_features(heard, turn, self.hearing.vocabulary)
        for entry, found in zip(heard, evidence, strict=True):
            column = self._column[entry.slot]
            log_odds = self.hearing.scores(*found).item(column)
            for role, share in entry.role_shares() if log_odds > _LEAST_LOG_ODDS else ():
                claim = replace(entry.claim, role=role, log_odds=log_odds + math.log(share))
                options.append((entry.group, claim, column, entry is heard[0]))
        options.sort(key=lambda option: option[0])
        groups = [group for group, *_ in options]
        for each in valued if options else ():
            log_odds_of_each = [
                claim.log_odds + self._hearing_shift(each.frame, strongest)[column]
                for _, claim, column, strongest in options
            ]
            each.choices = Choices(groups, [group + 1 for group in groups], log_odds_of_each)
        return [claim for _, claim, *_ in options], heard

    def _frame_nodes(
        self, frame: Frame, strongest: bool
    ) -> "np.ndarray[tuple[int], np.dtype[np.intp]]":
        assert self.hearing
        counts: dict[int, float] = {}
        for path in hearing_paths(frame, strongest=strongest):
            Tally(self.hearing.vocabulary.children, ROOT, counts).add(path)
        return np.fromiter(counts, np.intp, len(counts))

    def _hearing_shift(self, frame: Frame, strongest: bool) -> list[float]:
        if (shift := self._hearing_shifts.get((frame, strongest))) is None:
            assert self.hearing
            nodes = self._frame_nodes(frame, strongest)
            shift = self.hearing.scores(nodes, np.ones(len(nodes))).tolist()
            self._hearing_shifts[frame, strongest] = shift
        return shift

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        """The evidence for the frame, then for each value: its log odds against no value."""
        sentences = read_sentences(self.slot_lists, turn)
        framed = self._framed(turn, sentences)
        scores, found, frame, heard = self.decode(turn, sentences, self.framer.score(framed).acts)
        evidence = [*self.framer.explain(framed, scores.frame or 0)]
        for item, claim in found.claims.items():
            if heard:
                factors = self._pooled_factors(turn, frame, heard, claim)
            else:
                assert self._model and claim.sentence
                place = claim.start, claim.end, claim.role
                factors = self._model.factors(claim.sentence, *place, turn_features(frame, turn))
            evidence.append(evidence_for(str(item), factors))
        return tuple(evidence)

    def _pooled_factors(
        self, turn: Turn, frame: Frame, heard: list[Heard], claim: Claim
    ) -> Iterable[tuple[str, float, float]]:
        assert self.hearing and self.spans
        slot = self.spans.roles[claim.role].slot
        evidence = hearing_features(heard, turn, self.hearing.vocabulary)
        for entry, found in zip(heard, evidence, strict=True):
            if (entry.slot, entry.claim.value) == (slot, claim.value):
                nodes = self._frame_nodes(frame, entry is heard[0])
                yield from self.hearing.factors(*found, self._column[slot])
                yield from self.hearing.factors(nodes, np.ones(len(nodes)), self._column[slot])
                yield "this role", 1.0, math.log(dict(entry.role_shares())[claim.role])
                return

    def feature_sets(self) -> tuple[str, ...]:
        return self.framer.feature_sets()

    def nonzero_weights(self) -> int:
        tables = (self.spans.of_words, self.spans.of_spans, self.hearing) if self.spans else ()
        return self.framer.nonzero_weights() + sum(len(t.values) for t in tables if t)

    def words(self) -> Iterable[str]:
        return *self.framer.words(), *self.slot_lists.lexicon.words

    def slots(self) -> dict[str, tuple[str, ...]]:
        """An open slot's values came from callers, and stay private."""
        kinds = self.slot_lists.kinds
        values: dict[str, list[str]] = {slot: [] for slot in kinds}
        for entry in self.slot_lists.values:
            if kinds[entry.slot] == "list":
                values[entry.slot].append(entry.value)
        return {slot: tuple(listed) for slot, listed in values.items()}

    def slot_kinds(self) -> dict[str, str]:
        kinds = self.slot_lists.kinds.items()
        return {slot: "pattern" if isinstance(kind, PatternKind) else kind for slot, kind in kinds}
