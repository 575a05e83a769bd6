"""What is true of speech in any domain: hesitations, clauses, corrections and everyday replies."""

from msgspec import Struct

from dialact.speech.clauses import Tagger
from dialact.speech.cues import Cues
from dialact.speech.fluency import Fluency
from dialact.speech.negation import Negation

__all__ = ["Speech"]


class Speech(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """One language's models of speech, which are copied into an artifact, and fitted to its bot."""

    fluency: Fluency
    cues: Cues
    tagger: Tagger
    negation: Negation
    dangling: frozenset[str]  # words after which a sentence cannot end
    # By act, the contexts in which the bot's own examples use a cue, as "dont need" for `cancel`.
    taught: dict[str, frozenset[str]] = {}
    # True if the bot's examples are not known, so that only a cue before a wanted value counts.
    guards_only_values: bool = False
    # True if the bot has thousands of real examples. Its model then reads a whole turn better than
    # the tagger cuts it, and only the cues that those examples seldom have are kept.
    from_corpus: bool = False
    # Words that no example has and that reverse an example's verb, with that example's acts.
    reversals: dict[str, tuple[str, ...]] = {}
    # By act, the tagger's mean probability that one of the bot's own examples is only supposed or
    # past. It is high for an act that is itself a question about the past, or a report of it.
    past_like: dict[str, float] = {}
    # The bot's act for each kind of everyday reply. It is empty unless the recipe includes them.
    replies: dict[str, str] = {}
    # How much a turn's background counts towards its act, beside the clause that asks.
    background_share: float = 0.0
