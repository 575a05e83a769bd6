"""The public entry point: a loaded model that answers turns."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

from dialact.acceptance import Answer, Judge
from dialact.acts import NULL
from dialact.artifact import Artifact, locate, read_file, unpack
from dialact.errors import GrammarError, ModelError
from dialact.input.intake import turn_of
from dialact.input.recognisers import Payload, read_recogniser
from dialact.input.request import Request, convert
from dialact.input.spellings import Spellings
from dialact.input.turn import Turn
from dialact.readings.reader import Reader
from dialact.result import (
    Evidence,
    Explanation,
    ModelCard,
    ModelId,
    Result,
    Skipped,
    WeightedText,
)
from dialact.rules import Rules
from dialact.scorers import Scores
from dialact.slots.caller_values import check_slots


def context_names(turn: Turn) -> list[str]:
    """Names for the turn's context: each system act without its value, and each other key."""
    context = turn.context
    names = [f"{item.act}({item.slot or ''})" for item in context.system_act]
    if context.previous_words is not None:
        names.append("previous_text")
    if context.speaker_changed is not None:
        names.append("speaker_changed")
    if context.duration is not None:
        names.append("duration")
    if context.pause is not None:
        names.append("pause")
    return names


class Classifier:
    """A model with its rules and thresholds. It never changes, so threads can share it."""

    def __init__(self, artifact: Artifact, version: str, *, threshold: float | None = None) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise ModelError(f"the threshold is a probability from 0 to 1, not {threshold}")
        self.model = ModelId(artifact.name, version)
        self.rasa_settings = artifact.rasa
        self._artifact = artifact
        self._scorer = artifact.scorer
        self._spellings = Spellings(artifact.spellings)
        self._known_words = frozenset(artifact.known_words)
        if self._scorer:
            self._known_words = self._known_words.union(self._scorer.words())
        self._known_context = frozenset(artifact.known_context)
        rules = Rules(artifact.grammar) if artifact.grammar else None
        # The scorer's acts come first, so that they keep their positions.
        self._reader = (
            Reader(self._scorer, artifact.speech, artifact.polarity) if self._scorer else None
        )
        self.acts = self._reader.acts if self._reader else ()
        if rules:
            self.acts += tuple(sorted({NULL, *rules.acts} - {*self.acts}))
        if artifact.sentences:
            self.acts += tuple(sorted({*artifact.sentences.acts} - {*self.acts}))
        self._judge = Judge(
            self.acts,
            artifact.thresholds if threshold is None else artifact.thresholds.overridden(threshold),
            artifact.certainty,
            self._known_words,
            self._scorer,
            rules,
            artifact.sentences,
            artifact.polarity,
        )
        self.classify(text="warm up")  # builds the lazy tables now, not on the first request

    @classmethod
    def load(cls, model: str | os.PathLike[str], *, threshold: float | None = None) -> Self:
        """Load a bundled model by name, or a file. `threshold` replaces the model's own."""
        path = locate(model)
        return cls.from_bytes(read_file(path), threshold=threshold, origin=str(path))

    @classmethod
    def from_bytes(
        cls, data: bytes, *, threshold: float | None = None, origin: str = "the model"
    ) -> Self:
        """Load the contents of a `.dialact` file. `origin` names it in errors."""
        try:
            return cls(*unpack(data), threshold=threshold)
        except (ModelError, GrammarError) as error:
            raise ModelError(f"cannot load {origin}: {error}") from None

    @property
    def card(self) -> ModelCard:
        artifact, scorer = self._artifact, self._scorer
        return ModelCard(
            name=self.model.name,
            version=self.model.version,
            format=artifact.format,
            kind=str(scorer.__struct_config__.tag) if scorer else "rules",
            acts=self.acts,
            slots=scorer.slots() if scorer else {},
            slot_kinds=scorer.slot_kinds() if scorer else {},
            context=artifact.known_context,
            features=scorer.feature_sets() if scorer else (),
            nonzero_weights=scorer.nonzero_weights() if scorer else 0,
            has_grammar=bool(artifact.grammar),
            thresholds=self._judge.thresholds.listed(),
            examples=artifact.examples,
            provenance=artifact.provenance,
        )

    def classify(
        self,
        text: str | None = None,
        *,
        nbest: Sequence[str | Mapping[str, Any]] | None = None,
        cnet: Sequence[Sequence[Mapping[str, Any]]] | None = None,
        context: Mapping[str, Any] | None = None,
        confidence: float | None = None,
        final: bool = True,
        explain: bool = False,
    ) -> Result:
        """Classify one turn. The arguments are the keys of a `/classify` request."""
        heard = {"text": text, "nbest": nbest, "cnet": cnet, "confidence": confidence}
        request = convert(heard | {"context": context, "final": final}, Request)
        return self.classify_turn(turn_of(request), explain=explain)

    def classify_asr(
        self,
        engine: str,
        payload: Payload,
        *,
        system_act: str | None = None,
        now: str | None = None,
        explain: bool = False,
    ) -> Result:
        """Classify a recogniser's own JSON, as text or parsed. `engine` is one of `ENGINES`."""
        return self.classify_turn(
            read_recogniser(engine, payload, system_act, now), explain=explain
        )

    def classify_turn(self, turn: Turn, *, explain: bool = False) -> Result:
        """Classify a turn that is already validated."""
        if turn.context.values:
            check_slots(turn.context.values, self._scorer.slot_kinds() if self._scorer else ())
        return self.result_of(*self.read(turn), explain=explain)

    def read(self, turn: Turn) -> tuple[Turn, Scores | None]:
        """Run the stages before acceptance. Returns the respelled turn and its scores."""
        turn = self._spellings.apply(turn)
        return turn, self._reader.read(turn) if self._reader else None

    def result_of(self, turn: Turn, scores: Scores | None, *, explain: bool = False) -> Result:
        """Decide whether to accept what `read` returned, and build the result."""
        answer = self._judge.answer(turn, scores)
        return Result(
            answer.acts[0],
            answer.acts,
            answer.ranking[0].prob,
            answer.verdict == "accepted",
            answer.certainty,
            answer.verdict,
            answer.problem,
            answer.source,
            answer.ranking,
            answer.items,
            answer.parses,
            " ".join(turn.words),
            self.model,
            self._explain(turn, answer) if explain else None,
        )

    def certainty_features(self, turn: Turn) -> dict[str, float] | None:
        """The features from which the turn's certainty is computed.

        None if a hard refusal, a grammar rule or a training sentence's label decides instead.
        """
        return self._judge.answer(*self.read(turn)).features

    def _explain(self, turn: Turn, answer: Answer) -> Explanation:
        evidence: tuple[Evidence, ...] = ()
        skipped: tuple[Skipped, ...] = ()
        if self._reader and answer.source == "model":
            evidence, skipped = self._reader.explain(turn)
        network = None
        if turn.network is not None:
            network = tuple(
                tuple(WeightedText(word, prob) for prob, word in bin_.arcs) for bin_ in turn.network
            )
        return Explanation(
            verdict=answer.verdict,
            evidence=evidence,
            rule_parse=answer.rule_parse,
            unknown_words=tuple(self.unknown_words(turn.words)),
            unknown_context=tuple(self.unknown_context(turn)),
            sent=turn.hypotheses[0].said(),
            skipped=skipped,
            hypotheses=tuple(WeightedText(" ".join(h.words), h.prob) for h in turn.hypotheses),
            network=network,
        )

    def unknown_words(self, words: Sequence[str]) -> list[str]:
        """The words that the model has never seen. `words` are normalised, as in `Result.text`."""
        return [word for word in words if word not in self._known_words]

    def unknown_context(self, turn: Turn) -> list[str]:
        """The parts of the context that the model has never seen, and so ignores."""
        return [name for name in context_names(turn) if name not in self._known_context]
