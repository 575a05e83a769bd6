"""One bot's scorer and speech models, with the word lists that the stages of reading share."""

from dialact.acts import DENY
from dialact.input.tokens import Words, words_of
from dialact.scorers import Scorer, Scores
from dialact.scorers.mentions import MentionScorer
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.speech import Speech
from dialact.speech.polarity import Polarity


class Bot:
    def __init__(self, scorer: Scorer, speech: Speech, polarity: Polarity | None) -> None:
        self.scorer, self.speech, self._polarity = scorer, speech, polarity
        self.slot_scorer = scorer if isinstance(scorer, MentionScorer) else None
        # The scorer's acts come first, so that they keep their positions.
        denies = [DENY] if self.slot_scorer else []
        self.acts = tuple(dict.fromkeys((*scorer.acts, *speech.replies.values(), *denies)))
        # Words that say nothing of what is wanted.
        self.empty_words = speech.fluency.function_words | speech.negation.negators
        self.modifiers = modifiers_of(
            self.slot_scorer.slot_lists.language if self.slot_scorer else ""
        )
        # The empty words, and those that qualify a value, as in "every other Friday".
        self.around_values = self.empty_words | self.modifiers.vocabulary
        kinds = scorer.slot_kinds()
        self.text_slots = {slot for slot, kind in kinds.items() if kind == "text"}
        # By word, the slots that identify the caller and whose names end in it: "name", "number".
        self.slots_called: dict[str, list[str]] = {}
        for slot, kind in kinds.items():
            if kind in ("text", "digits", "pattern") and (words := words_of(slot)):
                self.slots_called.setdefault(words[-1], []).append(slot)

    def yes_or_no(self, words: Words) -> str | None:
        """The act of words that plainly say yes or no, by the rules for such replies."""
        if self._polarity is None or not self.speech.replies:
            return None
        return {"yes": self._polarity.yes, "no": self._polarity.no}.get(self._polarity.read(words))

    def frame_act(self, frames: Scores) -> str:
        """The act of the likeliest frame."""
        return self.scorer.frame_acts[frames.acts.argmax()]

    def act(self, reading: Scores) -> str:
        return self.acts[reading.acts.argmax()]
