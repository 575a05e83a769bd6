"""A model of whole readings: one scorer gives the frame, and mentions give the values."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import field
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.acts import NULL, Item
from dialact.input.turn import Context, Hypothesis, Turn
from dialact.memo import Memo
from dialact.readings.decoding.accounting import account
from dialact.readings.decoding.candidates import Candidate
from dialact.readings.decoding.decoder import Decoded, Decoder, LikelyFrame
from dialact.readings.decoding.frames import Frame
from dialact.readings.decoding.values import Found, ValueModel, read_sentences
from dialact.result import Evidence
from dialact.scorers.acts import ActScorer
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for
from dialact.scorers.frames import FrameScorer
from dialact.scorers.weights import WeightTable
from dialact.slots.kinds import PatternKind
from dialact.slots.masks import Masker
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence
from dialact.slots.spans import SpanWeights

_LEAST_FRAME, _MOST_FRAMES = 0.015, 6
_MISSED_VALUE = 0.03  # the chance that a turn has a value where the span model finds none
_MOST_REMEMBERED = 250_000  # probabilities of frames, for all remembered hypotheses together
_MOST_GAIN = 600.0  # keeps exp finite


class MentionScorer(Scorer, tag="mentions"):
    """Reads every turn in one order, whatever the learner and the kind of input.

    First the frames are scored from the words. Then spans are scored, given the likeliest frame,
    and pooled over the hypotheses. A frame that lists its roles becomes likelier if values were
    found for them. Last, the likely frames and their values are decoded together.
    """

    framer: ActScorer
    frames: tuple[Frame, ...]  # one for each of the framer's outputs, then any for `answers`
    slot_lists: Slots
    spans: SpanWeights | None = None  # None if no turn was labelled with a value
    pooling: WeightTable | None = field(default=None, name="hearing")  # a column for each slot
    # For each slot, the frame of a bare answer to a request for it, such as "Friday". Answers are
    # recognised by their form and not by the framer, which may have no output for this frame.
    answers: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kinds = self.slot_lists.kinds
        answerable = all(0 <= frame < len(self.frames) for frame in self.answers.values())
        if len(self.frames) < len(self.framer.acts) or not answerable:
            raise ValueError("the frames do not match their scorer")
        if sorted({frame.act for frame in self.frames}) != sorted(self.acts):
            raise ValueError("the frames do not match the acts")
        if len({frame.holds is None for frame in self.frames}) > 1:
            raise ValueError("only some frames say which roles they hold")
        if self.spans and any(role.slot not in kinds for role in self.spans.roles):
            raise ValueError("a role has an unknown slot")
        if self.spans and (not self.pooling or self.pooling.outputs != len(kinds)):
            raise ValueError("the weights do not have one column for each slot")

    @cached_property
    def _values(self) -> ValueModel | None:
        if self.spans is None or self.pooling is None:
            return None
        holding = self.frames[0].holds is not None
        return ValueModel(self.slot_lists, self.spans, self.pooling, pools_text=holding)

    @cached_property
    def _holdings(self) -> tuple[Floats, NDArray[np.intp]] | None:
        """The sets of roles that frames hold, as (sets, roles), and each frame's set."""
        if not self.spans or self.frames[0].holds is None:
            return None
        held = [[role in (frame.holds or ()) for role in self.spans.roles] for frame in self.frames]
        sets, set_of = np.unique(held, axis=0, return_inverse=True)
        return sets.astype(float), set_of.ravel()

    @cached_property
    def _takes_values(self) -> Floats:
        return np.array([frame.act != NULL for frame in self.frames], float)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.spans.roles if self.spans else ())

    @cached_property
    def _frames_are_acts(self) -> bool:
        return self.acts == tuple(frame.act for frame in self.frames)

    @cached_property
    def _masker(self) -> Masker:
        return Masker(self.slot_lists)

    @cached_property
    def _act_of(self) -> NDArray[np.intp]:
        position = {act: index for index, act in enumerate(self.acts)}
        return np.array([position[frame.act] for frame in self.frames])

    @cached_property
    def _meanings(self) -> dict[tuple[str, tuple[Item, ...]], int]:
        """A number for each act with its items. Frames that differ only in roles share it."""
        meanings = dict.fromkeys((frame.act, frame.items) for frame in self.frames)
        return {meaning: number for number, meaning in enumerate(meanings)}

    @cached_property
    def _meaning_of(self) -> NDArray[np.intp]:
        return np.array([self._meanings[frame.act, frame.items] for frame in self.frames])

    def _of_words(self, turn: Turn, sentences: Sequence[Sentence]) -> Scores:
        """The frames' probabilities from the words alone, without the evidence of values."""
        masks = isinstance(self.framer, FrameScorer)
        return self.padded(self.framer.score(self._masker.mask(turn, sentences) if masks else turn))

    def _find(self, turn: Turn, sentences: Sequence[Sentence], probs: Floats) -> Found | None:
        if not self._values:
            return None
        frame = probs.argmax()
        if self.frames[frame].act == NULL:
            frame = (probs * self._takes_values).argmax()
            if probs[frame] < _LEAST_FRAME and not self._holdings:
                return None
        return self._values.find(turn, sentences, self.frames[frame])

    def _joint(self, turn: Turn, sentences: Sequence[Sentence]) -> tuple[Scores, Found | None]:
        """The frames' probabilities given the words and the values, and those values."""
        framed = self._of_words(turn, sentences)
        found = self._find(turn, sentences, framed.acts)
        if found and found.pooled and self._holdings and self._values:
            sets, set_of = self._holdings
            gains = sets.dot(self._values.evidence(found))
            if isinstance(self.framer, FrameScorer):
                gains *= self.framer.scales.get(turn.kind, 1.0)
            probs = framed.acts * np.exp(np.minimum(gains, _MOST_GAIN)).take(set_of)
            probs /= np.add.reduce(probs)
            framed = replace(framed, acts=probs)
        return framed, found

    def padded(self, framed: Scores) -> Scores:
        """The framer's scores, with a probability of 0 for each frame that it has no output for."""
        if len(framed.acts) == len(self.frames):
            return framed
        probs = np.zeros(len(self.frames))
        probs[: len(framed.acts)] = framed.acts
        return replace(framed, acts=probs)

    @cached_property
    def frame_acts(self) -> tuple[str, ...]:
        return tuple(frame.act for frame in self.frames)

    def score_frames(self, turn: Turn) -> Scores:
        if not (self._holdings or isinstance(self.framer, FrameScorer)):
            return self._of_words(turn, ())  # no value could change it
        return self._joint(turn, read_sentences(self.slot_lists, turn))[0]

    def score_values(self, turn: Turn, frames: Scores) -> Scores:
        sentences = read_sentences(self.slot_lists, turn)
        return self._decode(turn, sentences, frames, self._find(turn, sentences, frames.acts))[0]

    def asked_slots(self, turn: Turn) -> list[str]:
        """The slots of `answers` that the system has just asked for."""
        asked = [i.slot or "" for i in turn.context.system_act if i.act == "request"]
        return [slot for slot in self.answers if slot.lower() in asked] if asked else []

    def answer_frames(self, turn: Turn) -> Scores | None:
        """The frames' probabilities for a turn that is known only to give values."""
        if not self.answers:
            return None
        probs = np.zeros(len(self.frames))
        probs[self.answers[next(iter(self.asked_slots(turn) or self.answers))]] = 1
        return Scores(probs)

    @cached_property
    def _frame_probs_of(self) -> Memo[str, Floats]:
        def of_text(text: str) -> Floats:
            return self._frame_probs(Turn((Hypothesis(tuple(text.split()), 1.0),)))

        return Memo(of_text, most=_MOST_REMEMBERED // len(self._meanings))

    def frame_probs(self, turn: Turn) -> Floats:
        """Cached, since acceptance calls it on the same short hypotheses again and again."""
        if turn.kind == "text" and turn.context == Context():
            return self._frame_probs_of[" ".join(turn.words)]
        return self._frame_probs(turn)

    def _frame_probs(self, turn: Turn) -> Floats:
        masks = isinstance(self.framer, FrameScorer)
        probs = self._of_words(turn, read_sentences(self.slot_lists, turn) if masks else ()).acts
        return np.bincount(self._meaning_of, probs).astype(np.float64, copy=False)

    def score(self, turn: Turn) -> Scores:
        sentences = read_sentences(self.slot_lists, turn)
        return self._decode(turn, sentences, *self._joint(turn, sentences))[0]

    def _likely(self, probs: Floats, act: int) -> list[int]:
        """The likeliest frame of the act, then the likeliest others."""
        likely: list[int] = (probs >= _LEAST_FRAME).nonzero()[0].tolist()
        if len(likely) == 1 and self._act_of.item(likely[0]) == act:
            return likely
        likely.sort(key=probs.item, reverse=True)
        if not likely or self._act_of.item(likely[0]) != act:
            own = int(np.where(self._act_of == act, probs, -1).argmax())
            likely = [own, *[frame for frame in likely if frame != own]]
        return likely[:_MOST_FRAMES]

    def _weighed(
        self, probs: Floats, found: Found | None
    ) -> tuple[Floats, list[LikelyFrame], list[Candidate]]:
        """The acts' probabilities, and the likely frames with their odds of each candidate."""
        acts = probs if self._frames_are_acts else np.minimum(np.bincount(self._act_of, probs), 1.0)
        likely = self._likely(probs, int(acts.argmax()))
        frames = [LikelyFrame(self.frames[frame], probs.item(frame)) for frame in likely]
        if not (found and self._values):
            return acts, frames, []
        return acts, frames, self._values.weigh(found, [e for e in frames if e.frame.act != NULL])

    def _decode(
        self, turn: Turn, sentences: Sequence[Sentence], framed: Scores, found: Found | None
    ) -> tuple[Scores, Decoded]:
        pooled = found is not None and found.pooled is not None
        acts, frames, candidates = self._weighed(framed.acts, found)
        first = frames[0]
        if not first.frame.whole[2 * pooled] and first.prob < 1:
            # A frame such as `inform` says nothing without a value, so it loses that probability.
            lost = (first.choices.of_none() if first.choices else 1.0) * (1 - _MISSED_VALUE)
            if lost > _LEAST_FRAME:
                probs = framed.acts.copy()
                probs[self.frames.index(first.frame)] *= 1 - lost
                acts, frames, candidates = self._weighed(probs / np.add.reduce(probs), found)
        best = self._decoder.decode(frames, candidates, sentences[0], pooled=pooled)
        scores = Scores(
            acts,
            best.items,
            best.parses,
            best.values_prob,
            None if best.complete else "incomplete",
            self._meanings[best.frame.act, best.frame.items],
            out_of_scope=framed.out_of_scope,
        )
        return account(scores, self.slot_lists, sentences[0], turn, best), best

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        sentences = read_sentences(self.slot_lists, turn)
        framed, found = self._joint(turn, sentences)
        frame = int(np.where(self._act_of == act, framed.acts, -1).argmax())
        if frame >= len(self.framer.acts):
            return ()
        if not isinstance(self.framer, FrameScorer):
            return self.framer.explain(turn, frame)
        of_roles = {}
        if found and self._values:
            names = [role.name for role in self._values.roles]
            of_roles = dict(zip(names, self._values.evidence(found), strict=True))
        return self.framer.explain(self._masker.mask(turn, sentences), frame, of_roles)

    def explain_values(self, turn: Turn, frames: Scores) -> tuple[Evidence, ...]:
        """Each value's log odds against no value."""
        sentences, values = read_sentences(self.slot_lists, turn), self._values
        if not (values and (found := self._find(turn, sentences, frames.acts))):
            return ()
        best = self._decode(turn, sentences, frames, found)[1]
        return tuple(
            evidence_for(str(item), values.factors(found, candidate, best.frame, turn))
            for item, candidate in best.candidates.items()
            if candidate.value is not None
        )

    def feature_sets(self) -> tuple[str, ...]:
        return self.framer.feature_sets()

    def nonzero_weights(self) -> int:
        tables = (self.spans.of_words, self.spans.of_spans, self.pooling) if self.spans else ()
        return self.framer.nonzero_weights() + sum(len(t.values) for t in tables if t)

    def words(self) -> Iterable[str]:
        known = self.spans.known_words if self.spans else ()
        return *self.framer.words(), *self.slot_lists.lexicon.words, *known

    def slots(self) -> dict[str, tuple[str, ...]]:
        return self.slot_lists.public_values()

    def slot_kinds(self) -> dict[str, str]:
        kinds = self.slot_lists.kinds.items()
        return {slot: "pattern" if isinstance(kind, PatternKind) else kind for slot, kind in kinds}
