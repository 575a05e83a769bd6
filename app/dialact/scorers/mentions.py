"""A model of whole readings: one scorer gives the frame, and mentions give the values."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import field
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.acts import NULL, Item
from dialact.features.span_words import Feature, frame_features, prompt_features
from dialact.input.turn import Turn
from dialact.result import Evidence, Verdict
from dialact.scorers.acts import ActScorer
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for
from dialact.scorers.frames import FrameScorer
from dialact.scorers.weights import WeightTable
from dialact.slots.accounting import account
from dialact.slots.hearing import Hearing
from dialact.slots.kinds import PatternKind
from dialact.slots.masks import Masker
from dialact.slots.mentions import Sentence, Slots
from dialact.slots.pooling import Heard, Pool, choices_of
from dialact.slots.readings import Answer, Claim, Composer, Frame, Weighed
from dialact.slots.spans import Singles, SpanModel, SpanWeights

_DEPTH = 10  # hypotheses
_LEAST_HYPOTHESIS = 0.003
_LEAST_FRAME, _MOST_FRAMES = 0.015, 6
_MOST_BIASES = 1_000
_ANY_FRAME = Frame(NULL, holds=())


def read_sentences(slots: Slots, turn: Turn) -> list[Sentence]:
    if len(turn.hypotheses) == 1:
        return [slots.read(turn.hypotheses[0], turn.context)]
    best, *rivals = turn.hypotheses[:_DEPTH]
    likely = [best, *[rival for rival in rivals if rival.prob >= _LEAST_HYPOTHESIS]]
    return [slots.read(hypothesis, turn.context) for hypothesis in likely]


def turn_features(frame: Frame, turn: Turn) -> tuple[Feature, ...]:
    """What the span model is told besides the words: nothing of a frame that waits for values."""
    told = frame_features(frame.act, frame.items) if frame.holds is None else ()
    return *told, *prompt_features(turn.context.system_act)


class ValueModel:
    """The span model and the model of hearing, ready for turns."""

    def __init__(self, slots: Slots, spans: SpanWeights, hearing: WeightTable) -> None:
        self.spans = SpanModel(spans, slots)
        self._pool = Pool(slots, self.spans)
        self.hearing = Hearing(hearing, list(slots.kinds), spans.roles)
        self._biases: dict[tuple[Frame, tuple[Item, ...]], Singles] = {}

    def told(self, frame: Frame, turn: Turn) -> Singles:
        """The span model's bias for a turn. Frames and prompts recur, so it is kept."""
        key = frame, turn.context.system_act
        if (bias := self._biases.get(key)) is None:
            if len(self._biases) >= _MOST_BIASES:
                self._biases.clear()
            bias = self.spans.bias(turn_features(frame, turn)) + self.spans.pairing(frame.act)
            self._biases[key] = bias
        return bias

    def hear(
        self, turn: Turn, sentences: Sequence[Sentence], frame: Frame = _ANY_FRAME
    ) -> list[Heard]:
        heard = self._pool.heard(sentences, self.told(frame, turn), turn)
        if heard:
            self.hearing.weigh(heard, turn)
        return heard

    def read(self, turn: Turn, sentence: Sentence, valued: Sequence[Weighed]) -> list[Claim]:
        """The claims of plain text. Each of `valued` gets its distribution over them."""
        first = self.told(valued[0].frame, turn)
        claims = self._pool.claims(sentence, first, turn)
        if claims:
            valued[0].choices = choices_of(claims, [claim.log_odds for claim in claims])
        for each in valued[1:] if claims else ():
            shift = self.told(each.frame, turn)[0] - first[0]
            each.choices = choices_of(claims, [c.log_odds + shift.item(c.role) for c in claims])
        return claims

    def factors(self, claim: Claim, frame: Frame, turn: Turn) -> Iterator[tuple[str, float, float]]:
        """The (feature, value, weight) factors of the log odds that `read` gave a claim."""
        assert claim.sentence
        place = claim.sentence, claim.start, claim.end, claim.role
        yield from self.spans.factors(*place, turn_features(frame, turn))
        yield (
            "a slot that no example of the act has",
            1.0,
            self.spans.pairing(frame.act).item(claim.role),
        )


class MentionScorer(Scorer, tag="mentions"):
    """Mostly the frame comes first, and the values are read knowing it.

    Frames that say which roles they hold come second instead, and know which values were heard.
    """

    framer: ActScorer
    frames: tuple[Frame, ...]  # one for each of the framer's outputs, then any for `answers`
    slot_lists: Slots
    spans: SpanWeights | None = None  # None if no turn was labelled with a value
    hearing: WeightTable | None = None  # a column for each slot
    # For each slot, the frame of a turn that only answers a request for it. Such a turn is known
    # by its form and not by its topic, so the frame may be one that the framer has no output for.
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
        if self.spans and (not self.hearing or self.hearing.outputs != len(kinds)):
            raise ValueError("the weights do not have one column for each slot")

    @cached_property
    def _values(self) -> ValueModel | None:
        if self.spans is None or self.hearing is None:
            return None
        return ValueModel(self.slot_lists, self.spans, self.hearing)

    @cached_property
    def _composer(self) -> Composer:
        return Composer(self.spans.roles if self.spans else ())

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
        """A number for each frame, which frames that differ only in what they hold share."""
        meanings = dict.fromkeys((frame.act, frame.items) for frame in self.frames)
        return {meaning: number for number, meaning in enumerate(meanings)}

    @cached_property
    def _meaning_of(self) -> NDArray[np.intp]:
        return np.array([self._meanings[frame.act, frame.items] for frame in self.frames])

    def heard_first(self, turn: Turn, sentences: Sequence[Sentence]) -> list[Heard] | None:
        waits = self.frames[0].holds is not None
        return self._values.hear(turn, sentences) if waits and self._values else None

    def _frame(
        self, turn: Turn, sentences: Sequence[Sentence], heard: list[Heard] | None
    ) -> Scores:
        if isinstance(self.framer, FrameScorer):
            evidence = self._values.hearing.evidence(heard) if heard and self._values else None
            return self.padded(self.framer.score(self._masker.mask(turn, sentences), evidence))
        return self.padded(self.framer.score(turn))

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
        if not isinstance(self.framer, FrameScorer):
            return self._frame(turn, (), None)
        sentences = read_sentences(self.slot_lists, turn)
        return self._frame(turn, sentences, self.heard_first(turn, sentences))

    def score_values(self, turn: Turn, frames: Scores) -> Scores:
        sentences = read_sentences(self.slot_lists, turn)
        return self.decode(turn, sentences, self.heard_first(turn, sentences), frames)[0]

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

    def frame_probs(self, turn: Turn) -> Floats:
        masks = isinstance(self.framer, FrameScorer)
        probs = self._frame(turn, read_sentences(self.slot_lists, turn) if masks else (), None).acts
        return np.bincount(self._meaning_of, probs).astype(np.float64, copy=False)

    def score(self, turn: Turn) -> Scores:
        sentences = read_sentences(self.slot_lists, turn)
        heard = self.heard_first(turn, sentences)
        return self.decode(turn, sentences, heard, self._frame(turn, sentences, heard))[0]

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

    def decode(
        self, turn: Turn, sentences: Sequence[Sentence], heard: list[Heard] | None, framed: Scores
    ) -> tuple[Scores, Answer, list[Heard] | None]:
        """From the probability of each frame to the answer, and what it rests on."""
        probs = framed.acts
        acts = probs if self._frames_are_acts else np.minimum(np.bincount(self._act_of, probs), 1.0)
        likely = self._likely(probs, int(acts.argmax()))
        weighed = [Weighed(self.frames[frame], probs.item(frame)) for frame in likely]
        valued = [each for each in weighed if each.frame.act != NULL]
        claims: list[Claim] = []
        if (values := self._values) and valued:
            if heard is None and turn.kind != "text":
                heard = values.hear(turn, sentences, valued[0].frame)
            if heard is None:
                claims = values.read(turn, sentences[0], valued)
            elif heard:
                claims = values.hearing.claims(heard, valued)
        found = self._composer.answer(weighed, claims, sentences[0], pooled=heard is not None)
        meaning = self._meanings[found.frame.act, found.frame.items]
        refusal: Verdict | None = None if found.complete else "incomplete"
        scores = Scores(acts, found.items, found.parses, found.values_prob, refusal, meaning)
        scores = replace(scores, out_of_scope=framed.out_of_scope)
        return account(scores, self.slot_lists, sentences[0], turn, found), found, heard

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        sentences, values = read_sentences(self.slot_lists, turn), self._values
        heard = self.heard_first(turn, sentences)
        probs = self._frame(turn, sentences, heard).acts
        frame = int(np.where(self._act_of == act, probs, -1).argmax())
        if frame >= len(self.framer.acts):
            return ()
        if not isinstance(self.framer, FrameScorer):
            return self.framer.explain(turn, frame)
        told = values.hearing.evidence(heard) if heard and values else None
        return self.framer.explain(self._masker.mask(turn, sentences), frame, told)

    def explain_values(self, turn: Turn, frames: Scores) -> tuple[Evidence, ...]:
        """Each value's log odds against no value."""
        sentences, values = read_sentences(self.slot_lists, turn), self._values
        _, found, heard = self.decode(turn, sentences, self.heard_first(turn, sentences), frames)
        evidence = []
        for item, claim in found.claims.items() if values else ():
            assert values
            if heard:
                factors = values.hearing.factors(heard, claim, found.frame, turn)
            else:
                factors = values.factors(claim, found.frame, turn)
            if claim.value is not None:
                evidence.append(evidence_for(str(item), factors))
        return tuple(evidence)

    def feature_sets(self) -> tuple[str, ...]:
        return self.framer.feature_sets()

    def nonzero_weights(self) -> int:
        tables = (self.spans.of_words, self.spans.of_spans, self.hearing) if self.spans else ()
        return self.framer.nonzero_weights() + sum(len(t.values) for t in tables if t)

    def words(self) -> Iterable[str]:
        known = self.spans.known_words if self.spans else ()
        return *self.framer.words(), *self.slot_lists.lexicon.words, *known

    def slots(self) -> dict[str, tuple[str, ...]]:
        return self.slot_lists.public_values()

    def slot_kinds(self) -> dict[str, str]:
        kinds = self.slot_lists.kinds.items()
        return {slot: "pattern" if isinstance(kind, PatternKind) else kind for slot, kind in kinds}
