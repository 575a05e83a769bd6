"""Finds the values that a turn may hold, and weighs them under each likely frame."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from dialact.acts import Item
from dialact.features.span_words import Feature, frame_features, prompt_features
from dialact.input.turn import Turn
from dialact.readings.decoding.candidates import Candidate, PooledValue, choices_of
from dialact.readings.decoding.decoder import LikelyFrame
from dialact.readings.decoding.frames import Frame
from dialact.readings.decoding.pooling import Pool
from dialact.readings.decoding.pooling_model import PoolingModel
from dialact.scorers.weights import WeightTable
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence
from dialact.slots.spans import Bias, SpanModel, SpanWeights

_DEPTH = 10  # hypotheses
_LEAST_HYPOTHESIS = 0.01
_MOST_BIASES = 1_000


def read_sentences(slots: Slots, turn: Turn) -> list[Sentence]:
    if len(turn.hypotheses) == 1:
        return [slots.read(turn.hypotheses[0], turn.context)]
    best, *rivals = turn.hypotheses[:_DEPTH]
    likely = [best, *[rival for rival in rivals if rival.prob >= _LEAST_HYPOTHESIS]]
    return [slots.read(hypothesis, turn.context) for hypothesis in likely]


def turn_features(frame: Frame, turn: Turn) -> tuple[Feature, ...]:
    """What the span model knows besides the words.

    A frame that lists its roles is left out, as the values are evidence for it.
    """
    of_frame = frame_features(frame.act, frame.items) if frame.holds is None else ()
    return *of_frame, *prompt_features(turn.context.system_act)


class Found(Struct, gc=False):
    """The values that a turn may hold, before its frame is settled."""

    frame: Frame  # under which the spans were scored
    candidates: list[Candidate]  # of a lone hypothesis that needs no pooling
    pooled: list[PooledValue] | None = None  # otherwise


class ValueModel:
    """The span model and the pooling model, ready for turns."""

    def __init__(
        self, slots: Slots, spans: SpanWeights, pooling: WeightTable, *, pools_text: bool
    ) -> None:
        """`pools_text` is for a pooling model that was also fitted on lone hypotheses."""
        self._spans, self._pools_text = SpanModel(spans, slots), pools_text
        self.roles = spans.roles
        self._pool = Pool(slots, self._spans)
        self._pooling = PoolingModel(pooling, list(slots.kinds), spans.roles)
        self._biases: dict[tuple[Frame, tuple[Item, ...]], Bias] = {}
        self._frame_rows: dict[Frame, list[float]] = {}

    def _bias(self, frame: Frame, turn: Turn) -> Bias:
        """Cached, since the same frames and prompts recur."""
        key = frame, turn.context.system_act
        if (bias := self._biases.get(key)) is None:
            if len(self._biases) >= _MOST_BIASES:
                self._biases.clear()
            bias = self._biases[key] = self._spans.bias(turn_features(frame, turn), frame.act)
        return bias

    def _frame_row(self, frame: Frame) -> list[float]:
        """What a frame adds to the score of any span in each role."""
        if (row := self._frame_rows.get(frame)) is None:
            features = frame_features(frame.act, frame.items)
            row = self._frame_rows[frame] = self._spans.row(features, frame.act).tolist()
        return row

    def find(self, turn: Turn, sentences: Sequence[Sentence], frame: Frame) -> Found:
        """Score each hypothesis's spans, and pool them over the hypotheses."""
        bias = self._bias(frame, turn)
        if turn.kind == "text" and not self._pools_text:
            return Found(frame, self._pool.candidates(sentences[0], bias, turn))
        if pooled := self._pool.pool(sentences, bias, turn):
            self._pooling.weigh(pooled, turn)
        return Found(frame, [], pooled)

    def evidence(self, found: Found) -> list[float]:
        """For each role, what the values add to the score of a frame that holds it."""
        return self._pooling.evidence(found.pooled or ())

    def weigh(self, found: Found, valued: Sequence[LikelyFrame]) -> list[Candidate]:
        """The turn's candidates. Each of `valued` gets its own distribution over them."""
        candidates = found.candidates
        if found.pooled:
            candidates = self._pooling.candidates(found.pooled, [each.frame for each in valued])
        for each in valued if candidates else ():
            frame, shift = each.frame, self._pooling.shift
            log_odds = [
                c.log_odds + shift(frame, c.pooled, c.role) if c.pooled else c.log_odds
                for c in candidates
            ]
            if (row := self._frame_row(frame)) != (first := self._frame_row(found.frame)):
                for place, candidate in enumerate(candidates):
                    log_odds[place] += row[candidate.role] - first[candidate.role]
            each.choices = choices_of(candidates, log_odds)
        return candidates

    def factors(
        self, found: Found, candidate: Candidate, frame: Frame, turn: Turn
    ) -> Iterator[tuple[str, float, float]]:
        """The (feature, value, weight) factors of a candidate's log odds in a frame."""
        if found.pooled:
            yield from self._pooling.factors(found.pooled, candidate, frame, turn)
            shift = (
                self._frame_row(frame)[candidate.role]
                - self._frame_row(found.frame)[candidate.role]
            )
            yield "its act", 1.0, shift
        elif candidate.sentence:
            place = candidate.sentence, candidate.start, candidate.end, candidate.role
            yield from self._spans.factors(*place, turn_features(frame, turn))
            penalty = self._spans.row((), frame.act).item(candidate.role)
            yield "a slot that no example of the act has", 1.0, penalty
